import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import './page.css';

interface Props {
  title: string;
  /** The way back up. */
  trail?: readonly (readonly [text: string, href: string])[];
  badges?: ComponentChildren;
  lead?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, trail, badges, lead, actions, children }: Props): JSX.Element {
  useEffect(() => void (document.title = `${title} · Kabang`), [title]);
  return (
    <div class="page stack">
      <div class="page-head">
        <div>
          {trail && (
            <nav class="page-trail" aria-label="Breadcrumbs">
              {trail.map(([text, href]) => (
                <a key={href} href={href}>
                  {text}
                </a>
              ))}
            </nav>
          )}
          <div class="row">
            <h1>{title}</h1>
            {badges}
          </div>
          {lead && <p class="page-lead">{lead}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}
