import type { PlanDetails } from '../../core/model/terraboard.js';
import { summarisePlan } from '../plans/summary.js';
import { decompress } from './packing.js';
import { dropUnusedLineages } from './retention.js';
import { asKey, type Db, type Tables } from './tables.js';
import { noteLineage } from './versions.js';

/** Its `redaction` is the fingerprint of the rules that redacted it, which a replica may not yet share with the others. */
export type NewPlan = Omit<Tables['plans'], 'id' | 'created_at'>;

export async function addPlan(db: Db, plan: NewPlan): Promise<number> {
  const row = { ...plan, lineage: asKey(plan.lineage), state: plan.state && asKey(plan.state), created_at: Date.now() };
  await noteLineage(db, row.lineage, row.created_at);
  return (await db.insertInto('plans').values(row).returning('id').executeTakeFirstOrThrow()).id;
}

/** Removes one plan, or all that were submitted before a time, and gives how many there were. */
export async function removePlans(db: Db, which: { id: number } | { before: number }): Promise<number> {
  const plans = db.deleteFrom('plans');
  const chosen = 'id' in which ? plans.where('id', '=', which.id) : plans.where('created_at', '<', which.before);
  const removed = await chosen.returning('lineage').execute();
  await dropUnusedLineages(db, removed);
  return removed.length;
}

/** For the plans of a format 1 store, one at a time. */
export async function summarisePlans(db: Db): Promise<void> {
  for (const { id, details } of await db.selectFrom('plans').select(['id', 'details']).execute()) {
    const { data } = await db.selectFrom('plans').select('data').where('id', '=', id).executeTakeFirstOrThrow();
    const summary = summarisePlan(JSON.parse(decompress(data)), (JSON.parse(details) as PlanDetails).exit_code);
    await db
      .updateTable('plans')
      .set({ summary: JSON.stringify(summary) })
      .where('id', '=', id)
      .execute();
  }
}
