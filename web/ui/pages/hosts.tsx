import type { JSX } from 'preact';
import type { HostSummary } from '../../../core/model/fleet-answers.js';
import { pageUrl, useAddress, usePaging } from '../data/address.js';
import { client } from '../data/api.js';
import { useAsOf } from '../data/as-of.js';
import { filtersIn, isNarrowed } from '../data/filters.js';
import { useData } from '../data/use-data.js';
import { Card } from '../parts/card.js';
import { NoMatch } from '../parts/empty.js';
import { FleetFilters } from '../parts/fleet-filters.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { Pager } from '../parts/pager.js';
import { Table, type Column } from '../parts/table.js';
import { SearchBox } from '../parts/text-box.js';
import { useStatusColumn } from './automations/standings.js';
import { FirstHost } from './first-host.js';
import { HOST_COLUMNS, valuesOf } from './host-status.js';

const MOST_APPLICATIONS = 3;

function Applications({ host }: { host: HostSummary }): JSX.Element {
  const byId = [...new Map(host.applications.map((each) => [each.id, each])).values()];
  return (
    <>
      {byId.slice(0, MOST_APPLICATIONS).map(({ id }) => {
        const cut = id.lastIndexOf('/') + 1;
        return (
          <div key={id}>
            <a href={pageUrl('/application', { id, host: host.hostname })}>
              <span class="muted">{id.slice(0, cut)}</span>
              {id.slice(cut)}
            </a>
          </div>
        );
      })}
      {byId.length > MOST_APPLICATIONS && <span class="muted">and {byId.length - MOST_APPLICATIONS} more</span>}
    </>
  );
}

const COLUMNS: Column<HostSummary>[] = [
  { title: 'Environment', cell: (host) => valuesOf(host, 'environment') || null },
  { title: 'Zone', spare: true, cell: (host) => valuesOf(host, 'zone') || null },
  { title: 'Applications', cell: (host) => <Applications host={host} /> },
];

export function HostsPage(): JSX.Element {
  const address = useAddress();
  const paging = usePaging();
  const query = { ...filtersIn(address.params), q: address.text('q')?.trim(), at: useAsOf(), ...paging };
  const data = useData((call) => client.hosts(query, call), query);
  const columns = [...HOST_COLUMNS, ...useStatusColumn(data.value?.hosts), ...COLUMNS];
  return (
    <Page title="Hosts" lead="Each machine once, with the applications that it runs.">
      <div class="toolbar">
        <SearchBox label="Search by name or IP address" />
        <FleetFilters usual={['project', 'application', 'environment', 'zone', 'status']} />
      </div>
      <Card>
        <Loaded data={data}>
          {({ total, hosts }) => {
            if (total === 0) return isNarrowed(address.params) || data.busy ? <NoMatch noun="host" /> : <FirstHost />;
            return (
              <>
                <Table columns={columns} rows={hosts} keyOf={({ hostname }) => hostname} />
                <Pager total={total} noun="host" {...paging} />
              </>
            );
          }}
        </Loaded>
      </Card>
    </Page>
  );
}
