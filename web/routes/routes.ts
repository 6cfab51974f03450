// What only the pages ask of the fleet.
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Catalog } from '../../fleet/catalog.js';
import { confine } from '../../fleet/confine.js';
import type { App } from '../../core/server/app.js';
import { readSdQuery, VIEW_NAMES } from '../../http-sd/query.js';
import { traceApplication } from './application.js';
import { summarise } from './summary.js';
import { previewTargets } from './targets.js';
import { listValues, VALUE_FIELDS } from './values.js';

const PREVIEWED_TARGETS = 20;

const count = z.coerce.number().int().min(0);
const parameters = z.union([z.string(), z.array(z.string())]);

const QUERIES = {
  summary: z.strictObject({}),
  values: z.strictObject({ field: z.enum(VALUE_FIELDS), q: z.string().default('') }),
  // The rest are the view's own, and it checks them.
  targets: z.object({ view: z.enum(VIEW_NAMES) }).catchall(parameters),
  application: z.strictObject({
    id: z.string(),
    state: z.string().optional(),
    address: z.string().optional(),
    host: z.string().optional(),
    unjoined: z.stringbool().optional(),
    offset: count.default(0),
    limit: count.max(1000).default(100),
  }),
};

export function fleetPageRoutes(app: App, catalog: () => Catalog): void {
  const config = { scope: 'discovery' } as const;
  const seenBy = ({ caller }: Pick<FastifyRequest, 'caller'>): Catalog => confine(catalog(), caller.only);

  app.get('/api/ui/summary', { config, schema: { querystring: QUERIES.summary } }, (request) =>
    summarise(seenBy(request)),
  );
  app.get('/api/ui/values', { config, schema: { querystring: QUERIES.values } }, (request) =>
    listValues(seenBy(request), request.query.field, request.query.q),
  );
  app.get('/api/ui/targets', { config, schema: { querystring: QUERIES.targets } }, (request) => {
    const { view, ...given } = request.query;
    return previewTargets(seenBy(request), readSdQuery(view, given), PREVIEWED_TARGETS);
  });
  app.get('/api/ui/application', { config, schema: { querystring: QUERIES.application } }, (request) =>
    traceApplication(seenBy(request), request.query),
  );
}
