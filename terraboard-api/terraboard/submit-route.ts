import { z } from 'zod';
import type { App } from '../../core/server/app.js';
import type { Lanes } from '../history/lanes.js';
import { submissionSchema } from '../history/submission.js';
import { fromStore } from '../routes/store-errors.js';
import type { NewPlan } from '../store/plans.js';
import type { Store } from '../store/store.js';
import type { Remote } from '../threads.js';
import { TAGS } from './routes.js';

export interface PlanPreparer {
  /** Parses and redacts a request's body. */
  preparePlan(body: Uint8Array): Promise<NewPlan>;
}

interface Parts {
  lanes: Lanes<PlanPreparer>;
  store: Remote<Store>;
  maxPlanBytes: number;
}

const schema = {
  tags: TAGS,
  summary: 'Submit a plan',
  description: 'Its secrets are removed before it is stored. The `Location` header says where to read it.',
  // Terraboard ignores what it does not know.
  querystring: z.object({
    return: z.literal('id').optional().catch(undefined).describe('Answer with the ID, in place of nothing'),
  }),
  // A plan is too large to parse here, so the body stays bytes until a thread checks it against this schema.
  body: z
    .unknown()
    .transform((body) => (Buffer.isBuffer(body) ? body : new Uint8Array()))
    .meta(z.toJSONSchema(submissionSchema, { io: 'input' })),
  response: { 200: z.object({ id: z.int() }).describe('Empty without `return=id`') },
};

export function submitRoute(app: App, { lanes, store, maxPlanBytes }: Parts): void {
  // A scope of its own keeps the parser to this route.
  void app.register(async (scope: App) => {
    // Terraboard never looked at the type, and `curl -d` calls everything a form.
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

    const options = { config: { scope: 'plans' }, bodyLimit: maxPlanBytes, schema } as const;
    scope.addHook('preParsing', async ({ headers }, reply) => {
      const bytes = Number(headers['content-length'] ?? maxPlanBytes);
      // A larger one is refused unread.
      if (bytes <= maxPlanBytes) await lanes.admit(reply, bytes);
    });
    scope.post('/api/plans', options, async ({ body, query }, reply) => {
      const plan = await fromStore(lanes.use('contents').preparePlan(body));
      const id = await fromStore(store.addPlan(plan));
      reply.header('location', `${app.basePath}/api/plans?planid=${id}`);
      return reply.send(query.return === 'id' ? { id } : undefined);
    });
  });
}
