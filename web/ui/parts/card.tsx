import type { ComponentChildren, JSX } from 'preact';
import './card.css';

interface Props {
  title?: ComponentChildren;
  /** Beside the title. */
  note?: ComponentChildren;
  /** At the far end of the heading. */
  action?: ComponentChildren;
  padded?: boolean;
  children: ComponentChildren;
}

export function Card({ title, note, action, padded, children }: Props): JSX.Element {
  return (
    <section class="card">
      {title && (
        <div class="card-head">
          <h2>{title}</h2>
          <span class="card-note">{note}</span>
          {action}
        </div>
      )}
      {padded ? <div class="card-body">{children}</div> : children}
    </section>
  );
}
