import type { JSX } from 'preact';
import type { GroupDetail } from '../../../../core/model/pages.js';
import { pageUrl, useAddress, usePaging, type Paging } from '../../data/address.js';
import { get } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { Facts } from '../../parts/facts.js';
import { GroupLinks, Place } from '../../parts/links.js';
import { Loaded } from '../../parts/loaded.js';
import { Page } from '../../parts/page.js';
import { Pager } from '../../parts/pager.js';
import { VarList } from '../../parts/value.js';
import { previewNote } from '../../text/format.js';
import { Held } from '../host-status.js';
import { HostTable } from '../host-table.js';
import { originOf } from './groups.js';

function Declaration({ state, address, held, fields }: GroupDetail['declarations'][number]): JSX.Element {
  return (
    <Card title={[fields.project, fields.environment].filter(Boolean).join(' · ')} action={held && <Held />}>
      <Facts
        facts={[
          ['Declared by', <Place state={state} address={address} />],
          ['Variables', fields.vars && <VarList vars={fields.vars} />],
          ['First hosts', fields.order?.join(', ')],
        ]}
      />
    </Card>
  );
}

function Group({ group, paging }: { group: GroupDetail; paging: Paging }): JSX.Element {
  const { parents, children, declarations, declarations_total: declared, hosts, total, vars } = group;
  // Those of a declared group are under each declaration.
  const ownVars = declared === 0 && Object.keys(vars).length > 0;
  return (
    <>
      {(parents.length + children.length > 0 || ownVars) && (
        <Card>
          <Facts
            facts={[
              ['Child of', parents.length > 0 && <GroupLinks names={parents} />],
              ['Variables', ownVars && <VarList vars={vars} />],
              ['Children', children.length > 0 && <GroupLinks names={children} />],
            ]}
          />
        </Card>
      )}
      {declarations.map((each, at) => (
        <Declaration key={at} {...each} />
      ))}
      {declared > declarations.length && (
        <p class="muted small">These are {previewNote(declarations.length, declared)} declarations.</p>
      )}
      <Card title="Hosts" note={children.length > 0 && 'with those of its children'}>
        {total === 0 ? (
          <Empty icon="host" title="No host is in this group" />
        ) : (
          <>
            <HostTable hosts={hosts} />
            <Pager total={total} noun="host" {...paging} />
          </>
        )}
      </Card>
    </>
  );
}

export function GroupPage(): JSX.Element {
  const paging = usePaging();
  const query = { id: useAddress().text('id') ?? '', at: useAsOf(), ...paging };
  const data = useData((call) => get('/api/ui/group', query, call), query);
  return (
    <Page title={query.id} trail={[['Groups', pageUrl('/groups')]]} lead={data.value && originOf(data.value)}>
      <Loaded data={data}>{(group) => <Group group={group} paging={paging} />}</Loaded>
    </Page>
  );
}
