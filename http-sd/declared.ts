// The targets that should be scraped, host by host, and whether each is expected to answer.
import type { Catalog, Member } from '../fleet/catalog.js';
import type { Filter } from '../fleet/filter.js';
import { hostOf, type Host } from '../fleet/hosts.js';
import { isPause, type Steps } from '../fleet/steps.js';
import { hostKey, type HostStatus } from '../core/model/declaration.js';

/** Visits each host that passes the filter once, by application. Nothing is sorted, so no step is long. */
export function* visitingHosts(catalog: Catalog, filter: Filter, visit: (host: Host) => void): Steps<void> {
  const visited = new Set<string>();
  let count = 0;
  for (const { members, namesakes } of catalog.applications) {
    for (const member of members) {
      if (isPause(count++)) yield;
      const key = hostKey(member.hostname);
      if (visited.has(key) || !filter.matches(member)) continue;
      const several = namesakes.get(key);
      if (several) visited.add(key);
      visit(hostOf(several ?? [member], filter) as Host);
    }
  }
}

/**
 * The status of what some members of a host run. Maintenance takes the whole machine away, unless its name stands for
 * several. One application that is still being set up excuses no other.
 */
export function statusAmong({ status, contested }: Host, members: readonly Member[]): HostStatus {
  if (status === 'maintenance' && !contested) return status;
  return members.find((each) => each.status === 'active')?.status ?? (members[0] as Member).status;
}
