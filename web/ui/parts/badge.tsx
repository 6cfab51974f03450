import type { ComponentChildren, JSX } from 'preact';
import './badge.css';
import { Icon, type IconName } from './icon.js';

export type Tone = 'plain' | 'accent' | 'good' | 'warn' | 'bad';

interface Props {
  tone?: Tone;
  icon?: IconName;
  title?: string;
  children: ComponentChildren;
}

export function Badge({ tone = 'plain', icon, title, children }: Props): JSX.Element {
  return (
    <span class={`badge tone-${tone}`} title={title}>
      {icon && <Icon name={icon} size={12} />}
      {children}
    </span>
  );
}

/** A quieter badge, for a column in which most rows are sound. */
export function Dot({ tone = 'plain', children }: Pick<Props, 'tone' | 'children'>): JSX.Element {
  return <span class={`dot tone-${tone}`}>{children}</span>;
}

export function Chips({ items }: { items: readonly string[] }): JSX.Element {
  return (
    <span class="chips">
      {items.map((item) => (
        <code key={item}>{item}</code>
      ))}
    </span>
  );
}

export function pairsOf(map: Readonly<Record<string, string | number>> = {}): string[] {
  return Object.entries(map).map(([key, value]) => `${key}=${value}`);
}
