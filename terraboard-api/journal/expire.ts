// Retention. The journal keeps the fleet that stood at the cut, and all that came after it.
import type { Db } from '../store/tables.js';
import { chainColumns, statesAt } from './chains.js';
import { wholeOf } from './patches.js';
import { revisionAt } from './revisions.js';
import { progressOf } from './steps.js';

export interface Cut {
  revision: number;
  /** Those with several entries up to it. */
  states: string[];
}

/** Refuses earlier times and cursors from here on, so that the states can then be cut one by one. */
export async function cutJournal(db: Db, time: number): Promise<Cut> {
  // What has yet to be replayed stays, or its events would be lost.
  const revision = Math.min((await revisionAt(db, time))?.number ?? 0, (await progressOf(db)).replayed);
  const standing = db
    .selectFrom('journal_sources')
    .select(({ fn }) => fn.max('revision').as('revision'))
    .where('revision', '<=', revision);
  await db.deleteFrom('journal_sources').where('revision', '<', standing).execute();
  await db.deleteFrom('journal_revisions').where('number', '<', revision).execute();
  await db.deleteFrom('events').where('revision', '<=', revision).execute();
  const rows = await db
    .selectFrom('journal')
    .select('state')
    .where('revision', '<=', revision)
    .groupBy('state')
    .having(({ fn }) => fn.countAll(), '>', 1)
    .execute();
  return { revision, states: rows.map(({ state }) => state) };
}

/** Leaves a state one entry up to the cut, which has all that it published then. */
export async function cutState(db: Db, state: string, revision: number): Promise<void> {
  const [{ chain } = { chain: [] }] = await statesAt(db, [state], { revision });
  const entries = db.selectFrom('journal').select('id').where('state', '=', state).where('revision', '<=', revision);
  const { id } = await entries.orderBy('id', 'desc').limit(1).executeTakeFirstOrThrow();
  await db
    .updateTable('journal')
    .set(chainColumns(wholeOf(chain)))
    .where('id', '=', id)
    .execute();
  await db.deleteFrom('journal').where('state', '=', state).where('id', '<', id).execute();
}
