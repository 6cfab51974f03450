// The list of applications. /api/applications has an entry for each declaration; people count applications.
import type { Catalog } from '../../fleet/catalog.js';
import type { Steps } from '../../fleet/steps.js';
import { closestFirst } from '../../core/model/closeness.js';
import type { ApplicationListing } from '../../core/model/pages.js';
import { describeRow, rowsOf, type ListQuery } from '../../inspect/lists.js';

const MOST_DECLARATIONS = 10;

export function* listingApplications(catalog: Catalog, query: ListQuery): Steps<ApplicationListing> {
  const { filter, search, offset, limit } = query;
  const page: ApplicationListing = { total: 0, applications: [] };
  for (const application of closestFirst(catalog.applications, search, ({ id }) => id)) {
    yield;
    const rows = rowsOf(application, filter);
    if (rows.length === 0 || page.total++ < offset || page.applications.length >= limit) continue;
    const declarations = rows.slice(0, MOST_DECLARATIONS).map(describeRow);
    page.applications.push({ id: application.id, declarations, total: rows.length });
  }
  return page;
}
