import type { JSX } from 'preact';
import { STATE_STATUSES, type StateQuery, type StateSummary } from '../../../../core/model/history.js';
import { pageUrl, useAddress, usePaging } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useLive } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty, NoMatch } from '../../parts/empty.js';
import { Loaded } from '../../parts/loaded.js';
import { among, Menu } from '../../parts/menu.js';
import { Page } from '../../parts/page.js';
import { Pager } from '../../parts/pager.js';
import { Table, type Column } from '../../parts/table.js';
import { ParameterTabs } from '../../parts/tabs.js';
import { SearchBox } from '../../parts/text-box.js';
import { Age } from '../../parts/time.js';
import { formatCount } from '../../text/format.js';
import { Sparkline } from './sparkline.js';
import { StateStatus, troubleText } from './state-status.js';

const COLUMNS: Column<StateSummary>[] = [
  {
    title: 'State',
    cell: (state) => (
      <>
        <a class="strong" href={pageUrl('/state', { id: state.id })}>
          {state.id}
        </a>
        {state.status !== 'loaded' && <div class="muted small">{troubleText(state)}</div>}
      </>
    ),
  },
  { title: 'Status', fit: 'tight', cell: (state) => <StateStatus state={state} /> },
  { title: 'Terraform', spare: true, fit: 'tight', cell: ({ version }) => version?.terraform_version },
  { title: 'Serial', spare: true, fit: 'number', cell: ({ serial }) => serial },
  { title: 'Resources', fit: 'number', cell: ({ version }) => version && formatCount(version.resource_count) },
  {
    title: 'Activity',
    spare: true,
    fit: 'tight',
    cell: ({ activity }) => activity.length > 0 && <Sparkline counts={activity.map((each) => each.resource_count)} />,
  },
  { title: 'Modified', fit: 'number', cell: ({ version }) => version && <Age of={version.modified_at} /> },
];

function NoStates(): JSX.Element {
  return (
    <Empty icon="state" title="No source holds a state">
      <code>kabang doctor</code> tells what each source can list and read.
    </Empty>
  );
}

export function StatesPage(): JSX.Element {
  const address = useAddress();
  const paging = usePaging();
  const { sources } = useLive().pulse;
  const [source, status] = [address.all('source'), address.all('status')];
  const [q, locked, order] = ['q', 'locked', 'order'].map(address.text);
  // Somebody who types a name wants to know what became of that state, even if it is gone.
  const statuses = status ?? (q ? STATE_STATUSES : undefined);
  const query = { q, source, status: statuses, locked: locked && locked === 'true', order, ...paging } as StateQuery;
  const data = useData((call) => client.states(query, call), query);
  return (
    <Page
      title="States"
      lead="Every state of every source, with its lock and its history."
      actions={
        <ParameterTabs compact label="Order" name="order" usual="By name" others={{ modified: 'Last modified' }} />
      }
    >
      <div class="toolbar">
        <SearchBox label="Search by path or lineage" />
        <Menu
          title="Source"
          chosen={source ?? []}
          load={among(sources.map(({ name }) => name))}
          onChange={(chosen) => address.set({ source: chosen })}
        />
        <Menu
          title="Status"
          chosen={status ?? []}
          load={among(STATE_STATUSES)}
          onChange={(chosen) => address.set({ status: chosen })}
        />
        <ParameterTabs compact label="Locks" name="locked" usual="All" others={{ true: 'Locked', false: 'Unlocked' }} />
      </div>
      <Card>
        <Loaded data={data}>
          {({ total, states }) => {
            if (total === 0)
              return q || status || sources.some((each) => each.states > 0) ? <NoMatch noun="state" /> : <NoStates />;
            return (
              <>
                <Table columns={COLUMNS} rows={states} keyOf={({ id }) => id} />
                <Pager total={total} noun="state" {...paging} />
              </>
            );
          }}
        </Loaded>
      </Card>
    </Page>
  );
}
