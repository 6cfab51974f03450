// One pass over a source, in three steps:
//   survey   list it, and publish what the listing alone shows: locks, and states that are gone;
//   read     download the states whose token has changed;
//   confirm  list those again, to see that they were unlocked and unchanged all through the read, and publish them.
// A removal that may be a move to another state is read once more, after the states that had changed with it.
// What each outcome means for the declarations is decided in settle.ts.
import { setMaxListeners } from 'node:events';
import { messageOf } from '../../core/model/errors.js';
import { distinct, groupBy } from '../../fleet/collections.js';
import { SourceError, type ListedState, type Listing } from '../sources/source.js';
import type { SourceRecord, StateRecord } from '../store/records.js';
import { BATCH_SIZE, inBatches } from './batches.js';
import { describeWrite, toCommit, type LogLine } from './commits.js';
import type { ConfiguredSource, Term } from './context.js';
import { isWriting, withLock } from './locks.js';
import { readVersion } from './read.js';
import { withRetries } from './retry.js';
import {
  afterAbsence,
  afterRead,
  isUnchanged,
  needsRead,
  newRecord,
  placed,
  type Outcome,
  type Reading,
  type Timing,
} from './settle.js';

/** A state that changes under the read is read again within the cycle, this often in all. */
const ROUNDS = 3;
/** A slow listing, or a short stall, is no break in the watch. */
const LISTING_MS = 30_000;

export interface CycleResult {
  /** Why the source, or a part of it, could not be listed. */
  failure?: { message: string; partial?: true; retryAfterMs?: number };
  /** A path that was asked for is not there, which only a complete listing may judge. */
  sawAbsence: boolean;
  /** An apply is under way on a state that was read. */
  sawApply: boolean;
}

class ListingFailed extends Error {}

type Unconfirmed = Pick<Reading, 'before' | 'result'>;

/** The paths that a watch has reported so far; undefined if anything may have changed. */
export type Reported = () => readonly string[] | undefined;

/** With `reported`, it looks at only those paths. It rejects only if the store fails, or the term ends. */
export function runCycle(
  term: Term,
  source: ConfiguredSource,
  reported: Reported = () => undefined,
): Promise<CycleResult> {
  return new Cycle(term, source, reported).run();
}

function lacksSomething({ result }: Unconfirmed): boolean {
  return result.kind === 'state' && result.uncertain !== undefined;
}

class Cycle {
  private readonly result: CycleResult = { sawAbsence: false, sawApply: false };
  /** Stops the reads under way when the cycle ends early. */
  private readonly abandon = new AbortController();
  /** By path, the token at which a state had lost something while others were still to be read. */
  private readonly mayHaveMoved = new Map<string, string | undefined>();
  private othersAreRead = false;

  constructor(
    private readonly term: Term,
    private readonly from: ConfiguredSource,
    private readonly reported: Reported,
  ) {}

  async run(): Promise<CycleResult> {
    const { signal } = this.term;
    const onStop = (): void => this.abandon.abort(signal.reason);
    signal.throwIfAborted();
    signal.addEventListener('abort', onStop);
    setMaxListeners(0, this.abandon.signal);
    try {
      await this.readAll(await this.survey());
      if (this.mayHaveMoved.size > 0) await this.settleMoves();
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

  /** `terraform state mv` writes the state that gains before the one that loses, so one more survey finds it. */
  private async settleMoves(): Promise<void> {
    const due = await this.survey();
    const losing = due.filter(({ path }) => this.mayHaveMoved.has(path));
    await this.readAll(due.filter(({ path }) => !this.mayHaveMoved.has(path)));
    this.othersAreRead = true;
    await this.readAll(losing);
  }

  private get source(): SourceRecord | undefined {
    return this.term.published.sources.get(this.from.settings.name)?.record;
  }

  private timing(): Timing {
    const { settleTimeoutMs } = this.term.settings;
    const { hasShownLock, lastSuccess = null, intervalMs = 0 } = this.source ?? {};
    const { source, locksOptional, quietMs } = this.from;
    // Where a run may take no lock, that none is seen proves nothing.
    const locksProve = source.showsLocks && (!locksOptional || hasShownLock);
    const now = Date.now();
    return {
      now,
      settleTimeoutMs,
      quietMs: quietMs ?? (locksProve ? 0 : settleTimeoutMs),
      listedLately: lastSuccess !== null && now - lastSuccess <= 2 * intervalMs + LISTING_MS,
    };
  }

  private async list(paths?: readonly string[]): Promise<Listing> {
    const { source, settings } = this.from;
    try {
      return await withRetries((signal) => source.list(signal, paths), settings.timeout, this.abandon.signal);
    } catch (error) {
      throw new ListingFailed(messageOf(error), { cause: error });
    }
  }

  private known(path: string): StateRecord | undefined {
    const record = this.term.published.states.get(`${this.from.settings.name}/${path}`)?.record;
    return record?.status === 'gone' ? undefined : record;
  }

  private recordOf(listed: ListedState): StateRecord {
    const { name, environment } = this.from.settings;
    const isFirstPass = !this.source?.ready || this.source.empty;
    return placed(this.known(listed.path) ?? newRecord(name, listed, isFirstPass), listed.workspace, environment);
  }

  /** Publishes what the listing alone shows, and gives the states that need a read. */
  private async survey(): Promise<ListedState[]> {
    const paths = this.reported();
    const { states, gaps = [] } = await this.list(paths);
    const present = new Set(states.map(({ path }) => path));
    if (gaps.length > 0) this.result.failure = { message: summarise(gaps), partial: true };
    else if (paths) this.result.sawAbsence ||= paths.some((path) => !present.has(path));

    let due: ListedState[] = [];
    await this.publish(states, (timing) => {
      const known = states.map((listed) => ({ listed, record: this.recordOf(listed) }));
      const toRead = groupBy(known, ({ listed, record }) => needsRead(record, listed, timing));
      due = (toRead.get(true) ?? []).map(({ listed }) => listed);
      const unchanged = (toRead.get(false) ?? []).map(({ listed, record }) => withLock(record, listed.lock, timing));
      // Behind a gap a state may be there or not. It loses only its token, which says that it was not seen.
      const absent = (paths ? [] : this.absent(present)).map((record) =>
        gaps.length > 0 ? { ...record, token: null } : afterAbsence(record, this.whyAbsent(record), timing),
      );
      return [...unchanged, ...absent].map((record) => ({ record }));
    });
    return due;
  }

  private absent(present: ReadonlySet<string>): StateRecord[] {
    return [...this.term.published.states.values()]
      .map(({ record }) => record)
      .filter(
        ({ source, status, path }) => source === this.from.settings.name && status !== 'gone' && !present.has(path),
      );
  }

  private whyAbsent({ path }: StateRecord): string {
    return this.from.accepts(path) ? 'it is no longer listed' : "the source's include leaves it out";
  }

  private async readAll(states: ListedState[]): Promise<void> {
    for (let round = 0, due = states; round < ROUNDS && due.length > 0; round++) {
      const batches = inBatches(due, this.from.settings.concurrency, (state) => this.read(state));
      due = [];
      for await (const batch of batches) due.push(...(await this.confirm(batch)));
    }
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
    const own = batch.map(({ before }) => before.path);
    const reported = batch.some(lacksSomething) ? this.reported() : [];
    const { states } = await this.list(reported && distinct([...own, ...reported]));
    const listed = new Map(states.map((state) => [state.path, state]));
    const changing: ListedState[] = [];

    // One long commit would keep the other sources, and a replica's heartbeat, waiting for the store.
    while (batch.length > 0) {
      const part = batch.splice(0, BATCH_SIZE);
      const inPart = new Set(part.map(({ before }) => before.path));
      const anyUnread = states.some(({ path, token }) => !inPart.has(path) && token !== this.known(path)?.token);
      const readings = part.map((each) => ({
        ...each,
        after: listed.get(each.before.path),
        othersUnread: anyUnread && lacksSomething(each) && this.waitsForOthers(each.before),
      }));
      await this.publish(states, (timing) =>
        readings.map((each) => afterRead(this.recordOf(each.before), each, timing)),
      );
      for (const reading of readings) {
        if (isWriting(reading.after?.lock)) this.result.sawApply = true;
        else if (reading.after && !isUnchanged(reading)) changing.push(reading.after);
      }
    }
    return changing;
  }

  /** Each version waits once, so that a state that is always changing holds up no other. */
  private waitsForOthers({ path, token }: ListedState): boolean {
    if (this.othersAreRead) return !this.mayHaveMoved.has(path) || this.mayHaveMoved.get(path) !== token;
    this.mayHaveMoved.set(path, token);
    return true;
  }

  private async publish(listed: readonly ListedState[], decide: (timing: Timing) => Outcome[]): Promise<void> {
    const { published, term, log } = this.term;
    let lines: LogLine[] = [];
    await published.commit(term, () => {
      const { source } = this;
      const isFirstLock = source && !source.hasShownLock && listed.some(({ lock }) => lock);
      const commit = toCommit(published, decide(this.timing()), isFirstLock ? [{ ...source, hasShownLock: true }] : []);
      lines = commit.states.flatMap((write) => describeWrite(write, published.states.get(write.record.id)?.record));
      return commit;
    });
    for (const [level, line] of lines) log[level](line);
  }
}

function summarise(gaps: readonly string[]): string {
  return gaps.slice(0, 3).join('; ') + (gaps.length > 3 ? `; and ${gaps.length - 3} more` : '');
}
