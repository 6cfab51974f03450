// The entries of a state's timeline.
import type { JSX } from 'preact';
import type { MarkedVersion, TimelineEntry, Version } from '../../../../core/model/history.js';
import { pageUrl, useAddress } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Badge } from '../../parts/badge.js';
import { Tallies, talliesOf } from '../../parts/changes.js';
import { Fold } from '../../parts/fold.js';
import { Icon } from '../../parts/icon.js';
import { counted, formatTime } from '../../text/format.js';
import { VersionMark } from './state-status.js';
import { MID_APPLY, versionName } from './versions.js';

interface Props {
  id: string;
  entry: TimelineEntry;
}

/** With both ends in the address, so that a link to it always shows the same. */
export function changesUrl(id: string, { previous }: Pick<TimelineEntry, 'previous'>, to: Version): string {
  return pageUrl('/state', { id, tab: 'diff', from: previous ?? undefined, to: to.id });
}

function MidApply({ version }: { version: MarkedVersion | null }): JSX.Element {
  return <>{version?.settled === false && <Badge tone="warn">{MID_APPLY}</Badge>}</>;
}

export function EntryBadges({ entry: { type, version } }: Pick<Props, 'entry'>): JSX.Element {
  return (
    <>
      {type === 'deleted' && <Badge tone="bad">deleted</Badge>}
      {type === 'restored' && <Badge tone="warn">restored</Badge>}
      {type === 'lineage' && <Badge tone="warn">new lineage</Badge>} <MidApply version={version} />
    </>
  );
}

function Counts({ id, from, to }: { id: string; from: number; to: number }): JSX.Element {
  const query = { from, to, limit: 0 };
  const { value, busy } = useData((call) => client.diff(id, query, call), query, { refresh: 'never' });
  return <span aria-busy={busy}>{value && !busy && <Tallies of={talliesOf(value.counts, value.deposed)} />}</span>;
}

function Actions({ id, version, previous }: { id: string; version: Version; previous: number | null }): JSX.Element {
  const address = useAddress();
  const [from, page] = [address.number('from'), address.number('page')];
  return (
    <span class="timeline-actions">
      {from === undefined && (
        <a class="control quiet" href={address.href({ from: version.id, page })}>
          Compare from here
        </a>
      )}
      {from === version.id ? (
        <a class="control" href={address.href({ from: undefined, page })}>
          Cancel comparing
        </a>
      ) : (
        <a class="control" href={changesUrl(id, { previous: from ?? previous }, version)}>
          {from === undefined ? 'Changes' : 'Compare to here'}
        </a>
      )}
    </span>
  );
}

function VersionLink({ id, version }: { id: string; version: Version }): JSX.Element {
  return (
    <a class="strong" href={pageUrl('/state', { id, version: version.id })}>
      {versionName(version)}
    </a>
  );
}

function Details({ time, who, version }: { time: string; who: string | null; version: Version }): JSX.Element {
  const terraform = version.terraform_version && `Terraform ${version.terraform_version}`;
  const details = [formatTime(time), who && `by ${who}`, counted(version.resource_count, 'resource'), terraform];
  return <div class="muted small">{details.filter(Boolean).join(' · ')}</div>;
}

function Folded({ id, entry: { folded, previous } }: Props): JSX.Element {
  return (
    <Fold summary={`${counted(folded.length, 'version')} on the way`}>
      <ol>
        {folded.map((version, at) => (
          <li key={version.id}>
            <div>
              <VersionLink id={id} version={version} /> <MidApply version={version} />
              {version.published_at === null && <Badge>from the backend's history</Badge>}
              <Details time={version.modified_at} who={version.who} version={version} />
            </div>
            <Actions id={id} version={version} previous={folded[at + 1]?.id ?? previous} />
          </li>
        ))}
      </ol>
    </Fold>
  );
}

export function StateEntry({ id, entry, mark }: Props & { mark: string | false }): JSX.Element {
  const { type, time, version, previous, authors, reason } = entry;
  if (!version) {
    return (
      <li>
        <Icon name="error" />
        <div>
          <span class="strong">State deleted</span>
          <div class="muted small">
            {formatTime(time)} · {reason ?? 'it left its backend or the configuration'}
          </div>
        </div>
      </li>
    );
  }
  return (
    <li>
      <Icon name={type === 'restored' ? 'clock' : type === 'lineage' ? 'state' : 'version'} />
      <div>
        <VersionLink id={id} version={version} /> {mark && <VersionMark word={mark} />} <EntryBadges entry={entry} />
        <Details time={time} who={authors.join(', ')} version={version} />
        {type === 'lineage' && <code class="muted small">{version.lineage}</code>}
      </div>
      {previous !== null && <Counts id={id} from={previous} to={version.id} />}
      <Actions id={id} version={version} previous={previous} />
      {entry.folded.length > 0 && <Folded id={id} entry={entry} />}
    </li>
  );
}
