import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { useAddress } from '../data/address.js';
import { Icon } from './icon.js';
import './text-box.css';

const TYPING_PAUSE_MS = 120;

/** A box whose text is a parameter of the address. The address follows when typing pauses. */
function useTyping(name: string): { value: string; onInput: JSX.InputEventHandler<HTMLInputElement> } {
  const address = useAddress();
  const [draft, setDraft] = useState<string>();
  const timer = useRef<number>();
  useEffect(() => () => clearTimeout(timer.current), []);
  return {
    value: draft ?? address.text(name) ?? '',
    onInput({ currentTarget: { value } }) {
      setDraft(value);
      clearTimeout(timer.current);
      timer.current = window.setTimeout(() => {
        address.set({ [name]: value }, { typed: true });
        setDraft(undefined);
      }, TYPING_PAUSE_MS);
    },
  };
}

export function SearchBox({ label, name = 'q' }: { label: string; name?: string }): JSX.Element {
  return (
    <label class="search-box control">
      <Icon name="search" size={14} />
      <input type="search" aria-label={label} placeholder={label} spellcheck={false} {...useTyping(name)} />
    </label>
  );
}

interface Props extends Pick<JSX.InputHTMLAttributes, 'placeholder' | 'list' | 'onFocus' | 'onBlur'> {
  label: string;
  name: string;
}

export function TextBox({ label, name, ...input }: Props): JSX.Element {
  return (
    <label class="field">
      {label}
      <input class="control" autocomplete="off" spellcheck={false} {...input} {...useTyping(name)} />
    </label>
  );
}
