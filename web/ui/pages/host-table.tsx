// A page of hosts, each with whether it is declared, configured and up, and what it runs.
import type { JSX } from 'preact';
import type { HostSummary } from '../../../core/model/fleet-answers.js';
import type { Filters } from '../data/filters.js';
import { joinedUrl } from '../parts/links.js';
import { Table, type Column } from '../parts/table.js';
import { wrappable } from '../parts/wrappable.js';
import { useStatusColumn } from './automations/standings.js';
import { useHealthColumn } from './health/health.js';
import { HOST_COLUMNS, traitsOf } from './host-status.js';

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
              <span class="muted">{wrappable(member.id.slice(0, cut))}</span>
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
function places(host: HostSummary): JSX.Element[] | null {
  const lines = traitsOf(host, ['environment', 'zone']);
  return lines.some(Boolean) ? lines.map((text, at) => <div key={at}>{text || '–'}</div>) : null;
}

const COLUMNS: Column<HostSummary>[] = [
  { title: 'Where', fit: 'tight', cell: places },
  { title: 'Applications', cell: (host) => <Applications host={host} /> },
];

/** `filters` are those that chose the hosts: with them, a name that is a machine in two environments means one. */
export function HostTable({ hosts, filters }: { hosts: readonly HostSummary[]; filters?: Filters }): JSX.Element {
  const columns = [...HOST_COLUMNS, ...useStatusColumn(hosts), ...useHealthColumn(hosts, filters), ...COLUMNS];
  return <Table columns={columns} rows={hosts} keyOf={({ hostname }) => hostname} />;
}
