// Reads submitted plans back.
import type { Selectable } from 'kysely';
import { decompress } from '../store/packing.js';
import { asKey, type Db, type Tables } from '../store/tables.js';

export interface PlanRow extends Pick<Selectable<Tables['plans']>, 'id' | 'lineage' | 'created_at' | 'details'> {
  lineage_id: number;
  lineage_created_at: number;
}

export interface PlanSelection {
  id?: number;
  lineage?: string;
  limit?: number;
  offset?: number;
}

/** Newest first, without the plans themselves. */
export async function findPlans(db: Db, selection: PlanSelection): Promise<{ total: number; rows: PlanRow[] }> {
  const { id, lineage, limit = Number.MAX_SAFE_INTEGER, offset = 0 } = selection;
  let plans = db.selectFrom('plans');
  if (id !== undefined) plans = plans.where('plans.id', '=', id);
  if (lineage !== undefined) plans = plans.where('plans.lineage', '=', asKey(lineage));
  const { total } = await plans.select(db.fn.countAll<number>().as('total')).executeTakeFirstOrThrow();
  const rows = await plans
    .innerJoin('lineages', 'lineages.lineage', 'plans.lineage')
    .select(['plans.id', 'plans.lineage', 'plans.created_at', 'details'])
    .select(['lineages.id as lineage_id', 'lineages.created_at as lineage_created_at'])
    .orderBy('plans.id', 'desc')
    .limit(limit)
    .offset(offset)
    .execute();
  return { total, rows };
}

/** The JSON of a plan, as it was redacted. */
export async function planText(db: Db, id: number): Promise<string> {
  return decompress((await db.selectFrom('plans').select('data').where('id', '=', id).executeTakeFirstOrThrow()).data);
}
