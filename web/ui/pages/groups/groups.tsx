import type { JSX } from 'preact';
import type { ListedGroup } from '../../../../core/model/pages.js';
import { pageUrl, useAddress, usePaging } from '../../data/address.js';
import { get } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { useData } from '../../data/use-data.js';
import { Chips } from '../../parts/badge.js';
import { Card } from '../../parts/card.js';
import { NoMatch } from '../../parts/empty.js';
import { GroupLinks } from '../../parts/links.js';
import { Loaded } from '../../parts/loaded.js';
import { Page } from '../../parts/page.js';
import { Pager } from '../../parts/pager.js';
import { Table, type Column } from '../../parts/table.js';
import { SearchBox } from '../../parts/text-box.js';
import { formatCount } from '../../text/format.js';
import { EmptyFleet } from '../first-host.js';

function Variables({ group: { vars, declarations } }: { group: ListedGroup }): JSX.Element | null {
  const names = [
    ...new Set([vars, ...declarations.map(({ fields }) => fields.vars ?? {})].flatMap((each) => Object.keys(each))),
  ];
  return names.length > 0 ? <Chips items={names} /> : null;
}

const COLUMNS: Column<ListedGroup>[] = [
  {
    title: 'Group',
    cell: ({ name }) => (
      <a class="strong" href={pageUrl('/group', { id: name })}>
        {name}
      </a>
    ),
  },
  { title: 'Hosts', fit: 'number', cell: ({ total }) => formatCount(total) },
  { title: 'Children', cell: ({ children }) => children.length > 0 && <GroupLinks names={children} /> },
  { title: 'Variables', cell: (group) => <Variables group={group} /> },
];

export function originOf({ written }: ListedGroup): string {
  return written ? 'Named in Terraform' : 'Made by Kabang from the fields of its hosts';
}

export function GroupsPage(): JSX.Element {
  const paging = usePaging();
  const query = { q: useAddress().text('q')?.trim(), at: useAsOf(), ...paging };
  const data = useData((call) => get('/api/ui/groups', query, call), query);
  const nothing = query.q || data.busy ? <NoMatch noun="group" /> : <EmptyFleet noun="host" />;
  return (
    <Page title="Groups" lead="What a play can name, in an inventory with no filter.">
      <div class="toolbar">
        <SearchBox label="Search groups" />
      </div>
      <Card>
        <Loaded data={data}>
          {({ total, groups }) =>
            total === 0 ? (
              nothing
            ) : (
              <>
                <Table
                  columns={COLUMNS}
                  rows={groups}
                  keyOf={({ name }) => name}
                  sections={{ name: originOf, heading: originOf }}
                />
                <Pager total={total} noun="group" {...paging} />
              </>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
