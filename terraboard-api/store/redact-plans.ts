// Applies changed redaction rules to a stored plan.
import { noteSecretChanges, type SecretChanges } from '../plans/secrets.js';
import { asObject, parseExact, stringifyExact } from '../state/json.js';
import { isRawState, readDocument } from '../state/read.js';
import type { Redactor } from '../state/redact.js';
import { compress, decompress } from './packing.js';
import type { Db } from './tables.js';

function redacted(text: string, redactor: Redactor, known?: SecretChanges): [plan: unknown, secrets?: SecretChanges] {
  const plan = parseExact(text);
  if (!isRawState(asObject(plan))) return [plan, noteSecretChanges(plan, () => redactor.plan(plan), known)];
  // A store of format 1 can hold a state that was posted as a plan. Only the state reader knows its marks, and if that
  // cannot read it, nothing in it is known to be safe.
  const document = readDocument(Buffer.from(text), { redactor });
  if (document.kind !== 'state') return [{}];
  const { lineage, serial, resources, outputs } = document.state;
  return [{ state: { lineage, serial, resources, outputs } }];
}

export async function redactPlan(db: Db, id: number, redactor: Redactor): Promise<void> {
  const row = await db
    .selectFrom('plans')
    .select(['data', 'details', 'secrets'])
    .where('id', '=', id)
    .executeTakeFirst();
  // It may have been deleted meanwhile.
  if (!row) return;
  const attributes = JSON.parse(row.details) as Record<string, unknown>;
  redactor.resource({ mode: 'managed', type: 'plan', attributes });
  const known = row.secrets === null ? undefined : (JSON.parse(row.secrets) as SecretChanges);
  const [plan, secrets] = redacted(decompress(row.data), redactor, known);
  const columns = {
    data: compress(stringifyExact(plan)),
    secrets: known && secrets ? JSON.stringify(secrets) : null,
    details: JSON.stringify(attributes),
    redaction: redactor.fingerprint,
  };
  await db.updateTable('plans').set(columns).where('id', '=', id).execute();
}
