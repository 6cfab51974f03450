// Whether the hosts that a pipeline waits for are published, and what stands in the way if not.
import type { Catalog } from '../fleet/catalog.js';
import { distinct } from '../fleet/collections.js';
import type { Filter } from '../fleet/filter.js';
import { findHost, ipOf } from '../fleet/hosts.js';
import { someOf } from '../fleet/phrases.js';
import { DISABLED_TEXTS } from '../core/model/disabled.js';
import { canonicalIp } from '../core/model/formats.js';
import type { Lock, Status } from '../core/model/status.js';
import { atOnce } from '../fleet/steps.js';
import { nearHosts, findingTraces } from './absence.js';
import { findingsAt } from './findings.js';

export interface Wanted {
  readonly hostname: string;
  readonly ip: string | undefined;
}

export interface Awaited {
  readonly hostname: string;
  readonly ip: string | null;
  readonly published: boolean;
  /** Why it is not; empty if it is. */
  readonly reasons: readonly string[];
}

/** A held host is about to go and no play reaches one whose name or address is in doubt, so neither will do. */
export function isPublished(catalog: Catalog, { hostname, ip }: Wanted, filter: Filter): boolean {
  const host = findHost(catalog, hostname, filter);
  const live = catalog.membersNamed(hostname).filter((member) => !member.declaration.held && filter.matches(member));
  if (!host?.reachable || live.length === 0) return false;
  return ip === undefined || live.some((member) => ipOf(member) === canonicalIp(ip));
}

function obstacles(catalog: Catalog, { hostname, ip }: Wanted, filter: Filter): string[] {
  const host = findHost(catalog, hostname, filter);
  if (!host) {
    if (findHost(catalog, hostname)) return ['It is declared, but does not pass the filter.'];
    const traces = atOnce(findingTraces(catalog, hostname));
    const near = nearHosts(catalog, hostname);
    const offer = near.length > 0 ? ` Near names: ${near.join(', ')}.` : '';
    return traces.length > 0 ? traces : [`No state declares it.${offer}`];
  }
  const places = host.members.map(({ declaration }) => declaration);
  const states = someOf(distinct(places.map(({ state }) => state.id)));
  const errors = findingsAt(catalog, places).filter(({ severity, address }) => address && severity === 'error');
  const findings = distinct(errors.map(({ code, message }) => `${code}: ${message}`));
  if (host.contested) return findings;
  if (places.every(({ held }) => held))
    return [`It is gone from ${states}, and only held until that is certain.`, ...findings];
  if (host.disabled && !host.reachable) return [`It is disabled: ${DISABLED_TEXTS[host.disabled]}.`, ...findings];
  return [`${states} gives it ${host.ip ? `the IP address ${host.ip}, not ${ip}` : 'no IP address'}.`, ...findings];
}

export function describeWanted(catalog: Catalog | undefined, wanted: Wanted, filter: Filter): Awaited {
  const published = !!catalog && isPublished(catalog, wanted, filter);
  const reasons = published || !catalog ? [] : obstacles(catalog, wanted, filter);
  return { hostname: wanted.hostname, ip: wanted.ip ?? null, published, reasons };
}

function lockText(id: string, { who, operation, created }: Lock): string {
  const details = [who && ` by ${who}`, operation && ` for ${operation}`, created && ` since ${created}`];
  return `${id} is locked${details.filter(Boolean).join('')}.`;
}

export function locksIn({ sources }: Status): string[] {
  return sources.flatMap(({ states }) => states.flatMap(({ id, lock }) => (lock ? [lockText(id, lock)] : [])));
}

/** A source that hangs has no error to show, only a last success that recedes. */
export function staleSourcesIn({ sources }: Status, now: number): string[] {
  const isStale = (at: string, intervalSeconds: number): boolean =>
    now - Date.parse(at) > 3000 * intervalSeconds + 30_000;
  return sources
    .filter(
      ({ last_success: at, last_error: error, interval_seconds: interval }) => error || !at || isStale(at, interval),
    )
    .map(
      ({ name, last_success: at }) =>
        `The source ${name} ${at ? `was last listed at ${at}` : 'has never been listed'}.`,
    );
}
