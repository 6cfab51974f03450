// `GET /api/dependencies`
import { z } from 'zod';
import { CALL_OUTCOMES, SIDES, VIAS } from '../core/model/dependencies.js';
import type { CallOutcome, Dependency, DependencyList, Party, Side, Via } from '../core/model/dependencies.js';
import { findingCode } from '../core/model/fleet.js';
import { callsOf, type Call, type Destination } from '../fleet/calls/calls.js';
import { warningsOf } from '../fleet/calls/findings.js';
import { passes, type Site } from '../fleet/calls/sites.js';
import type { Catalog } from '../fleet/catalog.js';
import { memoise } from '../fleet/collections.js';
import type { Filter } from '../fleet/filter.js';
import { choice, many, one } from '../fleet/query.js';

const MOST_CALLEES = 20;

export const DEPENDENCY_PARAMETERS = {
  side: one(choice(SIDES)).default('either').describe('Which end of a call must pass the filters.'),
  outcome: many(choice(CALL_OUTCOMES)).describe('Repeat for "any of".'),
};

const party = { id: z.string().describe('`project/service/application`'), environment: z.string().nullable() };

export const dependencyList = z.object({
  total: z.int().describe('How many match, on all pages.'),
  dependencies: z.array(
    z.object({
      caller: z.object(party),
      outbound: z.string().describe('As the caller declares it. One that lists several servers gives a call for each.'),
      host: z.string().describe('The name or the IP address in it.'),
      port: z.int().nullable().describe("As written, or else that of the URL's scheme."),
      protocol: z.enum(['tcp', 'udp']),
      outcome: z.enum(CALL_OUTCOMES),
      callees: z
        .array(z.object({ ...party, via: z.enum(VIAS) }))
        .describe(`At most ${MOST_CALLEES}, those that pass the filters first.`),
      total_callees: z.int(),
      warnings: z.array(findingCode),
    }),
  ),
}) satisfies z.ZodType<DependencyList>;

export interface CallQuery {
  readonly filter: Filter;
  readonly side: Side;
  readonly outcome?: readonly CallOutcome[];
}

export function selectCalls(catalog: Catalog, { filter, side, outcome }: CallQuery): Call[] {
  const isWanted = memoise((site: Site) => passes(site, filter));
  const leadsToWanted = memoise(({ callees }: Destination) => callees.some(isWanted));
  return callsOf(catalog).filter(
    ({ caller, destination }) =>
      (outcome?.includes(destination.outcome) ?? true) &&
      ((side !== 'callee' && isWanted(caller)) || (side !== 'caller' && leadsToWanted(destination))),
  );
}

export function partyOf({ id, environment }: Site): Party {
  return { id, environment: environment ?? null };
}

/** Describes the calls that a filter has selected. */
export function describer({ policy }: Catalog, filter: Filter): (call: Call) => Dependency {
  const calleesOf = memoise(({ callees, servers }: Destination) => {
    const vias = new Map(servers.toReversed().map(({ site, via }) => [site, via]));
    const shown = [...new Set([...callees.filter((site) => passes(site, filter)), ...callees])].slice(0, MOST_CALLEES);
    return shown.map((site) => ({ ...partyOf(site), via: vias.get(site) as Via }));
  });
  return (call) => {
    const { caller, outbound, address, destination } = call;
    return {
      caller: partyOf(caller),
      outbound,
      host: address.host,
      port: address.port ?? null,
      protocol: address.protocol,
      outcome: destination.outcome,
      callees: calleesOf(destination),
      total_callees: destination.callees.length,
      warnings: warningsOf(policy, call).map(({ code }) => code),
    };
  };
}

interface ListQuery extends CallQuery {
  readonly search: string;
  readonly offset: number;
  readonly limit: number;
}

export function listDependencies(catalog: Catalog, { search, offset, limit, ...query }: ListQuery): DependencyList {
  const text = search.toLowerCase();
  const calls = selectCalls(catalog, query).filter(({ outbound }) => outbound.toLowerCase().includes(text));
  return {
    total: calls.length,
    dependencies: calls.slice(offset, offset + limit).map(describer(catalog, query.filter)),
  };
}
