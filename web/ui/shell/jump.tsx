// The search that `/` opens: hosts, applications and states by name.
import type { JSX } from 'preact';
import { useLocation } from 'preact-iso';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../core/model/errors.js';
import { useAsOf } from '../data/as-of.js';
import { useLive } from '../data/live.js';
import { useData } from '../data/use-data.js';
import { Icon } from '../parts/icon.js';
import { formatTime } from '../text/format.js';
import { findHits, type Hit } from './jump-hits.js';
import './jump.css';

function JumpDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const { pulse } = useLive();
  const { route } = useLocation();
  const asOf = useAsOf();
  const dialog = useRef<HTMLDialogElement>(null);
  const [text, setText] = useState('');
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(false);
  const { value: hits = [], error, busy } = useData((call) => findHits(text.trim(), pulse, asOf, call), text);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  function go(hit: Hit | undefined): void {
    setEntered(false);
    if (!hit) return;
    dialog.current?.close();
    route(hit.href);
  }
  // Enter may come before the answer to what was typed.
  useEffect(() => (entered && !busy ? go(hits[active]) : undefined), [entered, busy]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== 'Enter')) return;
    event.preventDefault();
    if (step) setActive((active + step + hits.length) % hits.length || 0);
    else setEntered(true);
  }

  function onInput({ currentTarget }: JSX.TargetedInputEvent<HTMLInputElement>): void {
    setText(currentTarget.value);
    setActive(0);
  }

  const what =
    pulse.viewer.reads_states && !asOf ? 'a host, an IP, an application or a state' : 'a host, an IP or an application';
  const hint = `Type part of ${what}, or paste an alert's instance.`;
  const closeIfOutside = ({ target }: Event): unknown => target === dialog.current && dialog.current?.close();
  return (
    <dialog class="dialog jump" ref={dialog} aria-label="Search" onClose={onClose} onClick={closeIfOutside}>
      <label>
        <Icon name="search" />
        <input
          role="combobox"
          aria-label="Search by name"
          aria-expanded={hits.length > 0}
          aria-controls="jump-hits"
          aria-activedescendant={hits[active] && `jump-${active}`}
          placeholder={asOf ? `Search as of ${formatTime(asOf)}…` : 'Search by name…'}
          spellcheck={false}
          onInput={onInput}
          onKeyDown={onKeyDown}
        />
        <kbd>Esc</kbd>
      </label>
      <ul id="jump-hits" role="listbox" aria-label="Matches" hidden={hits.length === 0}>
        {hits.map((hit, at) => (
          <li key={hit.href} id={`jump-${at}`} role="option" aria-selected={at === active} onClick={() => go(hit)}>
            <Icon name={hit.icon} />
            <span class="clip">{hit.name}</span>
            <span class="jump-detail">{hit.detail}</span>
            <span class="muted small">{hit.kind}</span>
          </li>
        ))}
      </ul>
      {hits.length === 0 && <p role="status">{error === undefined ? hint : messageOf(error)}</p>}
    </dialog>
  );
}

export function Jump(): JSX.Element {
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const typing = event.target instanceof Element && event.target.matches('input:not([type=checkbox]), select');
      if (event.key !== '/' || typing || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      setOpen(true);
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);

  return (
    <>
      <button class="control jump-button" type="button" aria-keyshortcuts="/" onClick={() => setOpen(true)}>
        <Icon name="search" size={14} />
        <span>Search</span>
        <kbd aria-hidden="true">/</kbd>
      </button>
      {open && <JumpDialog onClose={() => setOpen(false)} />}
    </>
  );
}
