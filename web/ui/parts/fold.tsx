import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import './fold.css';
import { Icon } from './icon.js';

interface Props {
  summary: ComponentChildren;
  open?: boolean;
  children: ComponentChildren;
}

/** A line of a card that opens. What it holds is drawn only then. */
export function Fold({ summary, open = false, children }: Props): JSX.Element {
  const [toggled, setToggled] = useState<boolean>();
  const isOpen = toggled ?? open;
  return (
    <details class="fold" open={isOpen} onToggle={(event) => setToggled(event.currentTarget.open)}>
      <summary>
        <Icon name="right" size={14} />
        {summary}
      </summary>
      {isOpen && children}
    </details>
  );
}

/** The module stands back, so that the eye finds the resource. */
export function ResourceAddress({ address, module }: { address: string; module: string }): JSX.Element {
  const cut = module && address.startsWith(module) ? module.length + 1 : 0;
  return (
    <code class="fold-title">
      <span class="muted">{address.slice(0, cut)}</span>
      <wbr />
      {address.slice(cut)}
    </code>
  );
}
