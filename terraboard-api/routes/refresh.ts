// For `kabang wait`: a promise that some states have been read since the request, which any discovery token may ask for.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { SYNC_WAIT_MS, type RefreshAnswer } from '../../core/model/status.js';
import type { App } from '../../core/server/app.js';
import { distinct, remembered } from '../../fleet/collections.js';
import { confine } from '../../fleet/confine.js';
import type { Service } from '../service.js';
import { whyUnseen } from '../sync/status.js';
import { fromStore } from './store-errors.js';

/** However many ask, a backend gets no more than one extra cycle from a replica in this time. */
const LEAST_GAP_MS = 5000;

const schema = {
  tags: ['Operations'],
  summary: 'Wait until some states have been read again',
  description:
    'It answers once a cycle that began after the request has ended for their sources, or after 50 seconds. ' +
    'All callers share one extra cycle of a source every five seconds.',
  querystring: z.strictObject({}),
  body: z.strictObject({ states: z.array(z.string()).min(1).describe('State ids') }),
  response: {
    200: z.object({
      revision: z.string(),
      stale: z.array(z.object({ id: z.string(), reason: z.string() })).describe('Those that were not read'),
    }) satisfies z.ZodType<RefreshAnswer>,
  },
};

/** Gives a function that asks for a cycle of a source, and resolves to the number of that request. */
function sharedRequests({ store }: Service): (source: string) => Promise<number> {
  const lastAt = new Map<string, number>();
  const upcoming = new Map<string, Promise<number>>();
  async function request(source: string): Promise<number> {
    const waitMs = (lastAt.get(source) ?? -Infinity) + LEAST_GAP_MS - performance.now();
    await sleep(Math.max(0, waitMs), undefined, { ref: false });
    // Whoever comes from here on may come after the cycle has begun, and needs the next.
    upcoming.delete(source);
    lastAt.set(source, performance.now());
    return (await store.requestSync([source]))[0]?.requested ?? Infinity;
  }
  return (source) => remembered(upcoming, source, () => request(source));
}

export function refreshRoutes(app: App, service: Service): void {
  const { published, fleet } = service;
  const requestCycle = sharedRequests(service);

  app.post(
    '/api/refresh',
    { config: { scope: 'discovery' }, schema },
    async ({ body, caller }, reply): Promise<RefreshAnswer> => {
      const visible = confine(fleet.current(), caller.only).states;
      const sources = distinct(body.states.map((id) => visible.get(id)?.state.source));
      const requests = new Map<string, number>();
      const isAnswered = (source: string): boolean => published.hasAnswered(source, requests.get(source) ?? Infinity);

      await app.longPoll(reply, async (signal) => {
        await fromStore(Promise.all(sources.map(async (source) => requests.set(source, await requestCycle(source)))));
        await fromStore(published.refresh());
        await published.until(() => sources.every(isAnswered), signal, SYNC_WAIT_MS);
      });

      function whyStale(id: string): string | null {
        const record = visible.has(id) ? published.states.get(id)?.record : undefined;
        if (!record) return 'there is no such state';
        const unseen = whyUnseen(published, record);
        // The reasons name backends, of which a confined token is told nothing.
        if (unseen !== null) return caller.only ? 'it cannot be read' : unseen;
        if (!isAnswered(record.source)) return 'its source has not answered yet';
        return record.token === null && record.lock ? 'it is being written' : null;
      }
      const stale = distinct(body.states).flatMap((id) => {
        const reason = whyStale(id);
        return reason === null ? [] : [{ id, reason }];
      });
      return { revision: published.revision, stale };
    },
  );
}
