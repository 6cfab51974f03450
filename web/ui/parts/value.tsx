import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Vars } from '../../../core/model/declaration.js';
import { REDACTED } from '../../../core/model/formats.js';
import { formatCount } from '../text/format.js';
import { Badge } from './badge.js';
import './value.css';

const FIRST_CHARACTERS = 1200;
const ONE_LINE = 72;

/** As JSON, except that text of several lines keeps them. */
export function valueText(value: unknown): string {
  if (typeof value === 'string' && value.includes('\n')) return value;
  const line = JSON.stringify(value) ?? 'null';
  return line.length <= ONE_LINE ? line : JSON.stringify(value, null, 2);
}

export function Value({ of }: { of: unknown }): JSX.Element {
  const [whole, showWhole] = useState(false);
  if (of === REDACTED) return <Badge icon="lock">sensitive</Badge>;
  const text = valueText(of);
  const hidden = whole ? 0 : text.length - FIRST_CHARACTERS;
  return (
    <code class={of === null ? 'value muted' : 'value'}>
      {hidden > 0 ? `${text.slice(0, FIRST_CHARACTERS)}… ` : text}
      {hidden > 0 && (
        <button class="link" type="button" onClick={() => showWhole(true)}>
          Show {formatCount(hidden)} more characters
        </button>
      )}
    </code>
  );
}

/** Ansible variables, each as JSON, so that `"8192"` is told from `8192`. */
export function VarList({ vars }: { vars: Vars }): JSX.Element {
  return (
    <ul>
      {Object.entries(vars).map(([name, value]) => (
        <li key={name}>
          <code class="muted">{name} = </code>
          <Value of={value} />
        </li>
      ))}
    </ul>
  );
}
