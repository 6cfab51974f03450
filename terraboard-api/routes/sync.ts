import { z } from 'zod';
import { ApiError } from '../../core/model/errors.js';
import { listSetting } from '../../core/model/settings.js';
import { SYNC_WAIT_MS, type SyncAnswer } from '../../core/model/status.js';
import type { App } from '../../core/server/app.js';
import type { Service } from '../service.js';
import { fromStore } from './store-errors.js';

const answer = z.object({
  revision: z.string(),
  sources: z.array(z.object({ name: z.string(), done: z.boolean(), error: z.string().nullable() })),
}) satisfies z.ZodType<SyncAnswer>;

const schema = {
  tags: ['Operations'],
  summary: 'Ask for a cycle now',
  description:
    'It answers 200 once a cycle that began after the request has ended, or 202 if that takes over 50 seconds. ' +
    'Calls that arrive during a cycle share the next one.',
  querystring: z.strictObject({ source: listSetting.optional().describe('Every source if left out') }),
  response: { 200: answer, 202: answer },
};

/** The request goes through the store, so that any replica can take it. */
export function syncRoutes(app: App, { published, store }: Service): void {
  app.post(
    '/api/sync',
    { config: { scope: 'sync' }, schema },
    async ({ query, caller }, reply): Promise<SyncAnswer> => {
      const known = [...published.sources.keys()];
      const unknown = query.source?.find((name) => !known.includes(name));
      // Sources belong to no project, so a confined token is told nothing of them.
      if (unknown !== undefined && !caller.only) {
        throw new ApiError(
          404,
          'No such source',
          `No source is named ${JSON.stringify(unknown)}; there are: ${known.join(', ')}.`,
        );
      }
      if (known.length === 0) published.requireReady();
      const requests = await fromStore(store.requestSync(query.source ?? known));
      await fromStore(published.refresh());

      function outcomes(): SyncAnswer['sources'] {
        return requests.map(({ name, requested }) => {
          const record = published.sources.get(name)?.record;
          const done = published.hasAnswered(name, requested);
          return { name, done, error: done ? (record?.lastError ?? null) : null };
        });
      }
      const allDone = (): boolean => outcomes().every(({ done }) => done);
      await app.longPoll(reply, (signal) => published.until(allDone, signal, SYNC_WAIT_MS));
      reply.code(allDone() ? 200 : 202);
      return { revision: published.revision, sources: caller.only ? [] : outcomes() };
    },
  );
}
