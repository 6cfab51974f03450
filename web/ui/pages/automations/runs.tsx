// Lists of runs.
import type { JSX } from 'preact';
import type { RunSummary } from '../../../../core/model/automation.js';
import { pageUrl, useAddress } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useLive } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { HostLink } from '../../parts/links.js';
import { Loaded } from '../../parts/loaded.js';
import { among, Menu } from '../../parts/menu.js';
import { Page } from '../../parts/page.js';
import { CursorPager } from '../../parts/pager.js';
import { Table, type Column } from '../../parts/table.js';
import { SearchBox } from '../../parts/text-box.js';
import { formatLength, formatTime } from '../../text/format.js';
import { AutomationLink, GRAVEST_FIRST, resultImpliedBy, RunLink, Status } from './status.js';

const MOST_HOSTS = 3;
const MOST_RECENT = 10;

export function lengthOf({ started_at: start, ended_at: end }: RunSummary): string | undefined {
  return end === null ? undefined : formatLength(Date.parse(end) - Date.parse(start));
}

/** Those that went worst come first, and each has its result unless the run's status says that of all. */
export function RunHosts({ run: { hosts, status: whole } }: { run: RunSummary }): JSX.Element {
  const sorted = GRAVEST_FIRST.flatMap((status) => hosts.filter((host) => host.status === status));
  const isMixed = hosts.some(({ status }) => status !== resultImpliedBy(whole));
  return (
    <span class="row">
      {sorted.slice(0, MOST_HOSTS).map(({ hostname, status }) => (
        <span key={hostname}>
          <HostLink name={hostname} /> {isMixed && <span class="muted">({status})</span>}
        </span>
      ))}
      {hosts.length > MOST_HOSTS && <span class="muted">and {hosts.length - MOST_HOSTS} more</span>}
    </span>
  );
}

const COLUMNS: Column<RunSummary>[] = [
  { title: 'Run', fit: 'tight', cell: ({ id }) => <RunLink id={id} /> },
  { title: 'Automation', cell: ({ automation }) => <AutomationLink name={automation} /> },
  { title: 'Status', fit: 'tight', cell: ({ status }) => <Status of={status} /> },
  { title: 'Hosts', cell: (run) => <RunHosts run={run} /> },
  { title: 'Started', fit: 'tight', cell: ({ started_at: at }) => <time dateTime={at}>{formatTime(at)}</time> },
  { title: 'Took', fit: 'number', spare: true, cell: lengthOf },
];

function RunTable({ runs, narrowed }: { runs: readonly RunSummary[]; narrowed?: boolean }): JSX.Element {
  if (runs.length > 0) return <Table columns={COLUMNS} rows={runs} keyOf={({ id }) => id} />;
  return narrowed ? (
    <Empty icon="search" title="No run matches">
      Give a host's whole name, or try fewer filters.
    </Empty>
  ) : (
    <Empty icon="run" title="No run is recorded">
      An <a href={pageUrl('/automations')}>automation</a> begins one when a host is new or has changed.
    </Empty>
  );
}

export function RecentRunsCard({ automation }: { automation?: string }): JSX.Element {
  const data = useData((call) => client.runs({ automation, limit: MOST_RECENT }, call), automation);
  const all = (
    <a class="link" href={pageUrl('/runs', { automation })}>
      All runs
    </a>
  );
  return (
    <Card title="Runs" note={data.value?.next && `the newest ${MOST_RECENT}`} action={all}>
      <Loaded data={data}>{({ runs }) => <RunTable runs={runs} />}</Loaded>
    </Card>
  );
}

export function RunsPage(): JSX.Element {
  const address = useAddress();
  const { automations } = useLive().pulse;
  const automation = address.text('automation');
  const query = { automation, host: address.text('host')?.trim() || undefined, before: address.number('before') };
  const data = useData((call) => client.runs(query, call), query);
  return (
    <Page title="Runs" trail={[['Automations', pageUrl('/automations')]]}>
      <div class="toolbar">
        <SearchBox name="host" label="Whole hostname" />
        <Menu
          single
          title="Automation"
          chosen={automation ? [automation] : []}
          load={among(automations)}
          onChange={(chosen) => address.set({ automation: chosen })}
        />
      </div>
      <Card>
        <Loaded data={data}>
          {({ runs, next }) => (
            <>
              {(runs.length > 0 || !query.before) && (
                <RunTable runs={runs} narrowed={Object.values(query).some(Boolean)} />
              )}
              {(runs.length > 0 || query.before) && (
                <CursorPager count={runs.length} noun="run" next={next ?? undefined} />
              )}
            </>
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
