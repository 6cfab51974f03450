// Lists and counts that the versions' summaries can give, without an instance being read.
import { compareText } from '../../core/model/values.js';
import type { TypeSummary } from '../store/packing.js';
import type { Db } from '../store/tables.js';
import { tally } from './contents.js';
import { readSummary } from './parts.js';

/** Over all history, in order. Most versions of a state have the same summary, which is then read once. */
export async function distinctValues(db: Db, pick: (summary: TypeSummary) => string[]): Promise<string[]> {
  const values = new Set<string>();
  for (const { summary } of await db.selectFrom('versions').select('summary').distinct().execute()) {
    for (const value of readSummary(summary).flatMap(pick)) values.add(value);
  }
  return [...values].sort(compareText);
}

/** The instances of each type in the current versions. */
export async function countTypes(db: Db): Promise<[type: string, count: number][]> {
  const rows = await db
    .selectFrom('states')
    .innerJoin('versions', 'versions.id', 'states.version')
    .select('summary')
    .execute();
  return tally(rows.flatMap(({ summary }) => readSummary(summary)).map(({ type, count }) => [type, count]));
}

export async function terraformVersions(db: Db): Promise<string[]> {
  const rows = await db.selectFrom('versions').select('terraform_version').distinct().execute();
  return rows.flatMap((row) => row.terraform_version || []);
}
