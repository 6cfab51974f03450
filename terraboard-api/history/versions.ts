// The rows of versions, without their contents. A state's row names its current version: that is all "latest" means.
import { sql, type Expression, type ExpressionBuilder, type Selectable, type SqlBool } from 'kysely';
import type { Version } from '../../core/model/history.js';
import { compareText } from '../../core/model/values.js';
import { keyBatches, type Db, type Tables } from '../store/tables.js';

export interface VersionRow extends Omit<
  Selectable<Tables['versions']>,
  'instances' | 'outputs' | 'deposed' | 'summary'
> {
  source: string;
  path: string;
  /** 1 or 0. */
  current: number;
}

type Condition = (where: ExpressionBuilder<Tables, 'versions' | 'states'>) => Expression<SqlBool>;

/** Oldest first. Some backends tell the time only to the second, and some not at all. */
function compareAge(a: VersionRow, b: VersionRow): number {
  return (
    a.modified_at - b.modified_at ||
    (a.published_at ?? 0) - (b.published_at ?? 0) ||
    (a.serial ?? 0) - (b.serial ?? 0) ||
    compareText(b.state, a.state) ||
    a.id - b.id
  );
}

/** Oldest first. */
async function versionsWhere(db: Db, condition: Condition): Promise<VersionRow[]> {
  const rows = await db
    .selectFrom('versions')
    .innerJoin('states', 'states.id', 'versions.state')
    .select(['versions.id', 'state', 'source', 'path', 'digest', 'name', 'lineage', 'serial', 'terraform_version'])
    .select(['resource_count', 'modified_at', 'published_at', 'superseded_at', 'author'])
    .select(sql<number>`case when states.version = versions.id then 1 else 0 end`.as('current'))
    .where(condition)
    .execute();
  return rows.sort(compareAge);
}

export function currentVersions(db: Db): Promise<VersionRow[]> {
  return versionsWhere(db, (where) => where('versions.id', 'in', db.selectFrom('states').select('version')));
}

/** Oldest first. Terraboard's routes list content that has returned only once, at its newest time. */
export async function contentsWhere(db: Db, condition: Condition): Promise<VersionRow[]> {
  const rows = (await versionsWhere(db, condition)).sort((a, b) => a.current - b.current);
  return [...new Map(rows.map((row) => [row.digest + row.state, row])).values()].sort(compareAge);
}

/**
 * Versions are in the order in which they were published, whatever a backend's clock has said. One that was fetched from
 * the backend's history goes where its time puts it, but never last.
 */
function inOrder(byAge: VersionRow[]): VersionRow[] {
  const fetched = byAge.filter((row) => row.published_at === null).reverse();
  const published = byAge
    .filter((row) => row.published_at !== null)
    .sort((a, b) => a.current - b.current || (a.published_at ?? 0) - (b.published_at ?? 0) || a.id - b.id);
  const ordered: VersionRow[] = [];
  for (const row of published) {
    const older = row === published.at(-1) ? 0 : fetched.findLastIndex((each) => compareAge(each, row) > 0) + 1;
    ordered.push(...fetched.splice(older).reverse(), row);
  }
  return [...fetched.reverse(), ...ordered];
}

/** The versions of each state, oldest first. The current one is last. */
export async function historiesOf(db: Db, states: readonly string[]): Promise<Map<string, VersionRow[]>> {
  const histories = new Map<string, VersionRow[]>(states.map((state) => [state, []]));
  for (const batch of keyBatches([...histories.keys()])) {
    for (const row of await versionsWhere(db, (where) => where('state', 'in', batch)))
      histories.get(row.state)?.push(row);
  }
  return new Map([...histories].map(([state, rows]) => [state, inOrder(rows)]));
}

/** The versions that go by a name. One content can have had several ids in its backend, and each of them finds it. */
export function versionsNamed(db: Db, name: string, lineage?: string): Promise<VersionRow[]> {
  const aliases = db.selectFrom('backend_versions').select('version').where('name', '=', name);
  return contentsWhere(db, (where) =>
    where.and([
      ...(lineage === undefined ? [] : [where('lineage', '=', lineage)]),
      where.or([where('name', '=', name), where('versions.id', 'in', aliases)]),
    ]),
  );
}

export function versionOf(row: VersionRow): Version {
  const { id, name, lineage, serial, terraform_version, resource_count } = row;
  return {
    id,
    name,
    current: row.current === 1,
    lineage,
    serial,
    terraform_version,
    resource_count,
    modified_at: new Date(row.modified_at).toISOString(),
    published_at: row.published_at === null ? null : new Date(row.published_at).toISOString(),
  };
}
