// The answers of Terraboard's routes, made in a worker thread, as text.
import type { Abandoned } from '../history/search.js';
import { countTypes, distinctValues, terraformVersions } from '../history/values.js';
import { spool, type Spooled } from '../long-text.js';
import { compare } from './compare.js';
import { commonestFirst, compareReleases, terraformCounts } from './counts.js';
import { activity, listLineages, snapshot, stats } from './lineages.js';
import type { Context } from './paths.js';
import { plans, planSummaries } from './plans.js';
import type { Queries } from './queries.js';
import { searchAttributes } from './search.js';

interface Request {
  /** From the path, on the routes that have one. */
  lineage: string;
  abandoned: Abandoned;
}

export type TerraboardAnswers = {
  [Name in keyof Queries]: (query: Queries[Name], request: Request) => Promise<Spooled>;
};

async function json(answer: Promise<unknown>): Promise<Spooled> {
  return spool(JSON.stringify(await answer));
}

export function terraboardAnswers(context: Context): TerraboardAnswers {
  const { db } = context;
  return {
    lineages: ({ limit }) => json(listLineages(db, limit)),
    stats: ({ page }) => json(stats(context, page)),
    terraformCounts: ({ orderBy }) => json(terraformCounts(db, orderBy)),
    snapshot: ({ versionid }, { lineage }) => spool(snapshot(context, lineage, versionid)),
    activity: (_query, { lineage }) => json(activity(context, lineage)),
    compare: (query, { lineage }) => spool(compare(context, lineage, query)),
    search: (query, { abandoned }) => json(searchAttributes(context, query, abandoned)),
    types: () => json(distinctValues(db, ({ type }) => [type])),
    typeCounts: () => json(countTypes(db).then(commonestFirst)),
    names: () => json(distinctValues(db, ({ names }) => names)),
    keys: ({ resource_type: only }) =>
      json(distinctValues(db, ({ type, keys }) => ((only ?? type) === type ? keys : []))),
    terraformVersions: () => json(terraformVersions(db).then((releases) => releases.sort(compareReleases))),
    plans: (query) => spool(plans(db, query)),
    planSummaries: (query) => spool(planSummaries(db, query)),
  };
}
