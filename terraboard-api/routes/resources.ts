import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Only, Scope } from '../../core/model/access.js';
import type { CatalogState, DiscoveryUpdate } from '../../core/model/resources.js';
import { listSetting } from '../../core/model/settings.js';
import type { App } from '../../core/server/app.js';
import { joined, listOf, opening, unspool, type LongText } from '../long-text.js';
import type { Service } from '../service.js';
import type { StoredState } from '../store/ledger.js';
import { shortHash } from '../store/packing.js';
import { matchesFilter, type ResourceFilter } from '../store/reader.js';
import { discoveryOf, identityOf, packedDiscoveryOf } from '../sync/discovery.js';
import type { Delta } from '../sync/published.js';
import { resourceAnswerSchema } from './schemas.js';
import { fromStore } from './store-errors.js';
import { streamJson } from './stream.js';

/** Takes out of a discovery answer whatever a confined token may not see. It needs the catalog, which joins hosts. */
export type Confine = (update: DiscoveryUpdate, only: Only) => Promise<DiscoveryUpdate>;

const WAIT_RANGE = 'must be a number of seconds from 0 to 300';

const querystring = z
  .strictObject({
    type: listSetting.optional().describe('Exact; repeat for any of'),
    source: listSetting.optional().describe('Exact; repeat for any of'),
    state: listSetting.optional().describe('A state id; repeat for any of'),
    mode: z.enum(['managed', 'data', 'all']).default('managed').describe('Resources, data sources, or both'),
    view: z
      .literal('discovery')
      .optional()
      .describe('With `discovery`, only what SD and the inventory are built from: declarations, machines and findings'),
    since: z
      .string()
      .optional()
      .describe(
        'Only the states that changed after this revision. If it is not among the last 1,000, the answer is full',
      ),
    wait: z.coerce
      .number(WAIT_RANGE)
      .min(0, WAIT_RANGE)
      .max(300, WAIT_RANGE)
      .optional()
      .describe('With `since`: how many seconds to wait for a change, at most 300'),
  })
  .refine(({ wait, since }) => wait === undefined || since !== undefined, { path: ['wait'], error: 'needs since' });

type Query = z.output<typeof querystring>;

function scopeOf({ query }: FastifyRequest): Scope {
  return (query as Record<string, unknown>).view === 'discovery' ? 'discovery' : 'read';
}

/** A revision stands for what its caller was shown. After a token's confinement changes, it cannot be continued. */
function revisionSuffix(only: Only | undefined): string {
  return only ? `-${shortHash(JSON.stringify([only.project, only.environment])).slice(0, 12)}` : '';
}

function narrow(delta: Delta, { source, state }: Query): Delta {
  const wanted = ({ record }: StoredState): boolean =>
    (source?.includes(record.source) ?? true) && (state?.includes(record.id) ?? true);
  return { ...delta, states: delta.states.filter(wanted), removed: delta.removed.filter(wanted) };
}

function discoveryText({ resources, machines, ...head }: CatalogState, filter: ResourceFilter): LongText {
  const declared = listOf(resources, (resource) => matchesFilter(resource, filter));
  const all = Array.isArray(machines) ? machines : machines();
  const found = listOf(all, ({ type }) => matchesFilter({ mode: 'managed', type }, filter));
  return [opening(head, 'resources'), declared, ',"machines":', found, '}'];
}

/** Versions never change, so reading them one by one still gives a single revision. */
async function* resourceText(
  { reader }: Service,
  { record, version }: StoredState,
  filter: ResourceFilter,
): AsyncIterable<LongText> {
  const resources = await fromStore(reader.resources(version as number, filter));
  yield [opening(identityOf(record), 'resources'), unspool(resources), '}'];
}

function answerOf(head: object, states: LongText): LongText {
  return [opening(head, 'states'), '[', states, ']}'];
}

export function resourceRoutes(app: App, service: Service, confine: Confine): void {
  const { published } = service;
  const schema = {
    tags: ['Resources'],
    summary: 'The current resources of every state, at one revision',
    description: 'With `view=discovery` it needs the scope `discovery`; otherwise `read`.',
    querystring,
    response: { 200: resourceAnswerSchema },
  };

  app.get('/api/resources', { config: { scope: scopeOf }, schema }, async ({ query, caller }, reply) => {
    const { wait = 0 } = query;
    const suffix = revisionSuffix(caller.only);
    const since = query.since?.endsWith(suffix) ? query.since.slice(0, query.since.length - suffix.length) : undefined;
    if (published.ready && wait > 0 && since === published.revision) {
      await app.longPoll(reply, (signal) => published.until(() => published.revision !== since, signal, wait * 1000));
    }
    // A confined answer carries the verdicts of the catalog, which must be of the same revision.
    if (caller.only) await service.fleet.catchingUp();
    published.requireReady();
    const delta = narrow(published.since(since), query);
    const filter = { mode: query.mode, types: query.type };

    if (query.view !== 'discovery') {
      const head = {
        revision: delta.revision,
        full: delta.full,
        removed: delta.removed.map(({ record }) => record.id),
      };
      return streamJson(
        reply,
        answerOf(
          head,
          joined(delta.states, (state) => resourceText(service, state, filter)),
        ),
      );
    }
    const { states, ...head } = caller.only
      ? await confine(discoveryOf(published, delta), caller.only)
      : packedDiscoveryOf(published, delta);
    const texts = joined<CatalogState>(states, (state) => discoveryText(state, filter));
    return streamJson(reply, answerOf({ ...head, revision: head.revision + suffix }, texts));
  });
}
