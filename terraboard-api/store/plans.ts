import { dropUnusedLineages } from './retention.js';
import { asKey, type Db } from './tables.js';
import { noteLineage } from './versions.js';

export interface NewPlan {
  lineage: string;
  /** JSON: what the submitter said about it. */
  details: string;
  /** The redacted plan, compressed. */
  data: Uint8Array;
  /** The fingerprint of the rules that redacted it, which a replica may not yet share with the others. */
  redaction: string;
}

export async function addPlan(db: Db, plan: NewPlan): Promise<number> {
  const row = { ...plan, lineage: asKey(plan.lineage), created_at: Date.now() };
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
