// Applies changed redaction rules to a stored plan.
import { asObject, parseExact, stringifyExact } from '../state/json.js';
import { isRawState, readDocument } from '../state/read.js';
import type { Redactor } from '../state/redact.js';
import { compress, decompress } from './packing.js';
import type { Db } from './tables.js';

function redacted(text: string, redactor: Redactor): unknown {
  const plan = parseExact(text);
  if (!isRawState(asObject(plan))) {
    redactor.plan(plan);
    return plan;
  }
  // A store of format 1 can hold a state that was posted as a plan. Only the state reader knows its marks, and if that
  // cannot read it, nothing in it is known to be safe.
  const document = readDocument(Buffer.from(text), { redactor });
  if (document.kind !== 'state') return {};
  const { lineage, serial, resources, outputs } = document.state;
  return { state: { lineage, serial, resources, outputs } };
}

export async function redactPlan(db: Db, id: number, redactor: Redactor): Promise<void> {
  const row = await db.selectFrom('plans').select(['data', 'details']).where('id', '=', id).executeTakeFirst();
  // It may have been deleted meanwhile.
  if (!row) return;
  const attributes = JSON.parse(row.details) as Record<string, unknown>;
  redactor.resource({ mode: 'managed', type: 'plan', attributes });
  const columns = {
    data: compress(stringifyExact(redacted(decompress(row.data), redactor))),
    details: JSON.stringify(attributes),
    redaction: redactor.fingerprint,
  };
  await db.updateTable('plans').set(columns).where('id', '=', id).execute();
}
