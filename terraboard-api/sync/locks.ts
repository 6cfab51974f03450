// What the locks that a listing shows can tell of a run: that it is stuck, that it was killed, and who ran it.
import type { Lock } from '../../core/model/status.js';
import type { StateRecord } from '../store/records.js';

interface Clock {
  now: number;
  settleTimeoutMs: number;
}

/** Backends round the time of a write down to the second. */
const ROUNDING_MS = 1000;

/** Whether the state may be half written under this lock. */
export function isWriting(lock: Lock | undefined): boolean {
  return lock !== undefined && !lock.idle;
}

/** Tells one run's lock from another's. Not every backend shows an id, so the other fields count too. */
function runOf({ id, who, created, info, idle }: Lock): string {
  return JSON.stringify([id, who, created, info, idle]);
}

/**
 * Notes the lock that a listing shows. Another lock is another run, and its time starts again. The run before
 * it counts as killed, as does one whose lock goes stale, until the state is written again.
 */
export function withLock(record: StateRecord, lock: Lock | undefined, { now, settleTimeoutMs }: Clock): StateRecord {
  if (!lock) return { ...record, lock: null };
  const same = record.lock && runOf(record.lock.info) === runOf(lock) ? record.lock : undefined;
  const hasPassed = !same && isWriting(record.lock?.info);
  const since = same?.since ?? now;
  const stale = isWriting(lock) && now - since >= settleTimeoutMs;
  const writtenAt = record.current?.publishedAt ?? since;
  // A long apply goes on writing under a stale lock.
  const showsLife = writtenAt >= since + settleTimeoutMs && now - writtenAt < settleTimeoutMs;
  const killed = record.killed || (record.held > 0 && (hasPassed || (stale && !showsLife)));
  return { ...record, lock: { info: lock, since, stale }, killed };
}

/** Who wrote a version, if the locks that were seen around the write leave no doubt. */
export function writerAmong(locks: readonly (Lock | undefined)[], modifiedAt: number | undefined): string | null {
  const mayHaveWritten = ({ operation, created = '', idle }: Lock): boolean =>
    !idle && operation !== 'OperationTypePlan' && !(Date.parse(created) > (modifiedAt ?? Infinity) + ROUNDING_MS);
  const [who, ...others] = new Set(locks.flatMap((lock) => (lock && mayHaveWritten(lock) ? [lock.who] : [])));
  return others.length === 0 ? (who ?? null) : null;
}
