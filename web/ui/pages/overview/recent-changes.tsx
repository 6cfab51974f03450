import type { JSX } from 'preact';
import { pageUrl } from '../../data/address.js';
import { get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Tallies, talliesOf } from '../../parts/changes.js';
import { Empty } from '../../parts/empty.js';
import { Loaded } from '../../parts/loaded.js';
import { Age } from '../../parts/time.js';
import { versionName } from '../states/versions.js';

export function RecentChangesCard(): JSX.Element {
  const data = useData((call) => get('/api/ui/changes', { limit: 5 }, call));
  const all = (
    <a class="link" href={pageUrl('/states', { order: 'modified' })}>
      All states
    </a>
  );
  return (
    <Card title="Recent changes" action={all}>
      <Loaded data={data}>
        {({ changes }) =>
          changes.length === 0 ? (
            <Empty icon="clock" title="No state has been read yet" />
          ) : (
            <ul class="lines">
              {changes.map(({ state: id, version, counts }) => (
                <li key={version.id}>
                  <div class="grow">
                    <a class="strong" href={pageUrl('/state', { id, tab: 'diff', to: version.id })}>
                      {id}
                    </a>
                    <div class="muted small">
                      {versionName(version)} · <Age of={version.modified_at} />
                    </div>
                  </div>
                  <Tallies of={talliesOf(counts)} />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
