import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Finding, Severity } from '../../../core/model/findings.js';
import { pageUrl } from '../data/address.js';
import { previewNote } from '../text/format.js';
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

const FIRST_FINDINGS = 5;

/** On the page of what they are about. Nothing, if there are none. `total` counts those that were not fetched too. */
export function FindingsCard({
  findings,
  total = findings.length,
}: {
  findings: readonly Finding[];
  total?: number;
}): JSX.Element | null {
  const [all, showAll] = useState(false);
  if (findings.length === 0) return null;
  const shown = all ? findings : findings.slice(0, FIRST_FINDINGS);
  const more =
    shown.length < findings.length ? (
      <button class="control" type="button" onClick={() => showAll(true)}>
        Show more
      </button>
    ) : (
      <a class="link" href={pageUrl('/findings')}>
        All findings
      </a>
    );
  return (
    <Card title="Findings" note={previewNote(shown.length, total)} action={shown.length < total && more}>
      <FindingList findings={shown} />
    </Card>
  );
}
