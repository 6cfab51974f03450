import type { JSX } from 'preact';
import { useLive } from '../data/live.js';
import { Notice } from '../parts/notice.js';
import { formatTime } from '../text/format.js';

const MOST_SHOWN = 2;

/** Above every page: why it may not show the truth. */
export function Doubts(): JSX.Element {
  const { pulse, failure, heardAt } = useLive();
  if (failure !== undefined) {
    return (
      <div class="doubts gone">
        <Notice tone="bad" title="The server does not answer.">
          This is how things stood at {formatTime(heardAt)}. The page catches up when the server is back; reload it if a
          sign-in has expired.
        </Notice>
      </div>
    );
  }
  const more = pulse.stale.length - MOST_SHOWN;
  return (
    <div class="doubts">
      {pulse.stale.length > 0 && (
        <Notice tone="warn" title="This may be out of date.">
          {pulse.stale.slice(0, MOST_SHOWN).join(' ')} {more > 0 && `And ${more} more: see the overview.`}
        </Notice>
      )}
    </div>
  );
}
