import { z } from 'zod';
import { anyOf, DEFAULT_LIMIT, MAX_LIMIT } from '../core/server/parameters.js';
import { callsOf } from '../fleet/calls/calls.js';
import type { Catalog } from '../fleet/catalog.js';
import { confine } from '../fleet/confine.js';
import { someOf } from '../fleet/phrases.js';
import { atIf, integer, one, withFilters } from '../fleet/query.js';
import { inTurns, type Steps } from '../fleet/steps.js';
import { confineSyncFindings } from '../fleet/visibility.js';
import type { Only } from '../core/model/access.js';
import type { HostAutomation } from '../core/model/automation.js';
import { ApiError } from '../core/model/errors.js';
import type { Finding, MoreFindings } from '../core/model/findings.js';
import { applicationList, findingCode, findingList, hostDetail, hostList, severity } from '../core/model/fleet.js';
import type { FindingList, HostDetail } from '../core/model/fleet-answers.js';
import type { App } from '../core/server/app.js';
import type { SendPast } from '../core/server/past.js';
import { explainingAbsence } from './absence.js';
import { DEPENDENCY_PARAMETERS, dependencyList, listDependencies } from './dependencies.js';
import { allFindings, withMore } from './findings.js';
import { withoutPort } from './flags.js';
import { listApplications, listingHosts, type ListQuery } from './lists.js';
import { hostsCalled, preparingTraces, traceHost } from './trace.js';

export interface InspectDeps {
  /** Throws a 503 until there is a fleet. */
  readonly catalog: () => Catalog;
  /** The sync's findings while there is no fleet yet: they are what says why. */
  readonly earlyFindings?: () => readonly Finding[];
  readonly moreFindings?: MoreFindings;
  readonly automationsOf?: (hostname: string, only: Only | undefined) => Promise<HostAutomation[] | undefined>;
  /** Without it, `at` is refused. */
  readonly past?: SendPast;
  /** A sentence on when a missing host went, or whose an address was. */
  readonly departure?: (nameOrIp: string, view: { only?: Only; at?: number }) => Promise<string | undefined>;
}

const config = { scope: 'discovery' } as const;
const tags = ['Fleet'];

const count = z
  .string()
  .regex(/^\d{1,9}$/, 'must be a whole number')
  .transform(Number)
  .optional();

export const findingsQuery = z.strictObject({
  severity: anyOf(severity),
  code: anyOf(findingCode).describe('The code of a finding. Repeat for "any of".'),
  state: anyOf(z.string().min(1)).describe("A state's id."),
  limit: count.describe('How many to give. By default, all.'),
  offset: count.describe('How many to skip.'),
});

export function selectFindings(
  all: readonly Finding[],
  { limit, offset, ...wanted }: z.output<typeof findingsQuery>,
): FindingList {
  const findings = all.filter((each) =>
    (['severity', 'code', 'state'] as const).every(
      (name) => wanted[name]?.some((value) => value === each[name]) ?? true,
    ),
  );
  if (limit === undefined && offset === undefined) return { findings };
  return { findings: findings.slice(offset).slice(0, limit), total: findings.length };
}

const PAGE = {
  limit: one(integer(0, MAX_LIMIT))
    .default(DEFAULT_LIMIT)
    .describe(`How many to give: ${DEFAULT_LIMIT} by default, at most ${MAX_LIMIT}.`),
  offset: one(integer(0, Number.MAX_SAFE_INTEGER)).default(0).describe('How many to skip.'),
};

export function listParameters(searched: string): typeof PAGE & { q: z.ZodType<string> } {
  const q = one(z.string())
    .default('')
    .describe(`Only those with this text in their ${searched}, in any case; the closest first.`);
  return { q, ...PAGE };
}

export function* askingForHost(catalog: Catalog, given: string): Steps<HostDetail> {
  const name = withoutPort(given);
  const hosts = hostsCalled(catalog, name);
  if (hosts.length > 1) {
    const names = someOf(hosts, ({ hostname }) => hostname);
    throw new ApiError(409, 'Several hosts', `${name} is the address of ${names}. Ask for one by its name.`);
  }
  if (hosts[0]) {
    yield* preparingTraces(catalog);
    return traceHost(catalog, hosts[0]);
  }
  const { reasons, near } = yield* explainingAbsence(catalog, name);
  const offer = near.length > 0 ? [`Near names: ${near.join(', ')}.`] : [];
  throw new ApiError(404, 'No such host', [...reasons, ...offer].join(' '));
}

export function inspectRoutes(
  app: App,
  { catalog, earlyFindings, moreFindings, past, departure, automationsOf }: InspectDeps,
): void {
  async function findingsFor(only: Only | undefined): Promise<readonly Finding[]> {
    try {
      return await inTurns(allFindings.steps(confine(catalog(), only)));
    } catch (error) {
      // With nothing to tell, an empty list would pass for a sound fleet.
      const early = error instanceof ApiError ? (earlyFindings?.() ?? []) : [];
      const shown = only ? confineSyncFindings(early, () => undefined) : early;
      if (!shown.some((each) => each.severity === 'error')) throw error;
      return shown;
    }
  }

  const findingsSchema = {
    tags,
    summary: 'What is wrong, and how to fix it',
    querystring: findingsQuery.extend(atIf(past)),
    response: { 200: findingList },
  };
  app.get('/api/findings', { config, schema: findingsSchema }, async ({ query, caller }, reply) =>
    past && query.at !== undefined
      ? past(reply, query.at)
      : selectFindings(withMore(await findingsFor(caller.only), await moreFindings?.(caller.only)), query),
  );

  const lists = [
    {
      path: '/api/applications',
      summary: 'Declared applications',
      searched: 'id',
      answer: applicationList,
      list: listApplications,
    },
    {
      path: '/api/hosts',
      summary: 'Hosts, by name',
      searched: 'hostname or IP address',
      answer: hostList,
      list: (seen: Catalog, query: ListQuery) => inTurns(listingHosts(seen, query)),
    },
  ];
  for (const { path, summary, searched, answer, list } of lists) {
    const querystring = withFilters({ ...listParameters(searched), ...atIf(past) });
    const schema = { tags, summary, querystring, response: { 200: answer } };
    app.get(path, { config, schema }, ({ query, caller }, reply) => {
      if (past && query.at !== undefined) return past(reply, query.at);
      return list(confine(catalog(), caller.only), { ...query, search: query.q });
    });
  }

  const dependenciesSchema = {
    tags,
    summary: 'Who calls whom: each outbound, with the application that serves it',
    querystring: withFilters({ ...DEPENDENCY_PARAMETERS, ...listParameters('outbound'), ...atIf(past) }),
    response: { 200: dependencyList },
  };
  app.get('/api/dependencies', { config, schema: dependenciesSchema }, async ({ query, caller }, reply) => {
    if (past && query.at !== undefined) return past(reply, query.at);
    const seen = confine(catalog(), caller.only);
    await inTurns(callsOf.steps(seen));
    return listDependencies(seen, { ...query, search: query.q });
  });

  const hostSchema = {
    tags,
    summary: 'One host: its declarations, joins, targets, groups and findings',
    description:
      'For a host that is absent, the 404 says when it went and why, and offers near names. A 409 names the hosts that share an address.',
    params: z.object({ name: z.string().describe('A hostname, in any case, or an IP address. A port is ignored.') }),
    querystring: z.strictObject(atIf(past)),
    response: { 200: hostDetail },
  };
  app.get('/api/hosts/:name', { config, schema: hostSchema }, async (request, reply) => {
    const [{ name }, { at }, { only }] = [request.params, request.query, request.caller];
    try {
      if (past && at !== undefined) return await past(reply, at);
      const host = await inTurns(askingForHost(confine(catalog(), only), name));
      return { ...host, automations: await automationsOf?.(host.hostname, only) };
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 404) throw error;
      const went = await departure?.(withoutPort(name), { only, at });
      throw new ApiError(404, error.error, [`There is no host ${name}.`, went ?? [], error.details].flat().join(' '));
    }
  });
}
