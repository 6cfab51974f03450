import type { JSX } from 'preact';
import type { HostSummary } from '../../../core/model/fleet-answers.js';
import { useAddress, usePaging } from '../data/address.js';
import { client } from '../data/api.js';
import { useAsOf } from '../data/as-of.js';
import { filtersIn, isNarrowed } from '../data/filters.js';
import { useData } from '../data/use-data.js';
import { Card } from '../parts/card.js';
import { NoMatch } from '../parts/empty.js';
import { FleetFilters } from '../parts/fleet-filters.js';
import { joinedUrl } from '../parts/links.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { Pager } from '../parts/pager.js';
import { Table, type Column } from '../parts/table.js';
import { SearchBox } from '../parts/text-box.js';
import { useStatusColumn } from './automations/standings.js';
import { EmptyFleet } from './first-host.js';
import { HOST_COLUMNS, traitsOf, valuesOf } from './host-status.js';

const MOST_APPLICATIONS = 3;

function Applications({ host }: { host: HostSummary }): JSX.Element {
  const members = [...new Map(host.applications.map((each) => [`${each.id} ${each.environment}`, each]))];
  const spansEnvironments = new Set(host.applications.map(({ environment }) => environment)).size > 1;
  return (
    <>
      {members.slice(0, MOST_APPLICATIONS).map(([key, member]) => {
        const cut = member.id.lastIndexOf('/') + 1;
        return (
          <div key={key}>
            <a href={joinedUrl(host.hostname, member)}>
              <span class="muted">{member.id.slice(0, cut)}</span>
              {member.id.slice(cut)}
              {spansEnvironments && <span class="muted"> {member.environment}</span>}
            </a>
          </div>
        );
      })}
      {members.length > MOST_APPLICATIONS && <span class="muted">and {members.length - MOST_APPLICATIONS} more</span>}
    </>
  );
}

/** A line for each machine of the name, beside its address. */
function lines(host: HostSummary, field: 'environment' | 'zone'): JSX.Element[] | null {
  return valuesOf(host, field) ? traitsOf(host, [field]).map((text, at) => <div key={at}>{text || '–'}</div>) : null;
}

const COLUMNS: Column<HostSummary>[] = [
  { title: 'Environment', cell: (host) => lines(host, 'environment') },
  { title: 'Zone', spare: true, cell: (host) => lines(host, 'zone') },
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
            if (total === 0)
              return isNarrowed(address.params) || data.busy ? <NoMatch noun="host" /> : <EmptyFleet noun="host" />;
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
