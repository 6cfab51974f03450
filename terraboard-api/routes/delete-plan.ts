import { z } from 'zod';
import { ApiError } from '../../core/model/errors.js';
import type { App } from '../../core/server/app.js';
import type { Service } from '../service.js';
import { fromStore } from './store-errors.js';

const schema = {
  tags: ['Operations'],
  summary: 'Delete a plan',
  params: z.object({ id: z.coerce.number("must be a plan's ID").int("must be a plan's ID") }),
  response: { 204: z.undefined().describe('It is gone') },
};

export function deletePlanRoute(app: App, { store }: Pick<Service, 'store'>): void {
  app.delete('/api/plans/:id', { config: { scope: 'operate' }, schema }, async ({ params: { id }, caller }, reply) => {
    if (caller.only)
      throw new ApiError(403, 'Forbidden', "A confined token cannot delete plans: they may be another team's.");
    if (!(await fromStore(store.deletePlan(id)))) throw new ApiError(404, 'No such plan', `No plan has the ID ${id}.`);
    return reply.code(204).send();
  });
}
