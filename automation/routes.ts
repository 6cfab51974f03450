import { z } from 'zod';
import type { Only } from '../core/model/access.js';
import { AUTOMATION_STATUSES, type RunList, type RunSummary } from '../core/model/automation.js';
import { automationHosts, automationList, runDetail, runList } from '../core/model/automation-schemas.js';
import type { AutomationStore, RunQuery } from '../core/model/automation-store.js';
import { hostKey } from '../core/model/declaration.js';
import { ApiError } from '../core/model/errors.js';
import type { App } from '../core/server/app.js';
import { allows } from '../core/server/caller.js';
import { DEFAULT_LIMIT, MAX_LIMIT } from '../core/server/parameters.js';
import { choice, filled, integer, many, one } from '../fleet/query.js';
import { runSummary, type Answers, type Standing } from './answers.js';
import { readProgress, runOf } from './records.js';

const config = { scope: 'discovery' } as const;
const tags = ['Automation'];
const MOST_RUNS = 500;
const OPEN = ['due', 'running', 'unreachable', 'failed'];
const number = integer(1, Number.MAX_SAFE_INTEGER);

async function listRuns(store: AutomationStore, query: RunQuery, only: Only | undefined): Promise<RunList> {
  const runs: RunSummary[] = [];
  const isAsked = ({ hostname }: { hostname: string }): boolean => !query.host || hostKey(hostname) === query.host;
  for (let { before } = query; ;) {
    const page = await store.runs({ ...query, before, limit: only ? MOST_RUNS : query.limit + 1 });
    for (const stored of page) {
      const run = runSummary(runOf(stored), only);
      if (!run?.hosts.some(isAsked)) continue;
      if (runs.length === query.limit) return { runs, next: runs.at(-1)?.id ?? null };
      runs.push(run);
    }
    before = page.at(-1)?.id;
    if (before === undefined) return { runs, next: null };
  }
}

export function automationRoutes(app: App, answers: Answers): void {
  const { store } = answers.parts;

  const listSchema = {
    tags,
    summary: 'The automations, and how many hosts have each status',
    querystring: z.strictObject({}),
    response: { 200: automationList },
  };
  app.get('/api/automations', { config, schema: listSchema }, async ({ caller }) => ({
    automations: await answers.summaries(caller.only),
  }));

  const hostsSchema = {
    tags,
    summary: "One automation's hosts, by name",
    params: z.object({ name: z.string() }),
    querystring: z.strictObject({
      status: many(choice(AUTOMATION_STATUSES)).describe('Repeat for "any of".'),
      host: many(filled).describe('A hostname. Repeat for "any of".'),
      limit: one(integer(0, MAX_LIMIT))
        .default(DEFAULT_LIMIT)
        .describe(`How many to give: ${DEFAULT_LIMIT} by default, at most ${MAX_LIMIT}.`),
      offset: one(integer(0, Number.MAX_SAFE_INTEGER)).default(0).describe('How many to skip.'),
    }),
    response: { 200: automationHosts },
  };
  app.get('/api/automations/:name/hosts', { config, schema: hostsSchema }, async ({ params, query, caller }) => {
    const automation = answers.named(params.name);
    const { status, host, limit, offset } = query;
    const which = host
      ? [...new Set(host.map(hostKey))].sort()
      : status?.every((each) => OPEN.includes(each))
        ? 'open'
        : 'all';
    // Where the stored counts give the total, a page need not cost the whole fleet.
    const counts = which === 'all' && !caller.only && (await readProgress(store)).get(automation.name)?.counts;
    const known = counts
      ? [...new Set(status ?? AUTOMATION_STATUSES)].reduce((sum, each) => sum + counts[each], 0)
      : undefined;
    const page: Standing[] = [];
    let total = 0;
    for await (const each of answers.standings(which, caller.only, [automation])) {
      if (status?.includes(each.entry.status) === false) continue;
      if (total++ >= offset && page.length < limit) page.push(each);
      if (known !== undefined && page.length === limit) break;
    }
    return {
      total: page.length === limit ? Math.max(total, known ?? 0) : total,
      hosts: await answers.describe(page, caller.only),
    };
  });

  const runsSchema = {
    tags,
    summary: 'Runs, the newest first',
    querystring: z.strictObject({
      automation: one(filled).describe('Only the runs of this automation.'),
      host: one(filled.transform(hostKey)).describe('Only the runs on this host, which may have been removed.'),
      before: one(number).describe('Only runs with a lower id.'),
      limit: one(integer(1, MOST_RUNS)).default(50).describe(`How many to give: 50 by default, at most ${MOST_RUNS}.`),
    }),
    response: { 200: runList },
  };
  app.get('/api/runs', { config, schema: runsSchema }, ({ query, caller }) => listRuns(store, query, caller.only));

  const runSchema = {
    tags,
    summary: 'One run, with its output so far',
    params: z.object({ id: number }),
    querystring: z.strictObject({}),
    response: { 200: runDetail },
  };
  app.get('/api/runs/:id', { config, schema: runSchema }, async ({ params: { id }, caller }) => {
    const [stored] = await store.runs({ id, limit: 1 });
    const run = stored && runSummary(runOf(stored), caller.only);
    if (!run) throw new ApiError(404, 'No such run', `There is no run ${id}, or it has expired.`);
    return { ...run, output: allows(caller, 'read') ? await store.runOutput(id) : null };
  });
}
