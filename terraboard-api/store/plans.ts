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
