// Applies changed redaction rules to the journal.
import { packDeclarations } from '../store/declarations.js';
import type { Declarations } from '../../fleet/holding.js';
import { writeCommit } from '../store/ledger.js';
import type { StateRecord } from '../store/records.js';
import type { Db } from '../store/tables.js';
import { chainColumns } from './chains.js';
import { extend, partOf, type Chain } from './patches.js';
import { lastServedBefore, progressOf } from './steps.js';

/** Gives what an entry published, under the new rules. It may change `published`. */
export type Redact = (published: Declarations) => Declarations;

/** Gives the revision of the first entry that changed. From there on each is stored again, as its patch is another. */
async function rewriteEntries(db: Db, state: string, redact: Redact): Promise<number | undefined> {
  let stored: Chain = [];
  let rewritten: Chain = [];
  let first: number | undefined;
  const ids = await db.selectFrom('journal').select('id').where('state', '=', state).orderBy('id').execute();
  for (const { id } of ids) {
    const entry = await db.selectFrom('journal').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
    stored = [...(entry.whole ? [] : stored), ...(entry.declarations ? [entry.declarations] : [])];
    if (stored.length === 0) rewritten = [];
    if (!entry.declarations) continue;
    // Through text, since the items share members.
    const text = JSON.stringify({ resources: partOf(stored, 'resources'), machines: partOf(stored, 'machines') });
    const { resources, machines } = redact(JSON.parse(text) as Declarations);
    if (JSON.stringify({ resources, machines }) !== text) first ??= entry.revision;
    rewritten = first === undefined ? stored : extend(rewritten, packDeclarations({ resources, machines }));
    if (first !== undefined)
      await db.updateTable('journal').set(chainColumns(rewritten)).where('id', '=', id).execute();
  }
  return first;
}

/** A state's ids, with those that it had before its source was renamed. */
async function idsOf(db: Db, state: string): Promise<Set<string>> {
  const ids = new Set([state]);
  for (const id of ids) {
    const rows = await db.selectFrom('journal').select('renamed_from').distinct().where('state', '=', id).execute();
    for (const { renamed_from } of rows) if (renamed_from !== null) ids.add(renamed_from);
  }
  return ids;
}

/**
 * Call it for a state, in a transaction, once the state's own row has been redacted. If anything changed, the events
 * from there on are removed, and the replay works them out again under the same ids.
 */
export async function redactJournal(db: Db, state: string, redact: Redact): Promise<void> {
  const changed: number[] = [];
  for (const id of await idsOf(db, state)) {
    const first = await rewriteEntries(db, id, redact);
    if (first !== undefined) changed.push(first);
  }
  if (changed.length === 0) return;

  // The journal must end in exactly what is served. The new revision also tells every replica that it was rewritten.
  const row = await db
    .selectFrom('states')
    .select(['record', 'discovery'])
    .where('id', '=', state)
    .executeTakeFirstOrThrow();
  const write = { record: JSON.parse(row.record) as StateRecord, discovery: row.discovery ?? undefined, changed: true };
  await writeCommit(db, { states: [write], sources: [], advance: true });

  const replayed = Math.min((await progressOf(db)).replayed, await lastServedBefore(db, Math.min(...changed)));
  const latest = db.selectFrom('journal_revisions').select(({ fn }) => fn.max('number').as('number'));
  await db.deleteFrom('events').where('revision', '>', replayed).execute();
  await db.updateTable('head').set({ replayed, rewritten: latest }).execute();
}
