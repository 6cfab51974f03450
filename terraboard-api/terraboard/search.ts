// Terraboard's search: one row for each matching attribute, in its order and its pages.
import type { Answer, SearchResult } from '../../core/model/terraboard.js';
import { like } from '../history/like.js';
import { headsIn, linesIn, parseLine } from '../history/parts.js';
import { Search, type Abandoned } from '../history/search.js';
import { compareBytes } from '../history/sorted-json.js';
import { contentsWhere, currentVersions, versionsNamed, type VersionRow } from '../history/versions.js';
import type { Head } from '../store/contents.js';
import { asKey, type Db } from '../store/tables.js';
import { goIndex, goJson } from './go-text.js';
import type { Context } from './paths.js';
import { PAGE_SIZE, type Queries } from './queries.js';

function versionsFor(db: Db, versionid: string | undefined): Promise<VersionRow[]> {
  if (versionid === undefined) return currentVersions(db);
  return versionid === '*' ? contentsWhere(db, (where) => where.and([])) : versionsNamed(db, asKey(versionid));
}

async function searchedVersions({ db, pathOf }: Context, query: Queries['search']): Promise<VersionRow[]> {
  const [terraform, lineage] = [like(query.tf_version), like(query.lineage_value)];
  return (await versionsFor(db, query.versionid))
    .filter((version) => terraform.test(version.terraform_version ?? '') && lineage.test(version.lineage ?? ''))
    .map((version) => ({ ...version, path: pathOf(version) }))
    .sort(
      (a, b) =>
        compareBytes(a.path, b.path) ||
        (a.serial ?? 0) - (b.serial ?? 0) ||
        compareBytes(a.lineage ?? '', b.lineage ?? ''),
    );
}

function inOrder(heads: Head[]): Head[] {
  const keyed = heads.map((head) => ({
    head,
    key: [head.module, head.type, head.name, goIndex(head.index)].join('\0'),
  }));
  return keyed.sort((a, b) => compareBytes(a.key, b.key)).map(({ head }) => head);
}

/** The rows of one version, without the first `skip`. An instance is parsed only when the caller gets to it. */
async function* rowsOf(db: Db, search: Search, version: VersionRow, skip: number): AsyncGenerator<SearchResult> {
  let left = skip;
  const heads = await headsIn(db, version, (line) => search.mayMatch(line));
  for await (const line of linesIn(db, version, inOrder(heads))) {
    const resource = parseLine(line);
    const keys = search.matchingKeys(resource).sort(compareBytes);
    for (const key of keys.slice(left)) {
      yield {
        path: version.path,
        version_id: version.name,
        tf_version: version.terraform_version ?? '',
        serial: version.serial ?? 0,
        lineage_value: version.lineage ?? '',
        module_path: resource.module,
        resource_type: resource.type,
        resource_name: resource.name,
        resource_index: goIndex(resource.index),
        attribute_key: key,
        attribute_value: goJson(resource.attributes[key]),
      };
    }
    left = Math.max(0, left - keys.length);
  }
}

export async function searchAttributes(
  context: Context,
  query: Queries['search'],
  abandoned: Abandoned,
): Promise<Answer<'search'>> {
  const { page = 1 } = query;
  const search = new Search(context.db, query, abandoned);
  const versions = await searchedVersions(context, query);
  const counts = await search.count(versions);

  const results: SearchResult[] = [];
  let total = 0;
  for (const version of versions) {
    const skip = Math.max(0, (page - 1) * PAGE_SIZE - total);
    const count = counts.get(version.digest) ?? 0;
    total += count;
    if (skip >= count || results.length === PAGE_SIZE) continue;
    for await (const row of rowsOf(context.db, search, version, skip)) {
      if (results.push(row) === PAGE_SIZE) break;
    }
  }
  return { page, results, total };
}
