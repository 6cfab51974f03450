import type { JSX } from 'preact';
import type { StateSummary } from '../../../../core/model/history.js';
import type { SourceHealth } from '../../../../core/model/pages.js';
import type { Lock } from '../../../../core/model/status.js';
import { useLive } from '../../data/live.js';
import { Badge, Dot, type Tone } from '../../parts/badge.js';
import { Notice } from '../../parts/notice.js';
import { formatTime } from '../../text/format.js';

const STATUS_TONES: Record<StateSummary['status'], Tone> = {
  loaded: 'good',
  skipped: 'plain',
  failed: 'bad',
  missing: 'warn',
  gone: 'plain',
};

type Placed = Pick<StateSummary, 'id' | 'status'>;

const TROUBLES: Record<StateSummary['status'], string> = {
  loaded: '',
  skipped: 'Skipped',
  failed: 'Unreadable',
  missing: 'Missing',
  gone: 'Gone',
};

/** The source of a loaded state, if that source is not being read: nobody knows what the state holds by now. */
function useSilentSource({ id, status }: Placed): SourceHealth | undefined {
  const source = useLive().pulse.sources.find(({ name }) => id.startsWith(`${name}/`));
  return status === 'loaded' && (source?.last_error || source?.overdue) ? source : undefined;
}

/** What to call the latest version of a state. */
export function useLatestWord(state: Placed): string {
  return useSilentSource(state) || state.status !== 'loaded' ? 'last read' : 'current';
}

export function VersionMark({ word }: { word: string }): JSX.Element {
  return <Badge tone={word === 'current' ? 'accent' : 'plain'}>{word}</Badge>;
}

/** What has happened to a state that is not loaded, and when. */
export function troubleText({ status, since, reason }: StateSummary): string {
  const cause = reason ?? (status === 'gone' ? 'it left its backend or the configuration' : undefined);
  return [since ? `${TROUBLES[status]} since ${formatTime(since)}` : TROUBLES[status], cause]
    .filter(Boolean)
    .join(': ');
}

export function Trouble({ state }: { state: StateSummary }): JSX.Element | null {
  const source = useSilentSource(state);
  if (state.status === 'loaded' && !source) return null;
  const lastRead = source?.last_success ? ` since ${formatTime(source.last_success)}` : '';
  const text = source ? `Its source has not been read${lastRead}` : troubleText(state);
  return (
    <Notice tone={state.status === 'failed' ? 'bad' : 'warn'} title={`${text.replace(/\.$/, '')}.`}>
      {state.version_count > 0 && 'This page shows what it held before that.'}
    </Notice>
  );
}

/** As much as the backend tells. */
export function describeLock({ who, operation, created, info }: Lock): string {
  const purpose = operation?.replace(/^OperationType/, '').toLowerCase();
  const parts = ['Held', who && `by ${who}`, purpose && `for ${purpose}`, created && `since ${formatTime(created)}`];
  return `${parts.filter(Boolean).join(' ')}. ${info ?? ''}`.trim();
}

function LockBadge({ lock }: { lock: Lock }): JSX.Element {
  return (
    <Badge tone="warn" icon="lock" title={describeLock(lock)}>
      locked
    </Badge>
  );
}

/** With `loud`, for a page's heading. */
export function StateStatus({ state, loud }: { state: StateSummary; loud?: boolean }): JSX.Element {
  const { status, lock } = state;
  const [text, tone] = useSilentSource(state) ? (['cut off', 'warn'] as const) : [status, STATUS_TONES[status]];
  const Sign = loud ? Badge : Dot;
  return (
    <>
      <Sign tone={tone}>{text}</Sign> {lock && <LockBadge lock={lock} />}
    </>
  );
}
