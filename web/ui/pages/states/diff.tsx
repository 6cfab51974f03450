import type { JSX } from 'preact';
import type { Diff, ResourceDiff, Version } from '../../../../core/model/history.js';
import type { Deposed } from '../../../../core/model/resources.js';
import { useAddress, usePaging, type Paging } from '../../data/address.js';
import { client } from '../../data/api.js';
import { hasStatus } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { ChangeFold, FEW_CHANGES, MARKS, Tallies, talliesOf } from '../../parts/changes.js';
import { Empty } from '../../parts/empty.js';
import { ResourceAddress } from '../../parts/fold.js';
import { Icon } from '../../parts/icon.js';
import { Loaded } from '../../parts/loaded.js';
import { Pager } from '../../parts/pager.js';
import { HalfDone, NoSuchVersion, useVersionParameter, VersionPicker, type Versions } from './versions.js';

type Shown = ResourceDiff & Partial<Deposed>;

function noteOf({ action, tainted, was_tainted: was, deposed }: Shown): string | false {
  if (deposed) return `deposed object ${deposed}`;
  return tainted ? 'tainted' : was && action === 'changed' && 'no longer tainted';
}

function Differences({ diff, paging }: { diff: Diff; paging: Paging }): JSX.Element {
  const { counts, total, resources, outputs, deposed } = diff;
  const shown: Shown[] = [...(paging.offset === 0 ? deposed : []), ...resources];
  return (
    <>
      <Card
        title="Resources"
        note="Secrets are not compared"
        action={<Tallies words of={talliesOf(counts, deposed)} none="" />}
      >
        {total + deposed.length === 0 && (
          <Empty icon="lock" title="No resource differs in what can be shown">
            A password or a key may still have changed: secrets are removed before a version is stored.
          </Empty>
        )}
        {shown.map((resource) => (
          <ChangeFold
            key={`${resource.address} ${resource.deposed}`}
            title={<ResourceAddress {...resource} />}
            mark={MARKS[resource.action]}
            note={noteOf(resource)}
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

interface EndsProps {
  versions: Versions;
  from: Version | null | undefined;
  to: Version | undefined;
}

function Ends({ versions, from, to }: EndsProps): JSX.Element {
  const address = useAddress();
  const choose = (end: 'from' | 'to') => (id: number) => address.set({ from: from?.id, to: to?.id, [end]: id });
  return (
    <div class="row">
      <VersionPicker label="From" versions={versions} chosen={from} onChange={choose('from')} />
      <Icon name="arrow" />
      <VersionPicker label="To" versions={versions} chosen={to} onChange={choose('to')} />
      {from && to && (
        <a class="control" href={address.href({ from: to.id, to: from.id })}>
          <Icon name="swap" size={14} /> Swap
        </a>
      )}
    </div>
  );
}

export function DiffTab({ id, versions }: { id: string; versions: Versions }): JSX.Element {
  const paging = usePaging();
  const [from, to] = [useVersionParameter('from'), useVersionParameter('to')];
  const query = { from, to, span: 'apply', ...paging } as const;
  const data = useData((call) => client.diff(id, query, call), query);
  if (hasStatus(data.error, 404)) {
    const known = (wanted?: number): Version | undefined => versions.all.find((each) => each.id === wanted);
    return (
      <>
        <Ends versions={versions} from={known(from)} to={known(to ?? versions.latest?.id)} />
        <NoSuchVersion />
      </>
    );
  }
  return (
    <Loaded data={data}>
      {(diff) => (
        <>
          <Ends versions={versions} from={diff.from} to={diff.to} />
          <HalfDone versions={versions} shown={[diff.from, diff.to]} />
          <Differences key={`${diff.from?.id} ${diff.to.id}`} diff={diff} paging={paging} />
        </>
      )}
    </Loaded>
  );
}
