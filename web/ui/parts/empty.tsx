import type { ComponentChildren, JSX } from 'preact';
import type { Tone } from './badge.js';
import './empty.css';
import { Icon, type IconName } from './icon.js';

interface Props {
  icon: IconName;
  tone?: Tone;
  title: string;
  children?: ComponentChildren;
  action?: ComponentChildren;
}

export function Empty({ icon, tone = 'plain', title, children, action }: Props): JSX.Element {
  return (
    <div class={`empty tone-${tone}`}>
      <span class="empty-icon">
        <Icon name={icon} size={20} />
      </span>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function NoMatch({ noun }: { noun: string }): JSX.Element {
  return (
    <Empty icon="search" title={`No ${noun} matches`}>
      Try less text, or fewer filters.
    </Empty>
  );
}
