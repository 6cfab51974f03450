// Terraboard addresses states by lineage.
import { ApiError } from '../../core/model/errors.js';
import type { Answer, Lineage } from '../../core/model/terraboard.js';
import { compareText } from '../../core/model/values.js';
import { groupBy } from '../../fleet/collections.js';
import { pageOf } from '../history/filters.js';
import { headsIn, linesIn, outputsOf, parseLine } from '../history/parts.js';
import { sortedKeys } from '../history/sorted-json.js';
import { contentsWhere, currentVersions, versionsNamed, type VersionRow } from '../history/versions.js';
import { joined, opening, type LongText } from '../long-text.js';
import { asKey, type Db } from '../store/tables.js';
import { goIndex, goJson, goTime, recordFields } from './go-text.js';
import type { Context } from './paths.js';
import { PAGE_SIZE } from './queries.js';

export function lineageOf(id: number, lineage: string, createdAt: number): Lineage {
  return { ...recordFields(id, createdAt), lineage, states: null, plans: null };
}

export async function listLineages(db: Db, limit = Number.MAX_SAFE_INTEGER): Promise<Lineage[]> {
  // A plan that names no lineage is filed under the empty one.
  const query = db.selectFrom('lineages').selectAll().where('lineage', '!=', '').orderBy('id', 'desc').limit(limit);
  return (await query.execute()).map((row) => lineageOf(row.id, row.lineage, row.created_at));
}

function statOf({ pathOf }: Context, version: VersionRow): Answer<'activity'>[number] {
  return {
    path: pathOf(version),
    lineage_value: version.lineage ?? '',
    terraform_version: version.terraform_version ?? '',
    serial: version.serial ?? 0,
    version_id: version.name,
    last_modified: goTime(version.modified_at),
    resource_count: version.resource_count,
  };
}

export async function stats(context: Context, page: number | undefined): Promise<Answer<'stats'>> {
  const all = (await currentVersions(context.db)).reverse();
  const shown = page === undefined ? all : pageOf(all, { limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE });
  return { page: page ?? -1, states: shown.map((version) => statOf(context, version)), total: all.length };
}

function versionsOf(db: Db, lineage: string): Promise<VersionRow[]> {
  return contentsWhere(db, (where) => where('lineage', '=', asKey(lineage)));
}

export async function activity(context: Context, lineage: string): Promise<Answer<'activity'>> {
  return (await versionsOf(context.db, lineage)).map((version) => statOf(context, version));
}

/** A copied state can have one name in two places. Then it means the current version, or else the newer. */
export async function findVersion(db: Db, lineage: string, name: string | undefined): Promise<VersionRow | undefined> {
  if (name === undefined) return undefined;
  const versions = await versionsNamed(db, asKey(name), asKey(lineage));
  const version = versions.findLast(({ current }) => current) ?? versions.at(-1);
  // The caller knows it by the name that was asked for.
  return version && { ...version, name };
}

async function chooseVersion(db: Db, lineage: string, name: string | undefined): Promise<VersionRow> {
  const named = JSON.stringify(lineage);
  if (name === undefined) {
    const current = (await versionsOf(db, lineage)).findLast((version) => version.current);
    if (current) return current;
    const details = `No current state has the lineage ${named}. A past version needs its versionid.`;
    throw new ApiError(404, 'Failed to retrieve default version', details);
  }
  const version = await findVersion(db, lineage, name);
  if (version) return version;
  throw new ApiError(404, 'Failed to retrieve state', `The lineage ${named} has no version ${JSON.stringify(name)}.`);
}

type Module = Answer<'snapshot'>['modules'][number];

function resourceOf(line: string): Module['resources'][number] {
  const { type, name, index, attributes } = parseLine(line);
  const pairs = sortedKeys(attributes).map((key) => ({ key, value: goJson(attributes[key]) }));
  return { type, name, index: goIndex(index), attributes: pairs };
}

/** The text of an `Answer<'snapshot'>`. */
export async function snapshot(context: Context, lineage: string, name: string | undefined): Promise<LongText> {
  const { db } = context;
  const version = await chooseVersion(db, lineage, name);
  const heads = groupBy(await headsIn(db, version), ({ module }) => module);
  const outputs = groupBy(await outputsOf(db, version), ({ module }) => module);
  const paths = [...new Set(['', ...heads.keys(), ...outputs.keys()])].sort(compareText);
  const lines = linesIn(
    db,
    version,
    paths.flatMap((path) => heads.get(path) ?? []),
  );

  async function* moduleText(path: string): AsyncGenerator<string> {
    yield `${opening({ path }, 'resources')}[`;
    for (const at of heads.get(path)?.keys() ?? []) {
      yield (at > 0 ? ',' : '') + JSON.stringify(resourceOf((await lines.next()).value as string));
    }
    const own: Module['outputs'] = (outputs.get(path) ?? []).map(({ sensitive, name, value }) => {
      return { sensitive, name, value: goJson(value ?? null) };
    });
    yield `],"outputs":${JSON.stringify(own)}}`;
  }
  const { path, version_id, last_modified, terraform_version, serial } = statOf(context, version);
  const head = { path, version: { version_id, last_modified }, terraform_version, serial };
  return [opening(head, 'modules'), '[', joined(paths, moduleText), ']}'];
}
