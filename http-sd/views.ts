// The four views: what each lists for one host.
import type { Member } from '../fleet/catalog.js';
import { distinct, groupBy } from '../fleet/collections.js';
import { endpointsOf } from '../fleet/endpoints.js';
import { addressOf } from '../fleet/filter.js';
import { ipOf, type Host } from '../fleet/hosts.js';
import { nameDifferentEnvironments } from '../fleet/join.js';
import { canonicalIp, parsePortEntry } from '../core/model/formats.js';
import { endpointLabels, memberLabels, ownLabel, portLabels, toLabels, type Label, type Labels } from './labels.js';
import type { SdQuery, ViewName } from './query.js';

/** A target before its labels are made: a large fleet has far fewer sets of labels than targets. */
export interface Target {
  readonly target: string;
  /** Whose labels it gets. */
  readonly member: Member;
  /** The key of `metrics` that an endpoint stands for. */
  readonly key?: string;
}

/** The members of a host that are reached at one address. */
interface Reached {
  /** Without a port, and in brackets if it is IPv6. */
  readonly address: string;
  readonly members: readonly [Member, ...Member[]];
}

interface View {
  list(reached: Reached, query: SdQuery): Target[];
  /** Those beside `__meta_kabang_*`'s usual ones. */
  labels(target: Target, query: SdQuery): Label[];
}

/** As in the inventory: lists are unions, and the rest comes from the first application by name. */
function asOne([first, ...others]: Reached['members']): Member {
  if (others.length === 0) return first;
  const union = (name: 'accounts' | 'domains'): string[] =>
    distinct([first, ...others].flatMap(({ fields }) => fields[name] ?? []));
  return { ...first, fields: { ...first.fields, accounts: union('accounts'), domains: union('domains') } };
}

function tcpPorts({ address, members }: Reached): Target[] {
  const listed = new Map<number, Target>();
  for (const member of members) {
    for (const entry of member.fields.ports?.map(parsePortEntry) ?? []) {
      if (entry?.protocol !== 'tcp' || listed.has(entry.port)) continue;
      listed.set(entry.port, { target: `${address}:${entry.port}`, member });
    }
  }
  return [...listed.values()];
}

const VIEWS: Record<ViewName, View> = {
  default: {
    list: ({ address, members }) =>
      members.filter(({ join }) => join.outcome !== 'missing').map((member) => ({ target: address, member })),
    labels: ({ member }) => portLabels(member.fields),
  },
  endpoints: {
    list: ({ address, members }, query) =>
      endpointsOf(members, query.address, query.wantsMetric).map(({ member, key, port }) => ({
        target: `${address}:${port}`,
        member,
        key,
      })),
    labels: ({ member, key = '' }, { targetLabels }) => endpointLabels(member.fields, key, targetLabels),
  },
  hosts: {
    list: ({ address, members }, { port }) => [
      { target: port === undefined ? address : `${address}:${port}`, member: asOne(members) },
    ],
    labels: () => [],
  },
  probes: {
    list: tcpPorts,
    labels: () => [ownLabel('probe', 'port')],
  },
};

/**
 * One machine has one spelling and one IP address, whichever of its declarations gives them. But production never
 * borrows the address of a namesake in development.
 */
function unified({ hostname, status, contested, members }: Host, view: ViewName): readonly Member[] {
  const giver = distinct(members.map(ipOf)).length === 1 ? members.find(({ ip }) => ip) : undefined;
  return members.map((member) => {
    const shares = giver && (member.ip || !contested || !nameDifferentEnvironments(member.fields, giver.fields));
    // The targets of `hosts` stand for the machine, and the others for one application on it.
    const own = view === 'hosts' && !contested ? status : member.status;
    return { ...member, hostname, ip: shares ? giver.ip : member.ip, status: own };
  });
}

function bracketed(address: string): string {
  return address.includes(':') && canonicalIp(address) ? `[${address}]` : address;
}

/** The same for two spellings of one address. */
function reachOf(member: Member, { address }: SdQuery): string | undefined {
  const written = addressOf(member, address);
  return written && (canonicalIp(written) ?? written.toLowerCase());
}

/** What a view lists for the members of a host that have one address. */
export function listAt(members: Reached['members'], query: SdQuery): Target[] {
  const written = addressOf(members[0], query.address);
  const address = written && bracketed(written);
  return address && query.inShard(address) ? VIEWS[query.view].list({ address, members }, query) : [];
}

/**
 * Most hosts have one address. A contested one keeps the ports of each IP address that it is declared with, even where
 * one name reaches them all: otherwise a namesake in development would take an endpoint from production.
 */
export function listHost(host: Host, query: SdQuery): Target[] {
  const members = unified(host, query.view);
  const machines = host.contested && query.view !== 'hosts' ? [...groupBy(members, ipOf).values()] : [members];
  return machines
    .flatMap((machine) => [...groupBy(machine, (member) => reachOf(member, query)).values()])
    .flatMap((reached) => listAt(reached as [Member, ...Member[]], query));
}

export function labelsOf(target: Target, query: SdQuery): Labels {
  return toLabels([...VIEWS[query.view].labels(target, query), ...memberLabels(target.member, query.perHost)]);
}
