import type { JSX } from 'preact';
import type { StateSummary } from '../../../../core/model/history.js';
import type { Lock } from '../../../../core/model/status.js';
import { Badge, Dot, type Tone } from '../../parts/badge.js';
import { formatTime } from '../../text/format.js';

export const STATUS_TONES: Record<StateSummary['status'], Tone> = {
  loaded: 'good',
  skipped: 'plain',
  failed: 'bad',
  missing: 'warn',
  gone: 'plain',
};

/** As much as the backend tells. */
export function describeLock({ who, operation, created, info }: Lock): string {
  const purpose = operation?.replace(/^OperationType/, '').toLowerCase();
  const parts = ['Held', who && `by ${who}`, purpose && `for ${purpose}`, created && `since ${formatTime(created)}`];
  return `${parts.filter(Boolean).join(' ')}. ${info ?? ''}`.trim();
}

export function LockBadge({ lock }: { lock: Lock }): JSX.Element {
  return (
    <Badge tone="warn" icon="lock" title={describeLock(lock)}>
      locked
    </Badge>
  );
}

export function StateStatus({ state: { status, lock } }: { state: StateSummary }): JSX.Element {
  return (
    <>
      <Dot tone={STATUS_TONES[status]}>{status}</Dot> {lock && <LockBadge lock={lock} />}
    </>
  );
}
