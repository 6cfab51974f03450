import type { JSX } from 'preact';
import type { Diff, ResourceDiff } from '../../../../core/model/history.js';
import { useAddress, usePaging, type Paging } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { ChangeFold, FEW_CHANGES, MARKS, Tallies, talliesOf } from '../../parts/changes.js';
import { Empty } from '../../parts/empty.js';
import { ResourceAddress } from '../../parts/fold.js';
import { Icon } from '../../parts/icon.js';
import { Loaded } from '../../parts/loaded.js';
import { Pager } from '../../parts/pager.js';
import { HalfDone, useVersions, VersionPicker } from './versions.js';

function taintNote({ action, tainted, was_tainted: was }: ResourceDiff): string | false {
  return tainted ? 'tainted' : was && action === 'changed' && 'no longer tainted';
}

function Differences({ diff, paging }: { diff: Diff; paging: Paging }): JSX.Element {
  const { counts, total, resources, outputs } = diff;
  return (
    <>
      <Card title="Resources" action={<Tallies words of={talliesOf(counts)} />}>
        {total === 0 && <Empty icon="sound" title="These versions have the same resources" />}
        {resources.map((resource) => (
          <ChangeFold
            key={resource.address}
            title={<ResourceAddress {...resource} />}
            mark={MARKS[resource.action]}
            note={taintNote(resource)}
            changes={resource.changes}
            open={resource.action === 'changed' || total <= FEW_CHANGES}
          />
        ))}
        <Pager quiet total={total} noun="resource" {...paging} />
      </Card>
      {outputs.length > 0 && (
        <Card title="Outputs">
          {outputs.map(({ name, module, action, changes }) => (
            <ChangeFold
              key={`${module} ${name}`}
              title={<ResourceAddress module={module} address={module ? `${module}.${name}` : name} />}
              mark={MARKS[action]}
              changes={changes}
              open
            />
          ))}
        </Card>
      )}
    </>
  );
}

export function DiffTab({ id }: { id: string }): JSX.Element {
  const address = useAddress();
  const paging = usePaging();
  const versions = useVersions(id);
  const query = { from: address.number('from'), to: address.number('to'), span: 'apply', ...paging } as const;
  return (
    <Loaded data={useData((call) => client.diff(id, query, call), query)}>
      {(diff) => {
        const ends = { from: diff.from?.id, to: diff.to.id };
        return (
          <>
            <div class="row">
              <VersionPicker
                label="From"
                versions={versions}
                chosen={diff.from}
                onChange={(from) => address.set({ ...ends, from })}
              />
              <Icon name="arrow" />
              <VersionPicker
                label="To"
                versions={versions}
                chosen={diff.to}
                onChange={(to) => address.set({ ...ends, to })}
              />
              {diff.from && (
                <a class="control" href={address.href({ from: ends.to, to: ends.from })}>
                  <Icon name="swap" size={14} /> Swap
                </a>
              )}
            </div>
            <HalfDone versions={versions} shown={[diff.from, diff.to]} />
            <Differences key={`${ends.from} ${ends.to}`} diff={diff} paging={paging} />
          </>
        );
      }}
    </Loaded>
  );
}
