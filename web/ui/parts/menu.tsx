// A filter: a button that opens the values to choose from, which are searched on the server.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RequestOptions } from '../../../core/client/client.js';
import { closestFirst } from '../../../core/model/closeness.js';
import type { ValueList } from '../../../core/model/pages.js';
import { useData } from '../data/use-data.js';
import { formatCount } from '../text/format.js';
import { Icon } from './icon.js';
import { Loaded } from './loaded.js';
import './menu.css';

interface Props {
  title: string;
  chosen: readonly string[];
  load: (search: string, call: RequestOptions) => Promise<ValueList>;
  onChange: (chosen: string[]) => void;
  /** Choosing one value drops the other. */
  single?: boolean;
}

/** For values that are all at hand. */
export function among(all: readonly string[]): Props['load'] {
  return (search) => {
    const values = closestFirst(all, search, String);
    return Promise.resolve({ total: values.length, values: values.slice(0, 50) });
  };
}

function Choices({ title, chosen, load, onChange, single }: Props): JSX.Element {
  const [search, setSearch] = useState('');
  const data = useData((call) => load(search, call), search);
  const panel = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = panel.current as HTMLDivElement;
    const overflow = element.getBoundingClientRect().right + 16 - document.documentElement.clientWidth;
    element.style.left = `${Math.min(0, -overflow)}px`;
    element.querySelector('input')?.focus();
  }, []);

  function toggle(value: string): void {
    if (chosen.includes(value)) onChange(chosen.filter((each) => each !== value));
    else onChange(single ? [value] : [...chosen, value]);
  }

  return (
    <div class="menu-panel" ref={panel} role="group" aria-label={title} tabIndex={-1}>
      <input aria-label="Find a value" placeholder="Find…" onInput={(event) => setSearch(event.currentTarget.value)} />
      <Loaded data={data}>
        {({ values, total }) => (
          <div class="menu-values">
            {[...chosen.filter((value) => !search && !values.includes(value)), ...values].map((value) => (
              <label key={value}>
                <input type="checkbox" checked={chosen.includes(value)} onChange={() => toggle(value)} />
                {value}
              </label>
            ))}
            {total === 0 && <p>No values</p>}
            {total > values.length && <p>Type to find {formatCount(total - values.length)} more</p>}
          </div>
        )}
      </Loaded>
    </div>
  );
}

function moveFocus(within: HTMLElement, by: number): void {
  const inputs: Element[] = [...within.querySelectorAll('input')];
  const next = inputs[inputs.findIndex((input) => input === document.activeElement) + by];
  if (next instanceof HTMLElement) next.focus();
}

export function Menu(props: Props): JSX.Element {
  const { title, chosen } = props;
  const [open, setOpen] = useState(false);

  function onKeyDown(event: JSX.TargetedKeyboardEvent<HTMLElement>): void {
    if (event.key === 'Escape') {
      setOpen(false);
      event.currentTarget.querySelector('button')?.focus();
    } else if (open && (event.key === 'ArrowDown' || event.key === 'ArrowUp')) {
      event.preventDefault();
      moveFocus(event.currentTarget, event.key === 'ArrowDown' ? 1 : -1);
    }
  }

  function onFocusOut({ currentTarget, relatedTarget }: JSX.TargetedFocusEvent<HTMLElement>): void {
    if (!currentTarget.contains(relatedTarget as Node | null)) setOpen(false);
  }

  return (
    <div class="menu" onKeyDown={onKeyDown} onFocusOut={onFocusOut}>
      <button
        class={chosen.length > 0 ? 'control chosen' : 'control'}
        type="button"
        aria-expanded={open}
        // Safari gives a button no focus, so the menu would close on this press and open again on its click.
        onMouseDown={(event) => open && event.preventDefault()}
        onClick={() => setOpen(!open)}
      >
        {title}
        {chosen.length > 0 && <b class="clip">{chosen.length > 2 ? `${chosen.length} values` : chosen.join(', ')}</b>}
        <Icon name="down" size={12} />
      </button>
      {open && <Choices {...props} />}
    </div>
  );
}
