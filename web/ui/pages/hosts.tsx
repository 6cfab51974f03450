import type { JSX } from 'preact';
import { useAddress, usePaging } from '../data/address.js';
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
import { SearchBox } from '../parts/text-box.js';
import { EmptyFleet } from './first-host.js';
import { HostTable } from './host-table.js';

export function HostsPage(): JSX.Element {
  const address = useAddress();
  const paging = usePaging();
  const filters = filtersIn(address.params);
  const query = { ...filters, q: address.text('q')?.trim(), at: useAsOf(), ...paging };
  const data = useData((call) => client.hosts(query, call), query);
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
                <HostTable hosts={hosts} filters={filters} />
                <Pager total={total} noun="host" {...paging} />
              </>
            );
          }}
        </Loaded>
      </Card>
    </Page>
  );
}
