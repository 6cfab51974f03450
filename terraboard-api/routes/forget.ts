import { z } from 'zod';
import { ApiError } from '../../core/model/errors.js';
import type { ForgetAnswer } from '../../core/model/status.js';
import type { App } from '../../core/server/app.js';
import type { Service } from '../service.js';
import { forget, type Subject } from '../sync/forget.js';
import { fromStore } from './store-errors.js';

const names = z.array(z.string());

const schema = {
  tags: ['Operations'],
  summary: 'Let go of what is held for a state or a source',
  description:
    'A state that is missing or cannot be read goes with all that it declared. Of any other state, only the held ' +
    'declarations go. The answer lists them.',
  querystring: z
    .strictObject({
      state: z.string().min(1).optional().describe('A state id'),
      source: z.string().min(1).optional().describe("A source's name, for all of its states"),
      dry_run: z.stringbool().default(false).describe('Only say what would go'),
    })
    .refine(({ state, source }) => (state === undefined) !== (source === undefined), {
      path: ['state'],
      error: 'or source must be given, and not both',
    }),
  response: {
    200: z.object({
      dry_run: z.boolean(),
      states: z.array(z.object({ id: z.string(), hosts: names, applications: names })),
    }) satisfies z.ZodType<ForgetAnswer>,
  },
};

export function forgetRoutes(app: App, { published }: Service): void {
  app.post(
    '/api/forget',
    { config: { scope: 'operate' }, schema },
    async ({ query, caller, ip }): Promise<ForgetAnswer> => {
      if (caller.only)
        throw new ApiError(
          403,
          'Forbidden',
          'A confined token cannot forget: a state can hold the hosts of other teams.',
        );
      const { state, source = '', dry_run } = query;
      const subject: Subject = state === undefined ? { source } : { state };
      const states = await fromStore(forget(published, subject, dry_run));
      const who = { token: caller.name, user: caller.identity?.user ?? caller.identity?.email, from: ip };
      for (const { id, hosts, applications } of dry_run ? [] : states) {
        app.log.warn({ ...who, hosts, applications }, `forgot what was kept of ${id}`);
      }
      return { dry_run, states };
    },
  );
}
