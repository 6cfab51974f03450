// The fleet, declared against actual.
import { confine } from '../../fleet/confine.js';
import type { Filter } from '../../fleet/filter.js';
import type { Host } from '../../fleet/hosts.js';
import type { Steps } from '../../fleet/steps.js';
import type { Coverage, TargetHealth } from '../../core/model/coverage.js';
import { statusAmong, visitingHosts } from '../../http-sd/declared.js';
import { matchHost, WORST_FIRST, type Comparison } from './match.js';

export function healthOf(host: Host, comparison: Comparison): TargetHealth[] {
  return matchHost(host, comparison).map(({ member, scrapings: [worst] }) => ({
    hostname: host.hostname,
    application: member.declaration.applicationId,
    environment: member.fields.environment ?? null,
    host_status: statusAmong(host, [member]),
    ...worst,
  }));
}

/** `limit` is how many of the targets that are not up to list. */
export function* covering(comparison: Comparison, filter: Filter, limit = Infinity): Steps<Coverage> {
  const counts = { declared: 0, up: 0, down: 0, absent: 0, unknown: 0, excused: 0 };
  // A list for each status, and the same again for the excused, so that nothing has to be sorted in one long step.
  const lists = [...WORST_FIRST, ...WORST_FIRST].map((): TargetHealth[] => []);
  yield* visitingHosts(confine(comparison.catalog, comparison.only), filter, (host) => {
    for (const health of healthOf(host, comparison)) {
      const { status } = health;
      counts.declared += 1;
      counts[status === 'dropped' ? 'absent' : status] += 1;
      if (status === 'up') continue;
      const isExcused = health.host_status !== 'active';
      if (isExcused) counts.excused += 1;
      const list = lists[WORST_FIRST.indexOf(status) + (isExcused ? WORST_FIRST.length : 0)] as TargetHealth[];
      if (list.length < limit) list.push(health);
    }
  });
  return { counts, targets: lists.flat().slice(0, limit) };
}
