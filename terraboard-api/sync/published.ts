// What is published, in memory: a copy of the store's current rows that goes on answering while the store is away.
import pLimit from 'p-limit';
import { messageOf } from '../../core/model/errors.js';
import type { Policy } from '../../core/model/policy.js';
import { compareText } from '../../core/model/values.js';
import type { Changes, Commit, Position, StoredState } from '../store/ledger.js';
import type { SourceRecord } from '../store/records.js';
import type { Store } from '../store/store.js';
import type { Remote } from '../threads.js';
import { isReady, requireReady } from './readiness.js';

/** The states that an answer must carry, fixed at one revision. */
export interface Delta {
  revision: string;
  full: boolean;
  states: StoredState[];
  /** States that are no longer published. */
  removed: StoredState[];
}

type StoreCall = 'read' | 'write' | 'lead';

export class Published {
  readonly states = new Map<string, StoredState>();
  sources = new Map<string, Changes['sources'][number]>();
  adoptMachines = false;

  /** Why the last call of each kind failed. */
  private readonly failures: Partial<Record<StoreCall, string>> = {};
  private sourceRecords: SourceRecord[] = [];
  private position: Position = { sequence: 0, revision: undefined };
  /** The revisions that an answer can continue from, oldest first. */
  private readonly revisions = new Map<string, number>();
  private readonly inTurn = pLimit(1);
  private readonly oneWriter = pLimit(1);
  private readonly waiting = new Set<() => void>();

  /** The policy is not stored. It is published with the fleet, so that every reader judges alike. */
  constructor(
    private readonly store: Remote<Store>,
    readonly policy?: Policy,
  ) {}

  get revision(): string {
    const { revision } = this.position;
    return revision ? `${revision.number}-${revision.nonce}` : '0';
  }

  get storeError(): string | null {
    return this.failures.read ?? this.failures.lead ?? this.failures.write ?? null;
  }

  /** Catches up with the store. */
  refresh(): Promise<void> {
    return this.inTurn(async () => this.apply(await this.watching('read', this.store.changes(this.position))));
  }

  /**
   * Stores what `decide` makes of the published records, and asks it again if another process wrote first. Nothing is
   * published before it is stored, so a restart never takes back an answer.
   */
  commit(term: number | undefined, decide: () => Commit): Promise<void> {
    return this.oneWriter(async () => {
      for (let stored = false; !stored;) {
        const commit = decide();
        if (!commit.advance && commit.states.length + commit.sources.length === 0) return;
        stored = await this.watching('write', this.store.commit(term, commit, this.position.sequence));
        await this.refresh();
      }
    });
  }

  /** Notes the outcome of a call to the store, for the status and the metrics. */
  async watching<Result>(access: StoreCall, call: Promise<Result>): Promise<Result> {
    try {
      const result = await call;
      this.failures[access] = undefined;
      return result;
    } catch (error) {
      this.failures[access] = messageOf(error);
      throw error;
    }
  }

  /** Resolves once the condition holds, the signal aborts or the time is up. */
  until(condition: () => boolean, signal: AbortSignal, limitMs?: number): Promise<void> {
    return new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        this.waiting.delete(check);
        signal.removeEventListener('abort', end);
        resolve();
      };
      const check = (): void => (signal.aborted || condition() ? end() : undefined);
      const timer = limitMs === undefined ? undefined : setTimeout(end, Math.max(0, limitMs));
      this.waiting.add(check);
      signal.addEventListener('abort', end);
      check();
    });
  }

  /** Whether a request for a cycle is over. None will come for a source that the replica that syncs lacks. */
  hasAnswered(source: string, request: number): boolean {
    const record = this.sources.get(source)?.record;
    return !record?.configured || record.answered >= request;
  }

  /** For a replica that no longer syncs: it has nothing left to write. */
  forgetWriteFailure(): void {
    this.failures.write = undefined;
  }

  get ready(): boolean {
    return isReady(this.sourceRecords);
  }

  requireReady(): void {
    requireReady(this.sourceRecords);
  }

  /** What changed after a revision; everything if that is none that it can continue from. */
  since(revision: string | undefined): Delta {
    const from = revision === undefined ? undefined : this.revisions.get(revision);
    const changed = [...this.states.values()]
      .filter((state) => state.revision > (from ?? 0))
      .sort((a, b) => compareText(a.record.id, b.record.id));
    return {
      revision: this.revision,
      full: from === undefined,
      states: changed.filter(({ record }) => record.current),
      removed: from === undefined ? [] : changed.filter(({ record }) => !record.current),
    };
  }

  private apply(changes: Changes): void {
    if (changes.full) {
      this.states.clear();
      this.revisions.clear();
      this.position.revision = undefined;
    }
    for (const state of changes.states) this.states.set(state.record.id, state);
    for (const { number, nonce } of changes.revisions) this.revisions.set(`${number}-${nonce}`, number);
    for (const [revision, number] of this.revisions) {
      if (number > changes.oldestRevision) break;
      this.revisions.delete(revision);
    }
    const sources = changes.sources.toSorted((a, b) => compareText(a.record.name, b.record.name));
    this.sources = new Map(sources.map((source) => [source.record.name, source]));
    this.sourceRecords = sources.map(({ record }) => record);
    this.adoptMachines = changes.adoptMachines;
    this.position = { sequence: changes.sequence, revision: changes.revisions.at(-1) ?? this.position.revision };
    for (const check of this.waiting) check();
  }
}
