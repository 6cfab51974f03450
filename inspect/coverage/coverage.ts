// The fleet, declared against actual.
import { confine } from '../../fleet/confine.js';
import type { Filter } from '../../fleet/filter.js';
import type { Host } from '../../fleet/hosts.js';
import type { Steps } from '../../fleet/steps.js';
import type { Coverage, TargetHealth } from '../../core/model/coverage.js';
import { statusAmong, visitingHosts } from '../../http-sd/declared.js';
import type { Target } from '../../http-sd/views.js';
import { matchHost, WORST_FIRST, type Comparison } from './match.js';

export function healthOf(host: Host, comparison: Comparison, isWanted?: (target: Target) => boolean): TargetHealth[] {
  const matches = matchHost(host, comparison).filter((match) => isWanted?.(match) ?? true);
  return matches.map(({ member, scrapings: [worst] }) => ({
    hostname: host.hostname,
    application: member.declaration.applicationId,
    environment: member.fields.environment ?? null,
    host_status: statusAmong(host, [member]),
    ...worst,
  }));
}

/** Counts what `visiting` tells it of. `limit` is how many of the targets that are not up to list. */
export function* counting(
  visiting: (tell: (health: TargetHealth) => void) => Steps<void>,
  limit: number,
): Steps<Coverage> {
  const counts = { declared: 0, up: 0, down: 0, absent: 0, unknown: 0, excused: 0 };
  // A list for each status, and the same again for the excused, so that nothing has to be sorted in one long step.
  const lists = [...WORST_FIRST, ...WORST_FIRST].map((): TargetHealth[] => []);
  yield* visiting((health) => {
    const { status } = health;
    counts.declared += 1;
    counts[status === 'dropped' ? 'absent' : status] += 1;
    if (status === 'up') return;
    const isExcused = health.host_status !== 'active';
    if (isExcused) counts.excused += 1;
    const list = lists[WORST_FIRST.indexOf(status) + (isExcused ? WORST_FIRST.length : 0)] as TargetHealth[];
    if (list.length < limit) list.push(health);
  });
  return { counts, targets: lists.flat().slice(0, limit) };
}

export function covering(comparison: Comparison, filter: Filter, limit = Infinity): Steps<Coverage> {
  const seen = confine(comparison.catalog, comparison.only);
  return counting((tell) => visitingHosts(seen, filter, (host) => healthOf(host, comparison).forEach(tell)), limit);
}
