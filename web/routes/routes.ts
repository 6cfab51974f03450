// What only the pages ask of the fleet.
import { z } from 'zod';
import { readOptions } from '../../awx-inventory/query.js';
import type { Catalog } from '../../fleet/catalog.js';
import { confine } from '../../fleet/confine.js';
import { atIf, readFilter } from '../../fleet/query.js';
import { inTurns } from '../../fleet/steps.js';
import type { Finding, MoreFindings } from '../../core/model/findings.js';
import type { App } from '../../core/server/app.js';
import type { SendPast } from '../../core/server/past.js';
import { readSdQuery, VIEW_NAMES } from '../../http-sd/query.js';
import { leadsFrom } from './absence.js';
import { tracingApplication } from './application.js';
import { listingApplications } from './applications.js';
import { listingGroups, tracingGroup } from './groups.js';
import { previewingInventory } from './inventory.js';
import { findingMatches } from './jump.js';
import { summarise } from './summary.js';
import { previewingTargets } from './targets.js';
import { listingValues, VALUE_FIELDS } from './values.js';

const count = z.coerce.number().int().min(0);
const SLICE = { offset: count.default(0), limit: count.max(1000).default(20) };

/** Takes the parameters beside its own as they are, for the view that they belong to, which checks them. */
function passingOn<Own extends z.ZodRawShape>(
  own: Own,
): z.ZodObject<Own, z.core.$catchall<z.ZodType<string | string[]>>> {
  return z.object(own).catchall(z.union([z.string(), z.array(z.string())]));
}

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

/** By route. Each answers for the present and for a past time alike. Long work goes in turns, so that Prometheus does not wait for a page. */
export const PAGE_VIEWS: Readonly<Record<string, PageView>> = {
  '/api/ui/summary': view(z.strictObject({}), async (catalog, _, more) => summarise(catalog, await more?.())),
  '/api/ui/values': view(
    z.strictObject({ field: z.enum(VALUE_FIELDS), q: z.string().default('') }),
    (catalog, { field, q }) => inTurns(listingValues(catalog, field, q)),
  ),
  '/api/ui/application': view(
    z.strictObject({
      id: z.string(),
      state: z.string().optional(),
      address: z.string().optional(),
      host: z.string().optional(),
      environment: z.string().optional(),
      unjoined: z.stringbool().optional(),
      ...SLICE,
    }),
    (catalog, choice) => inTurns(tracingApplication(catalog, choice)),
  ),
  '/api/ui/applications': view(
    passingOn({ q: z.string().default(''), ...SLICE }),
    (catalog, { q, offset, limit, ...given }) =>
      inTurns(listingApplications(catalog, { filter: readFilter(given), search: q.trim(), offset, limit })),
  ),
  '/api/ui/groups': view(z.strictObject({ q: z.string().default(''), ...SLICE }), (catalog, query) =>
    inTurns(listingGroups(catalog, query)),
  ),
  '/api/ui/group': view(z.strictObject({ id: z.string(), ...SLICE }), (catalog, query) =>
    inTurns(tracingGroup(catalog, query)),
  ),
  '/api/ui/absence': view(z.strictObject({ name: z.string() }), (catalog, { name }) => leadsFrom(catalog, name)),
  '/api/ui/jump': view(z.strictObject({ q: z.string().trim().min(1) }), (catalog, { q }) =>
    inTurns(findingMatches(catalog, q)),
  ),
  '/api/ui/targets': view(
    passingOn({ view: z.enum(VIEW_NAMES), ...SLICE }),
    (catalog, { view: name, offset, limit, ...given }) =>
      inTurns(previewingTargets(catalog, readSdQuery(name, given), { offset, limit })),
  ),
  '/api/ui/inventory': view(passingOn(SLICE), (catalog, { offset, limit, ...given }) =>
    inTurns(previewingInventory(catalog, readOptions(given), { offset, limit })),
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
}
