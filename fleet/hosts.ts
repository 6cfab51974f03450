// Members as machines. Collapsing and contests come after the filter, so they are judged for each request.
import { hostKey, type HostStatus } from '../core/model/declaration.js';
import type { DisabledReason } from '../core/model/disabled.js';
import { canonicalIp } from '../core/model/formats.js';
import { compareText } from '../core/model/values.js';
import { fieldsKey, valueKey } from './agreement.js';
import type { Application, Catalog, Member } from './catalog.js';
import { distinct, groupBy } from './collections.js';
import { EVERYTHING, type Filter } from './filter.js';
import { ansibleHostOf, machineIp } from './host-vars.js';
import { compareMembers } from './order.js';
import { flatMapping, sorting, stepwise, type Steps } from './steps.js';

/** One machine, with every application that it runs. */
export interface Host {
  /** As its first member spells it. */
  readonly hostname: string;
  /** Undefined if no member has one, or if it is not `reachable`. */
  readonly ip: string | undefined;
  /** Its name stands for several machines. */
  readonly contested: boolean;
  /** False if its name or its address may lead to another machine. */
  readonly reachable: boolean;
  /** `maintenance` if any application of the machine is, even one that the filter leaves out; else its first member's. */
  readonly status: HostStatus;
  /** Why nothing may run on it; undefined if it is enabled. */
  readonly disabled: DisabledReason | undefined;
  /** By application name, identical declarations collapsed. */
  readonly members: readonly [Member, ...Member[]];
}

export function ipOf({ ip }: Member): string | undefined {
  return ip && canonicalIp(ip);
}

/** Its IP address, even if only its `ansible_host` gives one. */
export function claimedIp(member: Member): string | undefined {
  return ipOf(member) ?? machineIp(ansibleHostOf(member));
}

/** Whether Ansible is to reach it by something else than its IP address. */
function hasDetour(member: Member): boolean {
  const route = ansibleHostOf(member);
  return route !== undefined && canonicalIp(route) !== claimedIp(member);
}

function saying({ status, join, fields, declaration }: Member): string {
  const { vars = null, groups = null } = declaration.fields;
  return `${status} ${join.outcome} ${fieldsKey(fields)} ${valueKey({ vars, groups })}`;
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

function collapsed(members: readonly Member[]): readonly Member[] {
  if (!members.some(isRepeat)) return members;
  const repeats = groupBy(members, ({ declaration, hostname }) => `${declaration.applicationId}/${hostKey(hostname)}`);
  return [...repeats.values()].flatMap(collapse);
}

function passing(members: readonly Member[], filter: Filter): readonly Member[] {
  return filter === EVERYTHING ? members : members.filter(filter.matches);
}

/** An application's members that pass a filter, by hostname, identical declarations collapsed. */
export function selectMembers(application: Application, filter = EVERYTHING): readonly Member[] {
  return collapsed(passing(application.members, filter));
}

/** Why members of one hostname cannot be taken for one machine; undefined if they can. */
export function contestOf(
  members: readonly Member[],
): 'addresses' | 'routes' | 'environments' | 'machines' | undefined {
  if (members.length < 2) return undefined;
  if (distinct(members.map(claimedIp)).length > 1) return 'addresses';
  if (distinct(members.map(ansibleHostOf)).length > 1) return 'routes';
  // Environments share a machine only if each of them gives its address: none borrows another's.
  const environments = [...groupBy(members, ({ fields }) => fields.environment)].filter(([name]) => name !== undefined);
  const eachGives = (addressOf: typeof ipOf): boolean => environments.every(([, own]) => own.some(addressOf));
  if (environments.length > 1 && !eachGives(claimedIp) && !eachGives(ansibleHostOf)) return 'environments';
  // Two networks may use one IP address, so the way to it that one environment gives is not another's.
  if (environments.length > 1 && !eachGives(ansibleHostOf) && members.some(hasDetour)) return 'routes';
  // A machine is adopted only if no host declares it, so a namesake is another machine, unless a state was copied.
  if (!members.some(({ declaration }) => declaration.adopted)) return undefined;
  const ids = members.map(({ declaration }) => declaration.fields.instance_id ?? declaration);
  return distinct(ids).length > 1 ? 'machines' : undefined;
}

const isInMaintenance = ({ status, verdict }: Member): boolean => status === 'maintenance' || verdict === 'maintenance';

/**
 * Tells whether some namesakes put a member's machine in maintenance. One with another environment or another address
 * is another machine; one that leaves either out may be the same.
 */
export function maintenanceAmong(namesakes: readonly Member[]): (member: Member) => boolean {
  const away = namesakes.filter(({ status }) => status === 'maintenance');
  const ipsOf = (members: readonly Member[]): Set<string | undefined> => new Set(members.map(ipOf));
  const anywhere = ipsOf(away);
  const ipsIn = new Map(
    [...groupBy(away, ({ fields }) => fields.environment)].map(([name, own]) => [name, ipsOf(own)]),
  );
  return (member) => {
    const [ip, { environment }] = [ipOf(member), member.fields];
    const nearby = environment === undefined ? [anywhere] : [ipsIn.get(environment), ipsIn.get(undefined)];
    return nearby.some((ips) => ips && (ip === undefined ? ips.size > 0 : ips.has(ip) || ips.has(undefined)));
  };
}

function addressDoubt(members: readonly Member[]): DisabledReason | undefined {
  return members.find(({ verdict }) => verdict && verdict !== 'maintenance')?.verdict;
}

/** The host that members of one hostname make; undefined if none of them passes the filter. */
export function hostOf(namesakes: readonly Member[], filter = EVERYTHING): Host | undefined {
  const passed = passing(namesakes.length > 1 ? namesakes.toSorted(compareMembers) : namesakes, filter);
  const members = collapsed(passed) as Host['members'];
  if (members.length === 0) return undefined;
  const contested = contestOf(passed) !== undefined;
  const doubt = contested ? 'contested' : addressDoubt(passed);
  // Where it is in doubt which machine this is, what is left out says nothing of it.
  const inMaintenance = doubt
    ? passed.some(({ status }) => status === 'maintenance')
    : passed.some(isInMaintenance) || (passed.length < namesakes.length && passed.some(maintenanceAmong(namesakes)));
  return {
    hostname: members[0].hostname,
    ip: doubt ? undefined : members.find(({ ip }) => ip)?.ip,
    contested,
    reachable: !doubt,
    status: inMaintenance ? 'maintenance' : members[0].status,
    disabled: doubt ?? (inMaintenance ? 'maintenance' : undefined),
    members,
  };
}

export function findHost(catalog: Catalog, hostname: string, filter = EVERYTHING): Host | undefined {
  return hostOf(catalog.membersNamed(hostname), filter);
}

/** Every hostname in lower case, sorted. */
export const hostKeysOf = stepwise(function* ({ applications }: Catalog): Steps<readonly string[]> {
  const all = yield* flatMapping(applications, ({ members }) => members.map(({ hostname }) => hostKey(hostname)));
  const keys = yield* sorting(all, compareText);
  return keys.filter((key, at) => key !== keys[at - 1]);
});

/** Every host with a member that passes the filter, by hostname. */
export function* selectHosts(catalog: Catalog, filter = EVERYTHING): Generator<Host, void> {
  for (const key of hostKeysOf(catalog)) {
    const host = findHost(catalog, key, filter);
    if (host) yield host;
  }
}
