// Applications and hosts, a page at a time.
import type { Application, ApplicationDeclaration, Catalog, Member, Place } from '../fleet/catalog.js';
import { groupBy } from '../fleet/collections.js';
import { EVERYTHING, type Filter } from '../fleet/filter.js';
import { findHost, hostKeysOf, ipOf, type Host } from '../fleet/hosts.js';
import { atOnce, type Steps } from '../fleet/steps.js';
import { byCloseness, CLOSENESS, closeness, closestFirst } from '../core/model/closeness.js';
import { hostKey } from '../core/model/declaration.js';
import type { ApplicationList, ApplicationSummary, HostList, HostSummary } from '../core/model/fleet-answers.js';
import { canonicalIp } from '../core/model/formats.js';
import { withoutPort } from './flags.js';

export interface ListQuery {
  readonly filter: Filter;
  /** Text to look for, in any case; empty for everything. */
  readonly search: string;
  readonly offset: number;
  readonly limit: number;
}

export function describePlace({ state, address, held }: Place): Pick<ApplicationSummary, 'state' | 'address' | 'held'> {
  return { state: state.id, address, held };
}

export function describeMember({ declaration, ip, status, fields, join }: Member): HostSummary['applications'][number] {
  return {
    id: declaration.applicationId,
    ...describePlace(declaration),
    adopted: declaration.implied ?? declaration.adopted,
    ip: ip ?? null,
    status,
    environment: fields.environment ?? null,
    zone: fields.zone ?? null,
    join: join.outcome,
  };
}

export function describeHost({ hostname, ip, contested, disabled, members }: Host): HostSummary {
  return { hostname, ip: ip ?? null, contested, disabled: disabled ?? null, applications: members.map(describeMember) };
}

/** How close a member's name or address is to what was typed, which may be a target with its port. */
function closenessTo(search: string): (member: Member) => number | undefined {
  const typed = search.toLowerCase();
  const bare = withoutPort(typed);
  const ipv6 = bare.includes(':') ? canonicalIp(bare) : undefined;
  return (member) => {
    const [name, ip = ''] = [hostKey(member.hostname), member.ip?.toLowerCase()];
    if (name === bare || ip === bare || (ipv6 && ipOf(member) === ipv6)) return CLOSENESS.whole;
    return closeness(typed, name) ?? (ip.includes(typed) ? CLOSENESS.part : undefined);
  };
}

function* matchingKeys(catalog: Catalog, { filter, search }: ListQuery): Steps<readonly string[]> {
  const keys = yield* hostKeysOf.steps(catalog);
  if (filter === EVERYTHING && search === '') return keys;
  const rankOf = search === '' ? (): number => CLOSENESS.part : closenessTo(search);
  const ranks = new Map<string, number>();
  for (const { members } of catalog.applications) {
    for (const member of members) {
      const rank = rankOf(member);
      if (rank === undefined || !filter.matches(member)) continue;
      const key = hostKey(member.hostname);
      ranks.set(key, Math.min(rank, ranks.get(key) ?? rank));
    }
    yield;
  }
  return byCloseness(keys, (key) => ranks.get(key));
}

export function listHosts(catalog: Catalog, query: ListQuery): HostList {
  return atOnce(listingHosts(catalog, query));
}

export function* listingHosts(catalog: Catalog, query: ListQuery): Steps<HostList> {
  const keys = yield* matchingKeys(catalog, query);
  const page = keys.slice(query.offset, query.offset + query.limit);
  return {
    total: keys.length,
    hosts: page.flatMap((key) => findHost(catalog, key, query.filter) ?? []).map(describeHost),
  };
}

interface Row {
  readonly declaration: ApplicationDeclaration;
  /** Those that joined it, in the groups in which they did. */
  readonly members: (readonly Member[])[];
}

/** A filter may match a declaration itself or any host of it, since a host can have its own zone or environment. */
export function rowsOf({ declarations, members }: Application, filter: Filter): Row[] {
  const rows = new Map(
    declarations.map((declaration): [ApplicationDeclaration, Row] => [declaration, { declaration, members: [] }]),
  );
  for (const [join, joined] of groupBy(members.filter(filter.matches), (member) => member.join)) {
    for (const declaration of join.applications) rows.get(declaration)?.members.push(joined);
  }
  return [...rows.values()].filter(
    ({ declaration, members: joined }) =>
      joined.length > 0 || filter.matches({ fields: declaration.fields, declaration }),
  );
}

export function describeRow({ declaration, members }: Row): ApplicationSummary {
  const hosts = new Set(members.flat().map(({ hostname }) => hostKey(hostname))).size;
  return { id: declaration.id, ...describePlace(declaration), fields: declaration.fields, hosts };
}

export function listApplications(catalog: Catalog, { filter, search, offset, limit }: ListQuery): ApplicationList {
  const rows = closestFirst(catalog.applications, search, ({ id }) => id).flatMap((each) => rowsOf(each, filter));
  return { total: rows.length, applications: rows.slice(offset, offset + limit).map(describeRow) };
}
