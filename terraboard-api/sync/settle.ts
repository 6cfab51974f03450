// The rules of publication, as pure functions. Terraform writes half-done states and truncates files in place, so
// additions and updates are published at once, and a removal only when it is certain.
import { NO_CONTENT, type ListedState } from '../sources/source.js';
import type { StateWrite } from '../store/ledger.js';
import type { StateRecord } from '../store/records.js';
import type { Origin } from '../store/versions.js';
import type { Ingested, IngestedState } from './ingest.js';
import { isWriting, withLock, writerAmong } from './locks.js';

export interface Timing {
  now: number;
  settleTimeoutMs: number;
  /** How long a state must be unchanged before a removal counts. */
  quietMs: number;
  /** Whether the source was listed a short while ago, so that what that listing showed is still news. */
  listedLately: boolean;
}

/** One read, between two looks at the listing. */
export interface Reading {
  before: ListedState;
  /** `unreachable`: the backend would not hand it over. */
  result: (Ingested & Origin & { author?: string }) | { kind: 'unreachable'; reason: string };
  /** Undefined if the second look did not find it. */
  after: ListedState | undefined;
  /** Another state of the source has changed and is still to be read. What this one lacks may have moved there. */
  othersUnread: boolean;
}

export type Outcome = Omit<StateWrite, 'changed'>;

const NOTHING_PUBLISHED = {
  current: null,
  count: 0,
  held: 0,
  leftovers: [],
  failures: [],
  killed: false,
  missingSince: null,
};

export function newRecord(source: string, { path, workspace }: ListedState, firstPass: boolean): StateRecord {
  return {
    id: `${source}/${path}`,
    source,
    path,
    workspace,
    environment: null,
    status: 'skipped',
    reason: 'it is being written',
    token: null,
    settled: false,
    lock: null,
    incomplete: firstPass,
    ...NOTHING_PUBLISHED,
  };
}

/** With the environment that its declarations get if they name none. */
export function placed(record: StateRecord, workspace: string, sourceEnvironment: string | undefined): StateRecord {
  const environment = (sourceEnvironment ?? (workspace === 'default' ? null : workspace))?.normalize('NFC') ?? null;
  const isPlaced = record.workspace === workspace && record.environment === environment;
  return isPlaced ? record : { ...record, workspace, environment };
}

export function gone(record: StateRecord): StateRecord {
  return { ...record, ...NOTHING_PUBLISHED, status: 'gone', reason: null, token: null, lock: null, incomplete: false };
}

function isQuiet(since: number | undefined, { now, quietMs }: Timing): boolean {
  return since === undefined || now - since >= quietMs;
}

/** A missing state with nothing left to serve stays a while, so that a short absence does not end its history. */
function hasExpired({ status, missingSince, held }: StateRecord, { now, settleTimeoutMs }: Timing): boolean {
  return status === 'missing' && held === 0 && now - (missingSince ?? now) >= settleTimeoutMs;
}

export function needsRead(record: StateRecord, listed: ListedState, timing: Timing): boolean {
  if (listed.token === undefined || listed.token !== record.token) return true;
  if (isWriting(listed.lock)) return false;
  return hasExpired(record, timing) || (!record.settled && isQuiet(record.current?.publishedAt, timing));
}

/**
 * Terraform empties a state before it deletes one, so a state that vanishes has removed nothing: all that it declares is
 * held. Once none of that is left, it becomes `eventually`.
 */
function missing(record: StateRecord, reason: string, timing: Timing, eventually: StateRecord): StateRecord {
  const missingSince = record.missingSince ?? timing.now;
  const waiting = { ...record, status: 'missing', reason, missingSince, held: record.count } as const;
  return record.current && !hasExpired(waiting, timing) ? waiting : eventually;
}

/** A complete listing lacks the state. */
export function afterAbsence(record: StateRecord, reason: string, timing: Timing): StateRecord {
  return missing({ ...record, token: null, lock: null }, reason, timing, gone(record));
}

export function isUnchanged({ before, after }: Reading): boolean {
  return after !== undefined && after.token === before.token;
}

function isUnlocked(reading: Reading): boolean {
  return isUnchanged(reading) && !isWriting(reading.before.lock) && !isWriting(reading.after?.lock);
}

/**
 * The signs that the apply of a settled version failed, and those of an earlier failure that it still shows. Leftovers
 * are compared with the last settled version: the half-done ones in between may show them already.
 */
function failuresIn({ leftovers, failedChecks, untriedChecks }: IngestedState, record: StateRecord): string[] {
  const [known, earlier] = [new Set(record.leftovers), new Set(record.failures)];
  return [
    ...leftovers.filter((each) => earlier.has(each) || !known.has(each)),
    ...failedChecks,
    ...untriedChecks.filter((each) => earlier.has(each)),
  ];
}

function afterState(
  previous: StateRecord,
  record: StateRecord,
  reading: Reading,
  state: IngestedState & Origin & { author?: string },
  timing: Timing,
): Outcome {
  const { digest, lineage, serial } = state.version;
  const { backendId, modifiedAt, author } = state;
  const earlierLock = timing.listedLately && !previous.killed ? previous.lock?.info : undefined;
  const who = author ?? writerAmong([earlierLock, reading.before.lock, reading.after?.lock], modifiedAt);
  const same = record.current?.digest === digest ? record.current : undefined;
  const current = same ?? { digest, lineage, serial, publishedAt: timing.now, who };

  const unlocked = isUnlocked(reading);
  const settled = unlocked && isQuiet(current.publishedAt, timing) && !(reading.othersUnread && state.uncertain);
  const failures = settled ? failuresIn(state, record) : record.failures;
  const killed = record.killed && same !== undefined;
  const isCertain = settled && failures.length === 0 && !killed;
  const { discovery, count, held } = (!isCertain && state.uncertain) || state.certain;
  return {
    record: {
      ...record,
      status: 'loaded',
      reason: null,
      current,
      settled,
      incomplete: record.incomplete && !unlocked,
      count,
      held,
      leftovers: settled ? state.leftovers : record.leftovers,
      // A failure that cost nothing must not hold what a later apply removes.
      failures: state.uncertain ? failures : [],
      killed: killed && state.uncertain !== undefined,
      missingSince: null,
      passedOver: state.passedOver.length > 0 ? state.passedOver : undefined,
    },
    version: same && backendId === undefined ? undefined : { ...state.version, backendId, modifiedAt },
    discovery,
  };
}

function afterNoState(record: StateRecord, reason: string, unlocked: boolean, timing: Timing): StateRecord {
  if (!unlocked) return { ...record, token: null, settled: false, ...stillWritten(record) };
  const skipped = { ...record, ...NOTHING_PUBLISHED, status: 'skipped', reason, incomplete: false } as const;
  return { ...missing(record, reason, timing, skipped), settled: true };
}

function stillWritten({ current, status, reason }: StateRecord): Pick<StateRecord, 'status' | 'reason'> {
  return current ? { status, reason } : { status: 'skipped', reason: 'it is being written' };
}

function failed(record: StateRecord, reason: string): StateRecord {
  return { ...record, status: 'failed', reason, settled: true };
}

export function afterRead(previous: StateRecord, reading: Reading, timing: Timing): Outcome {
  const { before, result, after } = reading;
  const record = withLock({ ...previous, token: before.token ?? null }, (after ?? before).lock, timing);
  if (result.kind === 'state') return afterState(previous, record, reading, result, timing);
  // Caught in the middle of a write: it says nothing about the state.
  if (!isUnchanged(reading)) return { record: { ...record, token: null } };

  const unlocked = isUnlocked(reading);
  switch (result.kind) {
    case 'empty':
      // A run may empty its state for a moment, but it never deletes it.
      if (record.current && !unlocked && before.token === NO_CONTENT) {
        return { record: { ...afterNoState(record, 'only its lock is left', true, timing), token: null } };
      }
      return { record: afterNoState(record, 'it is empty', unlocked, timing) };
    case 'pointer':
      return { record: afterNoState(record, 'it is a backend pointer, not a state', unlocked, timing) };
    case 'foreign':
      // Only what never passed for a state may be skipped as something else.
      if (record.current || /\.tfstate$/i.test(record.path)) return { record: failed(record, result.reason) };
      return { record: afterNoState(record, result.reason, unlocked, timing) };
    case 'unreadable':
      return { record: failed(record, result.reason) };
    case 'unreachable':
      return { record: { ...failed(record, result.reason), token: null } };
  }
}
