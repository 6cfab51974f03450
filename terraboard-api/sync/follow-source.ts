// When a source's cycles run: at its interval, when it reports a change, and on request. Each source has its own
// loop, so a slow or dead one delays no other.
import { messageOf } from '../../core/model/errors.js';
import { backOffMs } from '../../core/net/retry.js';
import { LONGEST_TIMER_MS, pause } from '../../core/net/wait.js';
import type { SourceRecord } from '../store/records.js';
import { Backfill } from './backfill.js';
import { toCommit } from './commits.js';
import type { ConfiguredSource, Term } from './context.js';
import { runCycle, type CycleResult } from './cycle.js';
import type { Published } from './published.js';

/** Terraform rewrites a local state after each resource. Without a pause, each rewrite would be a version. */
const APPLY_PAUSE_MS = 250;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;

/** A source's record after a whole cycle. `request` is the last one that was made before the cycle began. */
function afterCycle({ states }: Published, record: SourceRecord, result: CycleResult, request: number): SourceRecord {
  const lastError = result.failure?.message ?? null;
  const answered = { ...record, lastError, answered: request, partlyListed: result.failure?.partial === true };
  if (lastError !== null) return answered;
  const own = [...states.values()].map((state) => state.record).filter(({ source }) => source === record.name);
  const hasRead = own.some(({ status, token }) => status === 'loaded' && token !== null);
  // An empty mount point, or a listing whose every download is refused, tells nothing new of a restored fleet.
  const restored = record.restored && !hasRead && own.some(({ count }) => count > 0);
  const empty = record.empty && !own.some(({ current, status }) => current !== null || status === 'failed');
  return { ...answered, restored, empty, ready: !restored, lastSuccess: Date.now() };
}

/** A cycle whose outcome is recorded as the source's own. */
export async function syncSource(term: Term, source: ConfiguredSource): Promise<CycleResult> {
  const { published, log } = term;
  const { name } = source.settings;
  function stored(): { record: SourceRecord; requested: number } {
    const known = published.sources.get(name);
    if (!known) throw new Error(`the store has no source ${name}`);
    return known;
  }
  // The last commit may have been stored although its answer was lost.
  await published.refresh();
  const { record: before, requested } = stored();
  const result = await runCycle(term, source);
  await published.commit(term.term, () =>
    toCommit(published, [], [afterCycle(published, stored().record, result, requested)]),
  );

  const { lastError, ready } = stored().record;
  if (lastError !== null && lastError !== before.lastError) log.error(`cannot list the source ${name}: ${lastError}`);
  if (lastError === null && ready && (before.lastError !== null || !before.ready)) log.info(`read the source ${name}`);
  return result;
}

export function followSource(term: Term, source: ConfiguredSource): Promise<void> {
  return new SourceLoop(term, source).run();
}

/** A whole cycle covers the source. In between, a partial one looks at only the paths that a watch has reported. */
class SourceLoop {
  private readonly backfill: Backfill;
  private readonly reportedPaths = new Set<string>();
  /** Something has happened that only a whole cycle can judge. */
  private wholeCycleWanted = true;
  /** When the next whole cycle is due anyway, on the monotonic clock. */
  private wholeCycleAt = 0;
  /** Cycles that have failed in a row. */
  private failures = 0;
  private storeFailure: string | undefined;
  private wake = new AbortController();

  constructor(
    private readonly term: Term,
    private readonly from: ConfiguredSource,
  ) {
    this.backfill = new Backfill(term, from);
  }

  async run(): Promise<void> {
    const { signal } = this.term;
    signal.addEventListener('abort', () => this.wake.abort());
    this.from.source.watch?.((paths) => this.noteChange(paths), signal);
    while (!signal.aborted) {
      await this.cycle().catch((error: unknown) => this.waitForStore(error));
      if (this.failures === 0) this.backfill.resume();
      await this.waitForWork();
    }
    await this.backfill.finished();
  }

  private noteChange(paths: readonly string[] | undefined): void {
    const record = this.term.published.sources.get(this.from.settings.name)?.record;
    // Only a whole cycle can show that a source has recovered, or that it has been read at last.
    if (!paths || this.failures > 0 || !record?.ready || record.empty) this.wholeCycleWanted = true;
    else for (const path of paths) this.reportedPaths.add(path);
    this.wake.abort();
  }

  /** By `POST /api/sync`, on any replica. */
  private isRequested(): boolean {
    const source = this.term.published.sources.get(this.from.settings.name);
    return source !== undefined && source.requested > source.record.answered;
  }

  private async waitForWork(): Promise<void> {
    const { published, signal } = this.term;
    if (this.wholeCycleWanted || this.reportedPaths.size > 0 || signal.aborted) return;
    this.wake = new AbortController();
    const limitMs = Math.min(this.wholeCycleAt - performance.now(), LONGEST_TIMER_MS);
    await published.until(() => this.isRequested(), this.wake.signal, limitMs);
  }

  private async cycle(): Promise<void> {
    const paths = [...this.reportedPaths];
    this.reportedPaths.clear();
    const wholeIsDue = this.wholeCycleWanted || this.isRequested() || performance.now() >= this.wholeCycleAt;
    const { sawApply } = await (wholeIsDue || paths.length === 0 ? this.wholeCycle() : this.partialCycle(paths));
    this.storeFailure = undefined;
    if (sawApply) await pause(APPLY_PAUSE_MS, this.term.signal);
  }

  private async wholeCycle(): Promise<CycleResult> {
    // Cleared first, so that a change that is reported during the cycle brings another.
    this.wholeCycleWanted = false;
    const result = await syncSource(this.term, this.from);
    this.failures = result.failure ? this.failures + 1 : 0;
    const askedMs = Math.min(result.failure?.retryAfterMs ?? 0, LONGEST_RETRY_AFTER_MS);
    const delayMs = result.failure ? Math.max(this.retryDelayMs(), askedMs) : this.intervalMs();
    this.wholeCycleAt = performance.now() + delayMs;
    return result;
  }

  private async partialCycle(paths: string[]): Promise<CycleResult> {
    const result = await runCycle(this.term, this.from, () =>
      this.wholeCycleWanted ? undefined : [...new Set([...paths, ...this.reportedPaths])],
    );
    if (result.failure || result.sawAbsence) this.wholeCycleWanted = true;
    return result;
  }

  private async waitForStore(error: unknown): Promise<void> {
    const { signal, log } = this.term;
    if (signal.aborted) return;
    const message = messageOf(error);
    if (message !== this.storeFailure) log.error(`cannot store the source ${this.from.settings.name}: ${message}`);
    this.storeFailure = message;
    this.failures += 1;
    this.wholeCycleWanted = true;
    await pause(this.retryDelayMs(), signal);
  }

  private intervalMs(): number {
    return this.from.settings.interval ?? this.term.settings.intervalMs;
  }

  /** Soon after a first failure, then ever later, up to the interval. */
  private retryDelayMs(): number {
    return backOffMs({ firstMs: FIRST_RETRY_MS, longestMs: this.intervalMs(), jitter: true }, this.failures);
  }
}
