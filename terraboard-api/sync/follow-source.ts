// When a source's cycles run: at its interval, when it reports a change, and on request. Each source has its own
// loop, so a slow or dead one delays no other.
import { messageOf } from '../../core/model/errors.js';
import { Backfill } from './backfill.js';
import { toCommit } from './commits.js';
import type { ConfiguredSource, Term } from './context.js';
import { runCycle, type CycleResult } from './cycle.js';
import { jittered, pause } from './retry.js';

/** Terraform rewrites a local state after each resource. Without a pause, each rewrite would be a version. */
const APPLY_PAUSE_MS = 250;
const FIRST_RETRY_MS = 1000;
/** A longer timer would overflow and fire at once. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;
const LONGEST_RETRY_AFTER_MS = 3_600_000;

/** A cycle whose outcome is recorded as the source's own. */
export async function syncSource(term: Term, source: ConfiguredSource): Promise<CycleResult> {
  const { published, log } = term;
  const { name } = source.settings;
  // The last commit may have been stored although its answer was lost.
  await published.refresh();
  const known = published.sources.get(name);
  if (!known) throw new Error(`the store has no source ${name}`);

  const result = await runCycle(term, source);
  const { record, requested: answered } = known;
  const lastError = result.failure?.message ?? null;
  const outcome = lastError === null ? { ready: true, lastSuccess: Date.now() } : {};
  await published.commit(term.term, toCommit(published, [], [{ ...record, ...outcome, lastError, answered }]));

  if (lastError !== null && lastError !== record.lastError) log.error(`cannot list the source ${name}: ${lastError}`);
  if (lastError === null && (record.lastError !== null || !record.ready)) log.info(`read the source ${name}`);
  return result;
}

export function followSource(term: Term, source: ConfiguredSource): Promise<void> {
  return new SourceLoop(term, source).run();
}

class SourceLoop {
  private readonly hinted = new Set<string>();
  private readonly backfill: Backfill;
  private wake = new AbortController();
  /** When the next whole cycle is due, on the monotonic clock. */
  private dueAt = 0;
  private failures = 0;

  constructor(
    private readonly term: Term,
    private readonly from: ConfiguredSource,
  ) {
    this.backfill = new Backfill(term, from);
  }

  async run(): Promise<void> {
    const { signal } = this.term;
    signal.addEventListener('abort', () => this.wake.abort());
    this.from.source.watch?.((paths) => this.hint(paths), signal);
    while (!signal.aborted) {
      await this.step();
      if (this.failures === 0) this.backfill.resume();
      await this.waitForWork();
    }
    await this.backfill.finished();
  }

  private hint(paths: readonly string[] | undefined): void {
    if (paths && this.failures === 0) for (const path of paths) this.hinted.add(path);
    else this.dueAt = 0;
    this.wake.abort();
  }

  private isRequested(): boolean {
    const source = this.term.published.sources.get(this.from.settings.name);
    return source !== undefined && source.requested > source.record.answered;
  }

  private async waitForWork(): Promise<void> {
    if (this.hinted.size > 0 || this.term.signal.aborted) return;
    this.wake = new AbortController();
    await this.term.published.until(
      () => this.isRequested(),
      this.wake.signal,
      Math.min(this.dueAt - performance.now(), LONGEST_WAIT_MS),
    );
  }

  private async step(): Promise<void> {
    const { signal, log } = this.term;
    const paths = [...this.hinted];
    this.hinted.clear();
    try {
      const whole = paths.length === 0 || performance.now() >= this.dueAt || this.isRequested();
      const result = await (whole ? this.wholeCycle() : runCycle(this.term, this.from, paths));
      if (!whole && (result.failure || result.sawAbsence)) this.dueAt = 0;
      if (result.sawApply) await pause(APPLY_PAUSE_MS, signal);
    } catch (error) {
      if (signal.aborted) return;
      if (this.failures === 0) log.error(`cannot store the source ${this.from.settings.name}: ${messageOf(error)}`);
      this.dueAt = 0;
      await pause(this.retryDelay(), signal);
    }
  }

  private async wholeCycle(): Promise<CycleResult> {
    // A change that is reported during the cycle sets this back.
    this.dueAt = Infinity;
    const result = await syncSource(this.term, this.from);
    const asked = Math.min(result.failure?.retryAfterMs ?? 0, LONGEST_RETRY_AFTER_MS);
    const delay = result.failure ? Math.max(this.retryDelay(), asked) : this.intervalMs();
    if (!result.failure) this.failures = 0;
    this.dueAt = Math.min(this.dueAt, performance.now() + delay);
    return result;
  }

  private intervalMs(): number {
    return this.from.settings.interval ?? this.term.settings.intervalMs;
  }

  /** Soon after a first failure, then ever later, up to the interval. */
  private retryDelay(): number {
    return jittered(Math.min(FIRST_RETRY_MS * 2 ** this.failures++, this.intervalMs()));
  }
}
