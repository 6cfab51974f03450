// What the locks that a listing shows can tell of a run: that it is stuck, that it was killed, and who ran it.
import type { Lock } from '../../core/model/status.js';
import type { StateRecord } from '../store/records.js';

interface Clock {
  now: number;
  settleTimeoutMs: number;
}

/** Backends round the time of a write down to the second. */
const ROUNDING_MS = 1000;

/**
 * Notes the lock that a listing shows. A lock with another id is another run, and its time starts again. The run before
 * it counts as killed, as does one whose lock goes stale, until the state is written again.
 */
export function withLock(record: StateRecord, lock: Lock | undefined, { now, settleTimeoutMs }: Clock): StateRecord {
  if (!lock) return { ...record, lock: null };
  const hasPassed = record.lock !== null && record.lock.info.id !== lock.id;
  const since = record.lock && !hasPassed ? record.lock.since : now;
  const stale = now - since >= settleTimeoutMs;
  const writtenAt = record.current?.publishedAt ?? since;
  // A long apply goes on writing under a stale lock.
  const showsLife = writtenAt >= since + settleTimeoutMs && now - writtenAt < settleTimeoutMs;
  const killed = record.killed || (record.held > 0 && (hasPassed || (stale && !showsLife)));
  return { ...record, lock: { info: lock, since, stale }, killed };
}

/** Who wrote a version, if the locks that were seen around the write leave no doubt. */
export function writerAmong(locks: readonly (Lock | undefined)[], modifiedAt: number | undefined): string | null {
  const mayHaveWritten = ({ operation, created = '' }: Lock): boolean =>
    operation !== 'OperationTypePlan' && !(Date.parse(created) > (modifiedAt ?? Infinity) + ROUNDING_MS);
  const [who, ...others] = new Set(locks.flatMap((lock) => (lock && mayHaveWritten(lock) ? [lock.who] : [])));
  return others.length === 0 ? (who ?? null) : null;
}
