// The loop that configures hosts: survey the fleet, take orders, pause on a flood, and launch what is due.
// The decisions are in entry.ts and plan.ts.
import { setMaxListeners } from 'node:events';
import type { AutomationStore } from '../core/model/automation-store.js';
import { hostKey } from '../core/model/declaration.js';
import { messageOf } from '../core/model/errors.js';
import { pause } from '../core/net/wait.js';
import type { Log } from '../core/server/log.js';
import type { Catalog } from '../fleet/catalog.js';
import { memoise } from '../fleet/collections.js';
import type { Host } from '../fleet/hosts.js';
import { someOf } from '../fleet/phrases.js';
import { afterLaunch, type Entry } from './entry.js';
import { Execution, newRun, waitOut, type Surroundings } from './execution.js';
import { Inventories } from './inventories.js';
import { Ledger, withEntry } from './ledger.js';
import { changeFor } from './orders.js';
import type { Redact } from './output.js';
import { floodIn, nextBatch, paused, queueOf } from './plan.js';
import { keptRun, runOf, type Order, type RunRecord } from './records.js';
import type { Runner } from './runner.js';
import type { Automation } from './settings.js';
import { Survey } from './survey.js';
import type { Sync } from './sync.js';
import { watchersOf } from './watchers.js';

export interface ReconcilerParts {
  readonly automations: readonly Automation[];
  readonly store: AutomationStore;
  readonly sync: Sync;
  readonly redact: Redact;
  readonly log: Log;
  readonly retentionMs?: number;
  readonly tickMs?: number;
}

/** A tick with nothing to do costs one small query, whatever the size of the fleet. */
const TICK_MS = 250;
const RESTART_MS = 2000;
const EXPIRY_MS = 3_600_000;
const KEPT_RUNS = 10_000;

class Reconciler {
  private readonly around: Surroundings;
  private readonly ending = new AbortController();
  /** By automation: each has one run at a time. */
  private readonly underWay = new Map<string, Promise<void>>();
  private readonly runners = new Map<string, Runner>();
  /** Each write gives the ledger a new `progress`, so the open hosts are looked through only after one. */
  private readonly workOf = memoise(() =>
    memoise((automation: Automation) => {
      const flood = floodIn(this.ledger.open.values(), automation);
      return flood ? { flood } : { queue: queueOf(this.ledger.open, automation) };
    }),
  );
  private lastRun = 0;
  private expiredAt = 0;

  constructor(
    private readonly parts: ReconcilerParts,
    private readonly term: number,
    private readonly ledger: Ledger,
  ) {
    setMaxListeners(0, this.ending.signal);
    this.around = { ...parts, ledger, inventories: new Inventories(), signal: this.ending.signal };
  }

  /** It ends only by rejecting, and only once its runners have let go. */
  async run(stop: AbortSignal): Promise<void> {
    const end = (): void => this.ending.abort();
    stop.addEventListener('abort', end);
    try {
      stop.throwIfAborted();
      await this.loop();
    } finally {
      stop.removeEventListener('abort', end);
      end();
      await Promise.all(this.underWay.values());
      await this.around.inventories.forget();
    }
  }

  private async loop(): Promise<void> {
    const { automations, store, sync, tickMs = TICK_MS } = this.parts;
    const { ledger, inventories, signal } = this.around;
    for (const { name, runner } of automations) this.runners.set(name, await runner.open());
    const survey = await Survey.open(store, ledger, automations);
    await survey.forgetAbsent(signal);
    const inherited = await this.inheritRuns();
    // The stored fleet may name machines that have gone since.
    await sync.catchUp(signal);
    for (; ; await pause(tickMs, signal)) {
      signal.throwIfAborted();
      ledger.requireSound();
      const catalog = sync.catalog();
      if (!catalog) continue;
      if (!survey.covers(catalog)) await survey.take(catalog, sync, signal);
      for (const [run, automation] of inherited.splice(0)) this.follow(run, automation);
      await this.takeOrders(catalog);
      for (const automation of automations) await this.advance(automation, catalog);
      if (this.underWay.size === 0) await inventories.forget();
      await survey.forgetAbsent(signal);
      await this.expire();
    }
  }

  /** The runs that the last replica to sync left open, each with the automation that can follow it. */
  private async inheritRuns(): Promise<[RunRecord, Automation | undefined][]> {
    const { store, automations } = this.parts;
    this.lastRun = (await store.runs({ limit: 1 }))[0]?.id ?? 0;
    const watchers = watchersOf(automations, this.ledger.progress);
    const inherited: [RunRecord, Automation | undefined][] = [];
    for (const stored of (await store.runs({ running: true, limit: KEPT_RUNS })).map(runOf)) {
      const { name = stored.automation, automation } =
        watchers.find((each) => [each.formerName, each.name].includes(stored.automation)) ?? {};
      const run = { ...stored, automation: name };
      await this.ledger.commit({ run: keptRun(run) });
      const isSame = automation?.runner.type === run.runner && automation.runner.target === run.target;
      inherited.push([run, isSame ? automation : undefined]);
    }
    return inherited;
  }

  private async takeOrders(catalog: Catalog): Promise<void> {
    const { store, sync } = this.parts;
    for (const { id, record } of await store.automationOrders()) {
      // An order may name a host that the survey has yet to see.
      if (sync.catalog() !== catalog) return;
      await this.ledger.commit({ ...changeFor(JSON.parse(record) as Order, this.ledger, Date.now()), order: id });
    }
  }

  private async advance(automation: Automation, catalog: Catalog): Promise<void> {
    const { ledger, sync, log } = this.around;
    const { name } = automation;
    const progress = ledger.progressOf(name);
    const { due, unreachable } = progress.counts;
    if (progress.paused || due + unreachable === 0 || this.underWay.has(name) || sync.catalog() !== catalog) return;
    const now = Date.now();
    const { flood, queue } = this.workOf(ledger.progress)(automation);
    if (!queue) {
      log.error(`paused the automation ${name}: ${flood}`);
      return ledger.commit({ progress: (each, of) => (of === name ? paused(each, flood, now) : each) });
    }
    const batch = nextBatch(automation, progress, queue, { catalog, doubtAbout: sync.doubtAbout }, now);
    if (batch.length === 0) return;

    const entryOf = (host: Host): [Host, Entry] => [host, ledger.open.get(hostKey(host.hostname))?.get(name) as Entry];
    const run = newRun(++this.lastRun, automation, batch.map(entryOf), now);
    const hosts = batch.map(({ hostname }) => hostKey(hostname));
    await ledger.commit({
      hosts,
      row: (row) => withEntry(row, name, (entry) => afterLaunch(entry, run.id)),
      run: { ...keptRun(run), hosts },
    });
    log.info(`run ${run.id} of ${name} begins on ${someOf(batch, ({ hostname }) => hostname)}`);
    this.follow(run, automation, catalog);
  }

  private follow(run: RunRecord, automation: Automation | undefined, catalog?: Catalog): void {
    const name = run.automation;
    const ended = automation
      ? new Execution(run, automation, this.runners.get(name) as Runner, this.around, catalog).carryOut()
      : waitOut(run, this.around);
    this.underWay.set(
      name,
      ended.catch((error: unknown) => this.ending.abort(error)).finally(() => this.underWay.delete(name)),
    );
  }

  private async expire(): Promise<void> {
    const { store, retentionMs } = this.parts;
    if (Date.now() - this.expiredAt < Math.min(retentionMs ?? EXPIRY_MS, EXPIRY_MS)) return;
    this.expiredAt = Date.now();
    await store.expireAutomation(this.term, retentionMs ? Date.now() - retentionMs : 0, KEPT_RUNS);
  }
}

/** For the replica that syncs. After any failure it starts again from the store, as it would after a crash. */
export async function reconcile(parts: ReconcilerParts, term: number, signal: AbortSignal): Promise<void> {
  const { automations, store, log } = parts;
  let lastFailure: string | undefined;
  while (!signal.aborted) {
    try {
      if (automations.length === 0 && (await store.automationRecords('automation')).length === 0) return;
      await new Reconciler(parts, term, await Ledger.open(store, term)).run(signal);
    } catch (error) {
      if (!signal.aborted && messageOf(error) !== lastFailure)
        log.error(`cannot run the automations: ${messageOf(error)}`);
      lastFailure = messageOf(error);
      await pause(RESTART_MS, signal);
    }
  }
}
