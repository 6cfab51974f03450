// One automation, and its hosts by status.
import type { JSX } from 'preact';
import type { AutomationStatus, AutomationSummary, HostAutomation } from '../../../../core/model/automation.js';
import { pageUrl, useAddress, usePaging } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { HostLink } from '../../parts/links.js';
import { Loaded } from '../../parts/loaded.js';
import { Page } from '../../parts/page.js';
import { Pager } from '../../parts/pager.js';
import { Table, type Column } from '../../parts/table.js';
import { Tabs } from '../../parts/tabs.js';
import { RecentRunsCard } from './runs.js';
import { STANDING_COLUMNS } from './standings.js';
import { GRAVEST_FIRST, STATUSES } from './status.js';
import { LiveRun, Paused, PausedBadge, Settings, useAutomations } from './summary.js';

const COLUMNS: Column<HostAutomation>[] = [
  { title: 'Host', cell: ({ hostname }) => <HostLink name={hostname} /> },
  ...STANDING_COLUMNS,
];

function Hosts({ automation: { name, counts } }: { automation: AutomationSummary }): JSX.Element {
  const address = useAddress();
  const paging = usePaging(20);
  const status = address.text('status') as AutomationStatus | undefined;
  const query = { status, ...paging };
  const data = useData((call) => client.automationHosts(name, query, call), query);
  const all = Object.values(counts).reduce((sum, count) => sum + count);
  const tabs = [undefined, ...GRAVEST_FIRST].map((each) => ({
    text: each ?? 'all',
    href: address.href({ status: each }),
    current: each === status,
    count: each ? counts[each] : all,
  }));
  return (
    <>
      <Tabs label="Hosts by status" tabs={tabs} />
      <Card title={status ? `Hosts: ${status}` : 'Hosts'} note={status && STATUSES[status]?.means}>
        <Loaded data={data}>
          {({ total, hosts }) =>
            total === 0 ? (
              <Empty icon="host" title={status ? 'No host has this status' : 'It covers no host'} />
            ) : (
              <>
                <Table columns={COLUMNS} rows={hosts} keyOf={({ hostname }) => hostname} />
                <Pager total={total} noun="host" {...paging} />
              </>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}

export function AutomationPage(): JSX.Element {
  const name = useAddress().text('id') ?? '';
  const data = useAutomations();
  const automation = data.value?.automations.find((each) => each.name === name);
  return (
    <Page title={name} trail={[['Automations', pageUrl('/automations')]]} badges={<PausedBadge of={automation} />}>
      <Loaded data={data}>
        {() => (
          <>
            <Card>
              {automation ? (
                <>
                  <Paused automation={automation} />
                  <Settings automation={automation} whole />
                  <LiveRun automation={name} />
                </>
              ) : (
                <Empty icon="search" title="No automation of this name is configured" />
              )}
            </Card>
            {automation && <Hosts automation={automation} />}
            <RecentRunsCard automation={name} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
