// `kabang hosts`
import type { Client } from '../core/client/client.js';
import type { FleetQuery } from '../core/client/queries.js';
import type { HostSummary } from '../core/model/fleet-answers.js';
import { localTimeText } from '../core/model/typed-time.js';
import { MAX_LIMIT } from '../core/server/parameters.js';
import { counted } from '../fleet/phrases.js';
import { buildCatalog } from '../fleet/snapshot.js';
import { blindSpots } from './absence.js';
import { serverWithPast, type OpenFleet } from './access.js';
import { readFilters } from './flags.js';
import { listHosts } from './lists.js';
import type { Listing } from './reports/listing.js';

export interface HostsFlags {
  filter?: string[];
  at?: Date;
}

const COLUMNS = ['host', 'ip', 'status', 'environment', 'zone', 'application', 'state', 'notes'];

/** One for each application that the host runs. */
function rowsOf({ hostname, disabled, applications }: HostSummary): Listing['rows'] {
  return applications.map(({ ip, status, environment, zone, id, state, held, adopted, join }) => {
    const notes = [
      disabled && `disabled:${disabled}`,
      held && 'held',
      adopted ? 'adopted' : join !== 'joined' && `application-${join}`,
    ];
    return [hostname, ip, status, environment, zone, id, state, notes.filter(Boolean).join(',')];
  });
}

function listing(found: readonly HostSummary[], doubts: readonly string[], at?: Date): Listing {
  const when = at ? ` as of ${localTimeText(at.getTime())}` : '';
  return {
    data: { at, total: found.length, hosts: found },
    columns: COLUMNS,
    rows: found.flatMap(rowsOf),
    notes: [`${counted(found.length, 'host')}${when}.`, ...doubts],
  };
}

/** The past does not change, so its pages fit together. */
export async function pastHosts(client: Client, query: FleetQuery & { at: Date }): Promise<HostSummary[]> {
  const found: HostSummary[] = [];
  for (;;) {
    const page = await client.hosts({ ...query, offset: found.length, limit: MAX_LIMIT });
    found.push(...page.hosts);
    if (page.hosts.length < MAX_LIMIT) return found;
  }
}

export async function hosts({ at, ...flags }: HostsFlags, open: OpenFleet): Promise<Listing> {
  const { filter, query } = readFilters(flags.filter);
  const access = await open();
  if (at) {
    const client = serverWithPast(access);
    const found = await pastHosts(client, { ...query, at });
    const { findings } = await client.findings({ at, code: ['source-unreachable', 'state-unreadable'] });
    return listing(
      found,
      findings.map(({ message }) => message),
      at,
    );
  }
  // In one answer: between two pages of the present, a host could be skipped or come twice.
  const catalog = buildCatalog(await access.feed.next(undefined));
  return listing(listHosts(catalog, { filter, search: '', offset: 0, limit: Infinity }).hosts, blindSpots(catalog));
}
