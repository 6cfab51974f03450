import type { JSX } from 'preact';
import { pageUrl } from '../data/address.js';
import { useAsOf } from '../data/as-of.js';
import { hasStatus, useLive } from '../data/live.js';
import { Notice } from '../parts/notice.js';
import { formatTime } from '../text/format.js';

const MOST_SHOWN = 2;

export function Gone(): JSX.Element | null {
  const { failure, heardAt } = useLive();
  const isPast = useAsOf() !== undefined;
  if (failure === undefined) return null;
  return (
    <div class="doubts">
      <Notice
        tone="bad"
        title={
          hasStatus(failure, 403)
            ? 'The server, or a proxy before it, refuses this browser.'
            : 'The server does not answer.'
        }
      >
        {!isPast && `This is how things stood at ${formatTime(heardAt)}. `}The page catches up when the server answers;
        reload it if a sign-in has expired.
      </Notice>
    </div>
  );
}

/** Above every page of the present: why it may not show the truth. */
export function Doubts(): JSX.Element {
  const { pulse, failure } = useLive();
  const isShown = useAsOf() === undefined && failure === undefined && pulse.stale.length > 0;
  const more = pulse.stale.length - MOST_SHOWN;
  return (
    <div class="doubts">
      {isShown && (
        <Notice tone="warn" title="This may be out of date.">
          {pulse.stale.slice(0, MOST_SHOWN).join(' ')} {more > 0 && `And ${more} more.`}{' '}
          {pulse.findings.error > 0 && <a href={pageUrl('/findings', { severity: 'error' })}>See why</a>}
        </Notice>
      )}
    </div>
  );
}
