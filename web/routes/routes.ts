// What only the pages ask of the fleet.
import { z } from 'zod';
import type { Catalog } from '../../fleet/catalog.js';
import { confine } from '../../fleet/confine.js';
import { atIf } from '../../fleet/query.js';
import type { Finding, MoreFindings } from '../../core/model/findings.js';
import type { App } from '../../core/server/app.js';
import type { SendPast } from '../../core/server/past.js';
import { readSdQuery, VIEW_NAMES } from '../../http-sd/query.js';
import { traceApplication } from './application.js';
import { summarise } from './summary.js';
import { previewTargets } from './targets.js';
import { listValues, VALUE_FIELDS } from './values.js';

const PREVIEWED_TARGETS = 20;

const count = z.coerce.number().int().min(0);
const parameters = z.union([z.string(), z.array(z.string())]);

/** The present has findings beside the catalog's. */
type More = () => Promise<Finding[]> | undefined;

interface PageView {
  readonly query: z.ZodObject;
  answer(catalog: Catalog, query: object, more?: More): object | Promise<object>;
}

function view<Query extends z.ZodObject>(
  query: Query,
  answer: (catalog: Catalog, query: z.output<Query>, more?: More) => object | Promise<object>,
): PageView {
  return { query, answer };
}

/** By route. Each answers for the present and for a past time alike. */
export const PAGE_VIEWS: Readonly<Record<string, PageView>> = {
  '/api/ui/summary': view(z.strictObject({}), async (catalog, _, more) => summarise(catalog, await more?.())),
  '/api/ui/values': view(
    z.strictObject({ field: z.enum(VALUE_FIELDS), q: z.string().default('') }),
    (catalog, { field, q }) => listValues(catalog, field, q),
  ),
  '/api/ui/application': view(
    z.strictObject({
      id: z.string(),
      state: z.string().optional(),
      address: z.string().optional(),
      host: z.string().optional(),
      environment: z.string().optional(),
      unjoined: z.stringbool().optional(),
      offset: count.default(0),
      limit: count.max(1000).default(100),
    }),
    traceApplication,
  ),
};

export function fleetPageRoutes(app: App, catalog: () => Catalog, past?: SendPast, moreFindings?: MoreFindings): void {
  const config = { scope: 'discovery' } as const;
  for (const [path, page] of Object.entries(PAGE_VIEWS)) {
    app.get(path, { config, schema: { querystring: page.query.extend(atIf(past)) } }, ({ query, caller }, reply) =>
      past && typeof query.at === 'number'
        ? past(reply, query.at)
        : page.answer(confine(catalog(), caller.only), query, () => moreFindings?.(caller.only)),
    );
  }

  // The rest are the view's own, and it checks them.
  const querystring = z.object({ view: z.enum(VIEW_NAMES) }).catchall(parameters);
  app.get('/api/ui/targets', { config, schema: { querystring } }, ({ query: { view: name, ...given }, caller }) =>
    previewTargets(confine(catalog(), caller.only), readSdQuery(name, given), PREVIEWED_TARGETS),
  );
}
