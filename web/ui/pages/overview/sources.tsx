import type { JSX } from 'preact';
import type { SourceHealth } from '../../../../core/model/pages.js';
import { pageUrl } from '../../data/address.js';
import { useLive } from '../../data/live.js';
import { Dot } from '../../parts/badge.js';
import { Card } from '../../parts/card.js';
import { Age } from '../../parts/time.js';
import { counted } from '../../text/format.js';

export function sumOf(sources: readonly SourceHealth[], member: 'states' | 'locked'): number {
  return sources.reduce((sum, source) => sum + source[member], 0);
}

function Freshness({ source }: { source: SourceHealth }): JSX.Element {
  const { last_success: success, last_error: error, overdue, failed, states } = source;
  const tone =
    error !== null || (failed > 0 && failed === states)
      ? 'bad'
      : overdue || success === null || failed > 0
        ? 'warn'
        : 'good';
  // A cycle succeeds once the listing does, whatever becomes of the downloads.
  const done = failed > 0 ? 'listed' : 'read';
  return (
    <Dot tone={tone}>
      <span class="muted">
        {success === null ? (
          'never read'
        ) : (
          <>
            {done} <Age of={success} />
          </>
        )}
      </span>
    </Dot>
  );
}

export function SourcesCard(): JSX.Element {
  return (
    <Card title="Sources">
      <ul class="lines">
        {useLive().pulse.sources.map((source) => {
          const { name, type, states, locked, failed, last_error: error } = source;
          const facts = [type, counted(states, 'state'), locked && `${locked} locked`];
          return (
            <li key={name}>
              <div class="grow">
                <a class="strong" href={pageUrl('/states', { source: name })}>
                  {name}
                </a>
                <div class="muted small">{facts.filter(Boolean).join(' · ')}</div>
                {failed > 0 && (
                  <a class="source-error" href={pageUrl('/states', { source: name, status: 'failed' })}>
                    {counted(failed, 'state')} cannot be read
                  </a>
                )}
                {error !== null && <div class="source-error">{error}</div>}
              </div>
              <Freshness source={source} />
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
