// Applies changed redaction rules to what is already stored. Each step can be repeated, so a crash loses nothing.
import type { Declarations } from '../../fleet/holding.js';
import { redactJournal } from '../journal/redact.js';
import { discover } from '../state/discover.js';
import type { State } from '../state/document.js';
import { parseExact, stringifyExact } from '../state/json.js';
import type { ReadingRules } from '../state/rules.js';
import { createRedactor, type Redactor } from '../state/redact.js';
import { readState } from './contents.js';
import { packDeclarations, unpackDeclarations } from './declarations.js';
import { writeCommit } from './ledger.js';
import { compress, decompress, packVersion } from './packing.js';
import type { StateRecord } from './records.js';
import { dropUnusedInstances } from './retention.js';
import type { Db } from './tables.js';
import { addInstances, contentColumns } from './versions.js';

/** Runs work in a transaction of its own. */
type Transact = (work: (db: Db) => Promise<void>) => Promise<void>;

function redactDeclarations(declarations: Declarations, redactor: Redactor): Declarations {
  for (const resource of declarations.resources) redactor.resource(resource);
  for (const { type, tags } of declarations.machines)
    redactor.resource({ mode: 'managed', type, attributes: { tags } });
  return declarations;
}

function redactHeld({ resources, machines }: Declarations, redactor: Redactor): Declarations {
  // Unpacked resources share members, and redaction works in place.
  const copies = resources.filter((each) => each.held).map((each) => structuredClone(each));
  return redactDeclarations({ resources: copies, machines: machines.filter((each) => each.held) }, redactor);
}

async function redactState(db: Db, id: string, redactor: Redactor, rules: ReadingRules): Promise<void> {
  const row = await db.selectFrom('states').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
  const record = JSON.parse(row.record) as StateRecord;
  let current: State | undefined;

  for (const stored of await db
    .selectFrom('versions')
    .select(['id', 'digest', 'name'])
    .where('state', '=', id)
    .execute()) {
    const state = await readState(db, stored.id);
    for (const resource of state.resources) redactor.resource(resource);
    for (const output of state.outputs) redactor.output(output);
    const packed = packVersion(state);
    if (stored.id === row.version && record.current) [current, record.current.digest] = [state, packed.digest];
    if (packed.digest === stored.digest) continue;
    await addInstances(db, id, packed.pack);
    // The old digest would let someone test guesses at the secret.
    const name = stored.name === stored.digest ? packed.digest : stored.name;
    await db
      .updateTable('versions')
      .set({ name, ...contentColumns(packed) })
      .where('id', '=', stored.id)
      .execute();
  }
  await dropUnusedInstances(db, id);
  if (!current) return;

  const held = redactHeld(unpackDeclarations(row.discovery), redactor);
  const live = discover(current.resources, rules.machines);
  const discovery = packDeclarations({
    resources: [...live.resources, ...held.resources],
    machines: [...live.machines, ...held.machines],
  });
  if (JSON.stringify(record) === row.record && row.discovery && Buffer.compare(discovery, row.discovery) === 0) return;
  await writeCommit(db, { states: [{ record, discovery, changed: true }], sources: [], advance: true });
}

async function redactPlan(db: Db, id: number, redactor: Redactor): Promise<void> {
  const { data, details } = await db
    .selectFrom('plans')
    .select(['data', 'details'])
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
  const plan = parseExact(decompress(data));
  redactor.plan(plan);
  const attributes = JSON.parse(details) as Record<string, unknown>;
  redactor.resource({ mode: 'managed', type: 'plan', attributes });
  const columns = {
    data: compress(stringifyExact(plan)),
    details: JSON.stringify(attributes),
    redaction: redactor.fingerprint,
  };
  await db.updateTable('plans').set(columns).where('id', '=', id).execute();
}

export async function redactAgain(db: Db, transact: Transact, rules: ReadingRules): Promise<void> {
  const redactor = createRedactor(rules.redaction);
  for (const { id } of await db.selectFrom('states').select('id').execute()) {
    await transact(async (transaction) => {
      await redactState(transaction, id, redactor, rules);
      await redactJournal(transaction, id, (published) => redactDeclarations(published, redactor));
    });
  }
  for (const { id } of await db
    .selectFrom('plans')
    .select('id')
    .where('redaction', '!=', redactor.fingerprint)
    .execute()) {
    await transact((transaction) => redactPlan(transaction, id, redactor));
  }
}
