// Members as machines. Collapsing and contests come after the filter, so they are judged for each request.
import { hostKey } from '../core/model/declaration.js';
import { canonicalIp } from '../core/model/formats.js';
import { compareText } from '../core/model/values.js';
import { valueKey } from './agreement.js';
import type { Application, Catalog, Member } from './catalog.js';
import { distinct, groupBy, memoise } from './collections.js';
import { EVERYTHING, type Filter } from './filter.js';
import { compareMembers } from './order.js';

/** One machine, with every application that it runs. */
export interface Host {
  /** As its first member spells it. */
  readonly hostname: string;
  /** Undefined if no member has one, or if it is contested. */
  readonly ip: string | undefined;
  /** Declared with different IP addresses. */
  readonly contested: boolean;
  /** By application name, identical declarations collapsed. */
  readonly members: readonly [Member, ...Member[]];
}

export function ipOf({ ip }: Member): string | undefined {
  return ip && canonicalIp(ip);
}

const fieldsKey = memoise((fields: Member['fields']) => valueKey(fields));

function saying({ status, join, fields }: Member): string {
  return `${status} ${join.outcome} ${fieldsKey(fields)}`;
}

/** Of the declarations of one host in one application, keeps those that say something of their own. */
function collapse(members: readonly Member[]): readonly Member[] {
  if (members.length === 1) return members;
  return [...groupBy(members, saying).values()]
    .flatMap((alike) => {
      const firsts = [...groupBy(alike, ipOf).values()].map(([first]) => first as Member);
      return firsts.length > 1 ? firsts.filter(({ ip }) => ip) : firsts;
    })
    .sort(compareMembers);
}

function isRepeat(member: Member, at: number, members: readonly Member[]): boolean {
  const before = members[at - 1];
  return (
    before?.declaration.applicationId === member.declaration.applicationId &&
    hostKey(before.hostname) === hostKey(member.hostname)
  );
}

function select(sorted: readonly Member[], filter: Filter): readonly Member[] {
  const members = filter === EVERYTHING ? sorted : sorted.filter(filter.matches);
  if (!members.some(isRepeat)) return members;
  const repeats = groupBy(members, ({ declaration, hostname }) => `${declaration.applicationId}/${hostKey(hostname)}`);
  return [...repeats.values()].flatMap(collapse);
}

/** An application's members that pass a filter, by hostname, identical declarations collapsed. */
export function selectMembers(application: Application, filter = EVERYTHING): readonly Member[] {
  return select(application.members, filter);
}

/** The host that members of one hostname make; undefined if none of them passes the filter. */
export function hostOf(namesakes: readonly Member[], filter = EVERYTHING): Host | undefined {
  const [first, ...others] = select(namesakes.length > 1 ? namesakes.toSorted(compareMembers) : namesakes, filter);
  if (!first) return undefined;
  const members: Host['members'] = [first, ...others];
  const contested = others.length > 0 && distinct(members.map(ipOf)).length > 1;
  return { hostname: first.hostname, ip: contested ? undefined : members.find(({ ip }) => ip)?.ip, contested, members };
}

export function findHost(catalog: Catalog, hostname: string, filter = EVERYTHING): Host | undefined {
  return hostOf(catalog.membersNamed(hostname), filter);
}

/** Every hostname in lower case, sorted. */
export const hostKeysOf = memoise((catalog: Catalog): readonly string[] => {
  const keys = catalog.applications.flatMap(({ members }) => members.map(({ hostname }) => hostKey(hostname)));
  return keys.sort(compareText).filter((key, at) => key !== keys[at - 1]);
});

/** Every host with a member that passes the filter, by hostname. */
export function* selectHosts(catalog: Catalog, filter = EVERYTHING): Generator<Host, void> {
  for (const key of hostKeysOf(catalog)) {
    const host = findHost(catalog, key, filter);
    if (host) yield host;
  }
}
