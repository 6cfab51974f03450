// The rules of publication, as pure functions. Terraform writes half-done states and truncates files in place, so
// additions and updates are published at once, and a removal only when it is certain.
import type { ListedState } from '../sources/source.js';
import type { StateWrite } from '../store/ledger.js';
import type { StateRecord } from '../store/records.js';
import type { Origin } from '../store/versions.js';
import type { Ingested, IngestedState } from './ingest.js';

export interface Timing {
  now: number;
  settleTimeoutMs: number;
  quietMs: number;
}

/** One read, between two looks at the listing. */
export interface Reading {
  before: ListedState;
  /** `unreachable`: the backend would not hand it over. */
  result: (Ingested & Origin) | { kind: 'unreachable'; reason: string };
  /** Undefined if the second look did not find it. */
  after: ListedState | undefined;
}

export type Outcome = Omit<StateWrite, 'changed'>;

const NOTHING_PUBLISHED = { current: null, held: 0, tainted: [], failedApply: false, missingSince: null };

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

/** Other rules can give the same bytes another digest. A failed apply keeps its token, which shows that they are the same. */
export function toBeReadAgain(record: StateRecord): StateRecord {
  return record.failedApply && record.status === 'loaded' ? { ...record, settled: false } : { ...record, token: null };
}

function isQuiet(since: number | undefined, { now, quietMs }: Timing): boolean {
  return since === undefined || now - since >= quietMs;
}

function hasExpired({ missingSince }: StateRecord, { now, settleTimeoutMs }: Timing): boolean {
  return missingSince !== null && now - missingSince >= settleTimeoutMs;
}

export function needsRead(record: StateRecord, listed: ListedState, timing: Timing): boolean {
  if (listed.token === undefined || listed.token !== record.token) return true;
  if (listed.lock) return false;
  return hasExpired(record, timing) || (!record.settled && isQuiet(record.current?.publishedAt, timing));
}

/** Notes the lock that a listing shows. A lock with another id is another run, and its time starts again. */
export function withLock(record: StateRecord, { lock }: ListedState, { now, settleTimeoutMs }: Timing): StateRecord {
  if (!lock) return { ...record, lock: null };
  const since = record.lock && record.lock.info.id === lock.id ? record.lock.since : now;
  return { ...record, lock: { info: lock, since, stale: now - since >= settleTimeoutMs } };
}

/** The declarations of a state that is not there stay for the settle timeout. Then it becomes `eventually`. */
function missing(record: StateRecord, reason: string, timing: Timing, eventually: StateRecord): StateRecord {
  const waiting = { ...record, status: 'missing', reason, missingSince: record.missingSince ?? timing.now } as const;
  return record.current && !hasExpired(waiting, timing) ? waiting : eventually;
}

/** A complete listing lacks the state. */
export function afterAbsence(record: StateRecord, timing: Timing): StateRecord {
  return missing({ ...record, token: null, lock: null }, 'it is no longer listed', timing, gone(record));
}

export function isUnchanged({ before, after }: Reading): boolean {
  return after !== undefined && after.token === before.token;
}

/** What the two looks at the listing have shown. */
interface Evidence {
  unlocked: boolean;
  /** The backend has not been written to since the published version was read. */
  sameBytes: boolean;
}

function afterState(
  record: StateRecord,
  state: IngestedState & Origin,
  { unlocked, sameBytes }: Evidence,
  timing: Timing,
): Outcome {
  const { digest, lineage, serial } = state.version;
  const same = record.current?.digest === digest;
  const current = same && record.current ? record.current : { digest, lineage, serial, publishedAt: timing.now };
  const settled = unlocked && isQuiet(current.publishedAt, timing);
  // Against the last settled version: the half-done ones in between may show the taint already.
  const known = new Set(record.tainted);
  const gainedTaint = settled && state.tainted.some((each) => !known.has(each));
  const failedApply = gainedTaint || (record.failedApply && (same || sameBytes));
  const held = settled && !failedApply ? undefined : state.withHeld;
  const { backendId, modifiedAt } = state;
  return {
    record: {
      ...record,
      status: 'loaded',
      reason: null,
      current,
      settled,
      incomplete: record.incomplete && !unlocked,
      held: held?.count ?? 0,
      tainted: settled ? state.tainted : record.tainted,
      failedApply,
      missingSince: null,
    },
    version: same && backendId === undefined ? undefined : { ...state.version, backendId, modifiedAt },
    discovery: held?.declarations ?? state.declarations,
  };
}

function afterNoState(record: StateRecord, reason: string, unlocked: boolean, timing: Timing): StateRecord {
  if (!unlocked) return { ...record, settled: false, missingSince: null, ...stillWritten(record) };
  const skipped = { ...record, ...NOTHING_PUBLISHED, status: 'skipped', reason, incomplete: false } as const;
  return { ...missing(record, reason, timing, skipped), settled: true };
}

function stillWritten({ current }: StateRecord): Pick<StateRecord, 'status' | 'reason'> {
  return current ? { status: 'loaded', reason: null } : { status: 'skipped', reason: 'it is being written' };
}

function failed(record: StateRecord, reason: string): StateRecord {
  return { ...record, status: 'failed', reason, settled: true, missingSince: null };
}

export function afterRead(previous: StateRecord, reading: Reading, timing: Timing): Outcome {
  const { before, result, after } = reading;
  const record = withLock({ ...previous, token: before.token ?? null }, after ?? before, timing);
  const unlocked = isUnchanged(reading) && !before.lock && !after?.lock;
  const sameBytes = isUnchanged(reading) && previous.status === 'loaded' && previous.token === before.token;
  if (result.kind === 'state') return afterState(record, result, { unlocked, sameBytes }, timing);
  // Caught in the middle of a write: it says nothing about the state.
  if (!isUnchanged(reading)) return { record: { ...record, token: null } };

  switch (result.kind) {
    case 'empty':
      return { record: afterNoState(record, 'it is empty', unlocked, timing) };
    case 'pointer':
      return { record: afterNoState(record, 'it is a backend pointer, not a state', unlocked, timing) };
    case 'foreign':
      // Only what never passed for a state may be skipped as something else.
      if (record.current || record.path.endsWith('.tfstate')) return { record: failed(record, result.reason) };
      return { record: afterNoState(record, result.reason, unlocked, timing) };
    case 'unreadable':
      return { record: failed(record, result.reason) };
    case 'unreachable':
      return { record: { ...failed(record, result.reason), token: null } };
  }
}
