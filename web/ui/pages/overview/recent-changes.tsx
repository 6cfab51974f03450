import type { JSX } from 'preact';
import type { RecentChanges } from '../../../../core/model/history.js';
import { pageUrl } from '../../data/address.js';
import { get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Tallies, talliesOf } from '../../parts/changes.js';
import { Empty } from '../../parts/empty.js';
import { Loaded } from '../../parts/loaded.js';
import { Age } from '../../parts/time.js';
import { changesUrl, EntryBadges } from '../states/entries.js';
import { versionName } from '../states/versions.js';

function Change({ change }: { change: RecentChanges['changes'][number] }): JSX.Element {
  const { state: id, version, authors, counts } = change;
  return (
    <li>
      <div class="grow">
        <a class="strong" href={version ? changesUrl(id, change, version) : pageUrl('/state', { id, tab: 'timeline' })}>
          {id}
        </a>{' '}
        <EntryBadges entry={change} />
        <div class="muted small">
          {version && `${versionName(version)} · `}
          <Age of={change.time} />
          {authors.length > 0 && ` · ${authors.join(', ')}`}
        </div>
      </div>
      {counts && <Tallies of={talliesOf(counts)} />}
    </li>
  );
}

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
              {changes.map((change) => (
                <Change key={`${change.state} ${change.time} ${change.version?.id}`} change={change} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
