// The control that turns the fleet's pages back to a past time, and the bar that says so.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../core/model/errors.js';
import { readTypedTime, UTC } from '../../../core/model/typed-time.js';
import { useAddress } from '../data/address.js';
import { client } from '../data/api.js';
import { useAsOf } from '../data/as-of.js';
import { hasStatus } from '../data/live.js';
import { Icon } from '../parts/icon.js';
import { formatExactTime } from '../text/format.js';
import './as-of.css';

function AsOfDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const address = useAddress();
  const current = address.text('at');
  const dialog = useRef<HTMLDialogElement>(null);
  const [text, setText] = useState(current ? formatExactTime(current) : '');
  const [problem, setProblem] = useState<string>();
  const [busy, setBusy] = useState(false);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function show(): Promise<void> {
    setBusy(true);
    try {
      const at = readTypedTime(text, UTC).toISOString();
      // A time that the journal lacks is refused here, with its range, where it can still be corrected.
      await client.hosts({ at, limit: 0 });
      if (dialog.current?.open) address.set({ at });
      dialog.current?.close();
    } catch (error) {
      setProblem(hasStatus(error, 400) ? error.details : messageOf(error));
    } finally {
      setBusy(false);
    }
  }

  function onSubmit(event: Event): void {
    event.preventDefault();
    if (!busy) void show();
  }

  return (
    <dialog class="dialog as-of-dialog" ref={dialog} aria-label="Show the fleet as it was" onClose={onClose}>
      <form class="stack" onSubmit={onSubmit}>
        <label class="field">
          Show the fleet as of
          <input
            class="control"
            value={text}
            autocomplete="off"
            spellcheck={false}
            aria-describedby="as-of-hint"
            aria-invalid={problem !== undefined}
            onInput={({ currentTarget }) => setText(currentTarget.value)}
          />
        </label>
        <p id="as-of-hint" class="muted small">
          A time in UTC, such as <code>{formatExactTime(Date.now()).slice(0, 16)}</code>, or <code>2h</code> for two
          hours ago. For another zone, end it with <code>+09:00</code>.
        </p>
        {problem && (
          <p class="as-of-problem small" role="alert">
            {problem}
          </p>
        )}
        <div class="row">
          <button class="control quiet" type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button class="control" type="submit" aria-busy={busy}>
            {busy ? 'Looking…' : 'Show'}
          </button>
        </div>
      </form>
    </dialog>
  );
}

export function AsOfButton(): JSX.Element {
  const at = useAddress().text('at');
  const [open, setOpen] = useState(false);
  return (
    <>
      <button class={`control as-of-button ${at ? 'chosen' : ''}`} type="button" onClick={() => setOpen(true)}>
        <Icon name="clock" size={14} />
        <span class="clip">As of {at ? formatExactTime(at).slice(0, 16) : 'now'}</span>
      </button>
      {open && <AsOfDialog onClose={() => setOpen(false)} />}
    </>
  );
}

/** It stays in sight while the page scrolls. */
export function AsOfBar(): JSX.Element | null {
  const address = useAddress();
  const at = address.text('at');
  const isPast = useAsOf() !== undefined;
  if (!at) return null;
  return (
    <div class={`as-of-bar ${isPast ? 'past' : ''}`} role="status">
      <Icon name={isPast ? 'clock' : 'warning'} />
      <p>
        <strong>{isPast ? `As of ${formatExactTime(at)}.` : 'This page shows the present.'}</strong>{' '}
        {isPast ? 'This is the past.' : `The fleet's other pages are as of ${formatExactTime(at)}.`}
      </p>
      <a href={address.href({ at: undefined })}>Back to now</a>
    </div>
  );
}
