// One pass over a source, in three steps:
//   survey   list it, and publish what the listing alone shows: locks, and states that are gone;
//   read     download the states whose token has changed;
//   confirm  list those again, to see that they were unlocked and unchanged all through the read, and publish them.
// What each outcome means for the declarations is decided in settle.ts.
import { setMaxListeners } from 'node:events';
import { messageOf } from '../../core/model/errors.js';
import { SourceError, type ListedState, type Listing } from '../sources/source.js';
import type { StateRecord } from '../store/records.js';
import { BATCH_SIZE, inBatches } from './batches.js';
import { describeWrite, toCommit } from './commits.js';
import type { ConfiguredSource, Term } from './context.js';
import { readVersion } from './read.js';
import { withRetries } from './retry.js';
import {
  afterAbsence,
  afterRead,
  isUnchanged,
  needsRead,
  newRecord,
  placed,
  withLock,
  type Outcome,
  type Reading,
  type Timing,
} from './settle.js';

/** A state that changes under the read is read again within the cycle, this often in all. */
const ROUNDS = 3;

export interface CycleResult {
  /** Why the source, or a part of it, could not be listed. */
  failure?: { message: string; retryAfterMs?: number };
  /** A path that was asked for is not there, which only a complete listing may judge. */
  sawAbsence: boolean;
  /** An apply is under way on a state that was read. */
  sawApply: boolean;
}

class ListingFailed extends Error {}

type Unconfirmed = Omit<Reading, 'after'>;

/** With `paths`, it looks at only those. It rejects only if the store fails, or the term ends. */
export function runCycle(term: Term, source: ConfiguredSource, paths?: readonly string[]): Promise<CycleResult> {
  return new Cycle(term, source).run(paths);
}

class Cycle {
  private readonly result: CycleResult = { sawAbsence: false, sawApply: false };
  /** Stops the reads under way when the cycle ends early. */
  private readonly abandon = new AbortController();

  constructor(
    private readonly term: Term,
    private readonly from: ConfiguredSource,
  ) {}

  async run(paths: readonly string[] | undefined): Promise<CycleResult> {
    const { signal } = this.term;
    const onStop = (): void => this.abandon.abort(signal.reason);
    signal.throwIfAborted();
    signal.addEventListener('abort', onStop);
    setMaxListeners(0, this.abandon.signal);
    try {
      let due = await this.survey(paths);
      for (let round = 0; round < ROUNDS && due.length > 0; round++) due = await this.readAll(due);
    } catch (error) {
      if (signal.aborted || !(error instanceof ListingFailed)) throw error;
      const retryAfterMs = error.cause instanceof SourceError ? error.cause.retry?.afterMs : undefined;
      this.result.failure = { message: error.message, retryAfterMs };
    } finally {
      signal.removeEventListener('abort', onStop);
      this.abandon.abort();
    }
    return this.result;
  }

  private timing(): Timing {
    return { now: Date.now(), settleTimeoutMs: this.term.settings.settleTimeoutMs, quietMs: this.from.quietMs };
  }

  private async list(paths?: readonly string[]): Promise<Listing> {
    const { source, settings } = this.from;
    try {
      return await withRetries((signal) => source.list(signal, paths), settings.timeout, this.abandon.signal);
    } catch (error) {
      throw new ListingFailed(messageOf(error), { cause: error });
    }
  }

  private recordOf(listed: ListedState): StateRecord {
    const { name, environment } = this.from.settings;
    const { states, sources } = this.term.published;
    const known = states.get(`${name}/${listed.path}`)?.record;
    const record = known && known.status !== 'gone' ? known : newRecord(name, listed, !sources.get(name)?.record.ready);
    return placed(record, listed.workspace, environment);
  }

  /** Publishes what the listing alone shows, and gives the states that need a read. */
  private async survey(paths: readonly string[] | undefined): Promise<ListedState[]> {
    const { states, gaps = [] } = await this.list(paths);
    const timing = this.timing();
    const due: ListedState[] = [];
    const records: StateRecord[] = [];
    for (const listed of states) {
      const record = this.recordOf(listed);
      if (needsRead(record, listed, timing)) due.push(listed);
      else records.push(withLock(record, listed, timing));
    }

    const present = new Set(states.map(({ path }) => path));
    if (gaps.length > 0) this.result.failure = { message: summarise(gaps) };
    else if (paths) this.result.sawAbsence = paths.some((path) => !present.has(path));
    else records.push(...this.absent(present).map((record) => afterAbsence(record, timing)));
    await this.publish(records.map((record) => ({ record })));
    return due;
  }

  private absent(present: ReadonlySet<string>): StateRecord[] {
    return [...this.term.published.states.values()]
      .map(({ record }) => record)
      .filter(
        ({ source, status, path }) => source === this.from.settings.name && status !== 'gone' && !present.has(path),
      );
  }

  /** Gives the states that changed while they were read. */
  private async readAll(states: ListedState[]): Promise<ListedState[]> {
    const changing: ListedState[] = [];
    for await (const batch of inBatches(states, this.from.settings.concurrency, (state) => this.read(state))) {
      changing.push(...(await this.confirm(batch)));
    }
    return changing;
  }

  private async read(before: ListedState): Promise<Unconfirmed> {
    try {
      return { before, result: await readVersion(this.term, this.from, before.path, this.abandon.signal) };
    } catch (error) {
      return { before, result: { kind: 'unreachable', reason: messageOf(error) } };
    }
  }

  /** Gives the states that changed while they were read and are unlocked now, so that another read can settle them. */
  private async confirm(batch: Unconfirmed[]): Promise<ListedState[]> {
    const { states } = await this.list(batch.map(({ before }) => before.path));
    const listed = new Map(states.map((state) => [state.path, state]));
    const readings = batch.map((each) => ({ ...each, after: listed.get(each.before.path) }));
    const timing = this.timing();
    const outcomes = readings.map((reading) => afterRead(this.recordOf(reading.before), reading, timing));
    // One long commit would keep the other sources, and a replica's heartbeat, waiting for the store.
    while (outcomes.length > 0) await this.publish(outcomes.splice(0, BATCH_SIZE));

    this.result.sawApply ||= readings.some(({ after }) => after?.lock);
    return readings.flatMap((reading) =>
      reading.after && !reading.after.lock && !isUnchanged(reading) ? [reading.after] : [],
    );
  }

  private async publish(outcomes: Outcome[]): Promise<void> {
    const { published, term, log } = this.term;
    const commit = toCommit(published, outcomes);
    if (commit.states.length === 0) return;
    const lines = commit.states.flatMap((write) => describeWrite(write, published.states.get(write.record.id)?.record));
    await published.commit(term, () => commit);
    for (const [level, line] of lines) log[level](line);
  }
}

function summarise(gaps: readonly string[]): string {
  return gaps.slice(0, 3).join('; ') + (gaps.length > 3 ? `; and ${gaps.length - 3} more` : '');
}
