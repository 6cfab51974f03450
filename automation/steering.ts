// The routes that run, pause and resume an automation.
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Only } from '../core/model/access.js';
import type { SteeringAnswer } from '../core/model/automation.js';
import { steeringAnswer } from '../core/model/automation-schemas.js';
import { hostKey } from '../core/model/declaration.js';
import { ApiError } from '../core/model/errors.js';
import { pause } from '../core/net/wait.js';
import type { App } from '../core/server/app.js';
import { someOf } from '../fleet/phrases.js';
import { filled, flag, many, withFilters, type Filtered } from '../fleet/query.js';
import { allows } from '../fleet/visibility.js';
import type { Answers } from './answers.js';
import { isFinal } from './entry.js';
import type { Order } from './records.js';
import type { Automation } from './settings.js';

const config = { scope: 'operate' } as const;
const common = { tags: ['Automation'], params: z.object({ name: z.string() }), response: { 200: steeringAnswer } };
const TAKEN_MS = 10_000;
const LOOK_MS = 100;

const CHOICE = {
  host: many(filled).describe('A hostname. Repeat for "any of".'),
  failed: flag.describe('Only hosts that failed, or that were given up as unreachable.'),
  dry_run: flag.describe('Only say which hosts would become due.'),
};

async function chosenHosts(
  answers: Answers,
  automation: Automation,
  query: Filtered<typeof CHOICE>,
  only: Only | undefined,
): Promise<string[]> {
  const named = query.host && new Set(query.host.map(hostKey));
  const chosen: string[] = [];
  const which = named ? [...named].sort() : query.failed ? 'open' : 'all';
  for await (const { host, entry } of answers.standings(which, only, [automation])) {
    // A play reaches the whole machine, so all that the automation sees of it must be the caller's.
    if (only && !host.members.every(({ fields }) => allows(only, fields))) continue;
    named?.delete(hostKey(host.hostname));
    const hasFailed = isFinal(entry) && (entry.status === 'failed' || entry.status === 'unreachable');
    if (host.members.some(query.filter.matches) && (hasFailed || !query.failed)) chosen.push(host.hostname);
  }
  if (!named?.size) return chosen;
  const whose = only ? ' that this token may run it on' : '';
  throw new ApiError(
    404,
    'No such host',
    `${automation.name} has no host ${someOf([...named])}${whose}. Nothing was run.`,
  );
}

export function steeringRoutes(app: App, answers: Answers): void {
  const { store } = answers.parts;

  /** Gives whether the order has been taken up. */
  async function give(
    { caller, ip }: FastifyRequest,
    order: (who: string) => Order & { automation: string },
  ): Promise<boolean> {
    const user = caller.identity?.user ?? caller.identity?.email;
    const given = order(user ?? (caller.name ? `the token ${caller.name}` : 'someone'));
    const id = await store.addAutomationOrder(JSON.stringify(given));
    app.log.info({ token: caller.name, user, from: ip }, `asked to ${given.kind} the automation ${given.automation}`);
    for (const until = Date.now() + TAKEN_MS; Date.now() < until; await pause(LOOK_MS)) {
      if (!(await store.automationOrders()).some((each) => each.id === id)) return true;
    }
    return false;
  }

  const runSchema = {
    ...common,
    summary: 'Make hosts due',
    description:
      "With no parameters, that is all of the automation's hosts. Every rule of safety but `max-due` still holds.",
    querystring: withFilters(CHOICE),
  };
  app.post('/api/automations/:name/run', { config, schema: runSchema }, async (request): Promise<SteeringAnswer> => {
    const { params, query, caller } = request;
    const automation = answers.named(params.name);
    const hosts = await chosenHosts(answers, automation, query, caller.only);
    const order = { kind: 'run', automation: automation.name, hosts: hosts.map(hostKey) } as const;
    const done = query.dry_run || hosts.length === 0 || (await give(request, (who) => ({ ...order, who })));
    return { dry_run: query.dry_run, done, hosts };
  });

  const summaries = { pause: 'Launch no more runs', resume: 'Launch runs again, on all the hosts that are due' };
  for (const kind of ['pause', 'resume'] as const) {
    const schema = { ...common, summary: summaries[kind], querystring: z.strictObject({}) };
    app.post(`/api/automations/:name/${kind}`, { config, schema }, async (request): Promise<SteeringAnswer> => {
      const { name } = answers.named(request.params.name);
      if (request.caller.only)
        throw new ApiError(
          403,
          'Forbidden',
          `A confined token cannot ${kind}: an automation also runs on the hosts of others.`,
        );
      return { dry_run: false, done: await give(request, (who) => ({ kind, automation: name, who })), hosts: [] };
    });
  }
}
