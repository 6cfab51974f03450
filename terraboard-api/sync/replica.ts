// Of the processes that share a store, one syncs. All of them follow the store, and any can take over.
import { once, setMaxListeners } from 'node:events';
import { messageOf } from '../../core/model/errors.js';
import { pause, withTimeout } from '../../core/net/wait.js';
import { configureStore } from './configure.js';
import type { SyncParts, Term } from './context.js';
import { followSource } from './follow-source.js';
import type { LiveFleet } from './live-fleet.js';
import { keepDroppingUnused } from './unused.js';

/** How soon a replica sees a change or a free lock. It is also the sign of life that keeps the lock. */
const HEARTBEAT_MS = 500;
/** After this much silence PostgreSQL has freed the lock, so this replica must not claim to sync any longer. */
const ANSWER_MS = 10_000;
const LONGEST_EXPIRY_PAUSE_MS = 3_600_000;

async function expireVersions({ store, term, settings, signal, log }: Term): Promise<void> {
  const { retentionMs, expirePlans } = settings;
  if (retentionMs === undefined) return;
  while (!signal.aborted) {
    try {
      await store.expire(term, Date.now() - retentionMs);
      if (expirePlans) await store.expirePlans(term, Date.now() - retentionMs);
    } catch (error) {
      if (!signal.aborted) log.warn(`cannot remove expired history: ${messageOf(error)}`);
    }
    await pause(Math.max(1000, Math.min(retentionMs, LONGEST_EXPIRY_PAUSE_MS)), signal);
  }
}

/** Work for the replica that syncs. It never rejects, and it ends when the term's signal aborts. */
export type Duty = (term: Term) => Promise<void>;

export class Replica {
  private leading: { term: number; end: () => Promise<unknown> } | undefined;
  private readonly stopping = new AbortController();
  private beating: Promise<void> | undefined;
  private lastFailure: string | undefined;

  /** `shared` says whether other processes can use the store. */
  constructor(
    private readonly parts: SyncParts,
    private readonly fleet: LiveFleet,
    private readonly shared: boolean,
    private readonly duties: readonly Duty[] = [],
  ) {}

  get syncing(): boolean {
    return this.leading !== undefined;
  }

  /** Resolves once it has tried to become the one that syncs. */
  async start(): Promise<void> {
    await this.beat();
    this.beating = this.keepBeating();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.beating;
    await this.resign();
  }

  private async keepBeating(): Promise<void> {
    const { signal } = this.stopping;
    while (this.shared || !this.leading) {
      await pause(HEARTBEAT_MS, signal);
      if (signal.aborted) return;
      await this.beat();
    }
  }

  private async beat(): Promise<void> {
    const { store, published, log } = this.parts;
    try {
      const term = await this.ask(() => store.lead(this.leading?.term));
      if (term !== this.leading?.term) await this.resign();
      if (term === undefined) published.forgetWriteFailure();
      else if (!this.leading) await this.lead(term);
      await this.ask(() => published.refresh());
      if (this.lastFailure !== undefined) log.info('the store works again');
      this.lastFailure = undefined;
    } catch (error) {
      if (this.stopping.signal.aborted) return;
      if (this.lastFailure !== messageOf(error))
        log.error(`the store failed; serving from memory: ${messageOf(error)}`);
      this.lastFailure = messageOf(error);
      await this.resign();
    }
  }

  private ask<Result>(call: () => Promise<Result>): Promise<Result> {
    const answer = this.shared ? withTimeout(call, ANSWER_MS, this.stopping.signal) : call();
    return this.parts.published.watching('lead', answer);
  }

  private async lead(number: number): Promise<void> {
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    const term = { ...this.parts, term: number, signal: ending.signal };
    await configureStore(term);
    if (this.shared) term.log.info('this replica now syncs');
    // After a restart, the stored fleet comes before the news: listing thousands of states would delay it.
    const work = Promise.race([Promise.resolve(this.fleet.catchingUp()), once(ending.signal, 'abort')]).then(() =>
      Promise.all([
        ...term.sources.map((source) => followSource(term, source)),
        keepDroppingUnused(term, this.fleet),
        expireVersions(term),
        ...this.duties.map((duty) => duty(term)),
      ]),
    );
    this.leading = { term: number, end: () => (ending.abort(), work) };
  }

  private async resign(): Promise<void> {
    const { leading } = this;
    this.leading = undefined;
    await leading?.end();
    if (leading && !this.stopping.signal.aborted) this.parts.log.warn('this replica no longer syncs');
  }
}
