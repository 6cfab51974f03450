// The search of the pages: the attributes of instances and of deposed objects, now or in all history.
import type { AttributeHit, AttributeHits } from '../../core/model/attribute-search.js';
import type { Deposed, Resource } from '../../core/model/resources.js';
import { compareText } from '../../core/model/values.js';
import { readDeposed } from '../store/contents.js';
import type { Db } from '../store/tables.js';
import { headsIn, linesIn, parseLine } from './parts.js';
import type { Queries } from './queries.js';
import { Search, type Abandoned } from './search.js';
import { findRecord } from './states.js';
import { excerptsOf, typed } from './typed-text.js';
import { contentsWhere, currentVersions, versionOf, type VersionRow } from './versions.js';

const MOST_EXCERPTS = 5;

type Match = [object: Resource & Partial<Deposed>, key: string];

function matchesOf(search: Search, object: Resource): Match[] {
  return search
    .matchingKeys(object)
    .sort(compareText)
    .map((key) => [object, key]);
}

/** By version. Few versions have any. */
async function deposedMatches(db: Db, search: Search, history: boolean): Promise<Map<number, Match[]>> {
  const rows = await db
    .selectFrom('versions')
    .select(['id', 'deposed'])
    .where('deposed', 'is not', null)
    .$if(!history, (query) => query.where('id', 'in', db.selectFrom('states').select('version')))
    .execute();
  const matching = (object: Deposed): Match[] => (search.isNamed(object) ? matchesOf(search, object) : []);
  return new Map(rows.map(({ id, deposed }) => [id, readDeposed(deposed).flatMap(matching)]));
}

async function* matchesIn(db: Db, search: Search, version: VersionRow, deposed: Match[]): AsyncGenerator<Match> {
  const heads = await headsIn(db, version, (line) => search.mayMatch(line));
  for await (const line of linesIn(db, version, heads)) yield* matchesOf(search, parseLine(line));
  yield* deposed;
}

export async function findAttributes(
  db: Db,
  query: Queries['attributes'],
  abandoned: Abandoned,
): Promise<AttributeHits> {
  const { history, limit, offset } = query;
  const search = new Search(db, query, abandoned, typed);
  const [terraform, wanted] = [typed(query.tf_version), typed(query.value)];
  const all = history
    ? (await contentsWhere(db, (where) => where.and([]))).reverse()
    : (await currentVersions(db)).sort((a, b) => compareText(a.state, b.state));
  const versions = all.filter((version) => terraform.test(version.terraform_version ?? ''));
  const [counts, deposed] = [await search.count(versions), await deposedMatches(db, search, history)];

  function describe([{ address, deposed: aside, attributes }, key]: Match): Omit<
    AttributeHit,
    'state' | 'status' | 'version'
  > {
    const excerpts = query.value ? excerptsOf(attributes[key], wanted) : [];
    const value = query.value ? undefined : attributes[key];
    return { address, deposed: aside, key, value, excerpts: excerpts.slice(0, MOST_EXCERPTS), places: excerpts.length };
  }

  const hits: AttributeHit[] = [];
  let total = 0;
  for (const version of versions) {
    const aside = deposed.get(version.id) ?? [];
    let position = total;
    total += (counts.get(version.digest) ?? 0) + aside.length;
    if (total <= Math.max(offset, position) || hits.length === limit) continue;
    const { id: state, status } = await findRecord(db, version.state);
    for await (const match of matchesIn(db, search, version, aside)) {
      if (position++ >= offset) hits.push({ state, status, version: versionOf(version), ...describe(match) });
      if (hits.length === limit) break;
    }
  }
  return { total, hits };
}
