import type { ComponentChildren, JSX } from 'preact';
import { Icon, type IconName } from './icon.js';
import './notice.css';

interface Props {
  tone: 'accent' | 'warn' | 'bad';
  icon?: IconName;
  title: string;
  children?: ComponentChildren;
}

export function Notice({ tone, icon = tone === 'bad' ? 'error' : 'warning', title, children }: Props): JSX.Element {
  return (
    <div class={`notice tone-${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={icon} />
      <p>
        <strong>{title}</strong> {children}
      </p>
    </div>
  );
}
