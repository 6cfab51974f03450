import type { JSX } from 'preact';
import type { Finding, Severity } from '../../../core/model/findings.js';
import { pageUrl } from '../data/address.js';
import { Card } from './card.js';
import './finding-list.css';
import { Icon } from './icon.js';
import { Place } from './links.js';

export function SeverityIcon({ severity }: { severity: Severity }): JSX.Element {
  return (
    <span class={`severity tone-${severity === 'error' ? 'bad' : 'warn'}`} role="img" aria-label={severity}>
      <Icon name={severity} />
    </span>
  );
}

export function FindingList({ findings }: { findings: readonly Finding[] }): JSX.Element {
  return (
    <ul class="findings">
      {findings.map(({ code, severity, message, fix, state, address }, at) => (
        <li key={at}>
          <SeverityIcon severity={severity} />
          <div>
            <div class="finding-head">
              <a class="strong" href={pageUrl('/findings', { code })}>
                {code}
              </a>
              {state !== undefined && <Place state={state} address={address} />}
            </div>
            <p>{message}</p>
            <p class="finding-fix">
              <b>Fix</b> {fix}
            </p>
          </div>
        </li>
      ))}
    </ul>
  );
}

/** On the page of what they are about. Nothing, if there are none. */
export function FindingsCard({ findings }: { findings: readonly Finding[] }): JSX.Element | null {
  if (findings.length === 0) return null;
  return (
    <Card title="Findings">
      <FindingList findings={findings} />
    </Card>
  );
}
