// The reconciler's memory. Only hosts with something left to do are held here; the rest stay in the store.
import pLimit from 'p-limit';
import type { AutomationStatus } from '../core/model/automation.js';
import type { AutomationStore, AutomationWrite, KeptHost, KeptRecord } from '../core/model/automation-store.js';
import { remembered } from '../fleet/collections.js';
import { flatMapping, inTurns } from '../fleet/steps.js';
import type { Entry, Row } from './entry.js';
import { NO_PROGRESS, type Progress } from './plan.js';
import { keptHost, readProgress, readRows, rowOf } from './records.js';

export interface Change extends Omit<AutomationWrite, 'hosts'> {
  /** The hosts that `row` is applied to, in lower case. */
  readonly hosts?: readonly string[];
  readonly row?: (row: Row, host: string) => Row;
  /** Applied to each automation. Undefined removes it. */
  readonly progress?: (progress: Progress, name: string) => Progress | undefined;
}

/** Adds a row to the counts by automation, or takes it away. */
function recount(all: Map<string, Record<AutomationStatus, number>>, stored: Ledger, row: Row, step: 1 | -1): void {
  for (const [name, { status, away }] of row) {
    if (!away) remembered(all, name, () => ({ ...stored.progressOf(name).counts }))[status] += step;
  }
}

/** After a failed write nobody knows what is stored, so it takes no more: open another. */
export class Ledger {
  private readonly inTurn = pLimit(1);
  private failure: Error | undefined;

  private constructor(
    private readonly store: AutomationStore,
    private readonly term: number,
    readonly open: Map<string, Row>,
    public progress: ReadonlyMap<string, Progress>,
  ) {}

  static async open(store: AutomationStore, term: number): Promise<Ledger> {
    // An empty write waits for any that is still under way.
    await store.writeAutomation(term, {});
    return new Ledger(store, term, await readRows(store, 'open'), await readProgress(store));
  }

  progressOf(name: string): Progress {
    return this.progress.get(name) ?? NO_PROGRESS;
  }

  requireSound(): void {
    if (this.failure) throw this.failure;
  }

  /** All or nothing, and one at a time. */
  commit(change: Change): Promise<void> {
    return this.inTurn(async () => {
      this.requireSound();
      await this.write(change).catch((error: unknown) => {
        throw (this.failure = error as Error);
      });
    });
  }

  private async write({ hosts: names = [], row: decide, progress: advance, ...rest }: Change): Promise<void> {
    const stored = names.length > 0 ? await this.store.automationHosts([...names]) : [];
    const texts = new Map(stored.map(({ host, record }) => [host, record]));
    const counts = new Map<string, Record<AutomationStatus, number>>();
    const deciding = flatMapping(names, (host): [KeptHost, openRow: Row | undefined][] => {
      const before = rowOf(texts.get(host));
      const after = decide?.(before, host) ?? before;
      const kept = keptHost(host, after);
      if (kept.record === (texts.get(host) ?? null)) return [];
      recount(counts, this, before, -1);
      recount(counts, this, after, 1);
      return [[kept, kept.open ? after : undefined]];
    });
    const changed = await inTurns(deciding);

    const progress = new Map(this.progress);
    for (const [name, own] of counts) progress.set(name, { ...this.progressOf(name), counts: own });
    const records: KeptRecord[] = [...(rest.records ?? [])];
    for (const [name, counted] of progress) {
      const was = this.progressOf(name);
      // New work begins with one host.
      const begins = was.counts.running === 0 && counted.counts.due > was.counts.due;
      const now = begins ? { ...counted, proven: 0 } : counted;
      const next = advance ? advance(now, name) : now;
      if (next) progress.set(name, next);
      else progress.delete(name);
      if (next !== this.progress.get(name))
        records.push({ kind: 'automation', name, record: next ? JSON.stringify(next) : null });
    }
    if (changed.length + records.length === 0 && !rest.run && rest.order === undefined) return;
    await this.store.writeAutomation(this.term, { ...rest, records, hosts: changed.map(([kept]) => kept) });
    this.progress = progress;
    for (const [{ host }, row] of changed) {
      if (row) this.open.set(host, row);
      else this.open.delete(host);
    }
  }

  /** Gives every automation its record, so that `progress` is applied to it. */
  include(names: readonly string[]): void {
    this.progress = new Map([...names.map((name) => [name, NO_PROGRESS] as const), ...this.progress]);
  }
}

/** The row with one automation's entry changed, if it has one. */
export function withEntry(row: Row, name: string, change: (entry: Entry) => Entry): Row {
  const entry = row.get(name);
  return entry ? new Map(row).set(name, change(entry)) : row;
}
