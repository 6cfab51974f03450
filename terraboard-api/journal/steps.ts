// The store's side of the replay. A step goes from one fleet that was served to the next, so the revisions at which the
// server answered 503 count as one.
import { groupBy } from '../../fleet/collections.js';
import type { StateRecord } from '../store/records.js';
import type { Db, Tables } from '../store/tables.js';
import { isReady } from '../sync/readiness.js';
import { soleAuthor } from './author.js';
import { statesAt } from './chains.js';
import { findRevision, oldestRevision, revisionNumbered, revisionText, settingAt, type Move } from './revisions.js';

/** The publication that is behind a change. */
export interface Cause {
  state: string;
  serial: number | null;
  /** Null also if no apply caused it, or if those of several people did. */
  who: string | null;
}

/** What a step published of one state. */
export interface StepCause extends Cause {
  /** Who removed the declarations that were held until this step. They may have waited through several applies. */
  remover: string | null;
}

/** Where the replay stands. Events are stored only if it still stands there. */
export type Progress = Pick<Tables['head'], 'replayed' | 'rewritten'>;

export interface Step extends Progress {
  /** Revisions as text. `from` is empty at the journal's beginning. */
  from: string;
  to: string;
  causes: StepCause[];
  /** If a source was first read during the step: takes the fleet back from `to`, to where it had only that baseline. */
  toBaseline?: Move;
}

export type EventRow = Omit<Tables['events'], 'revision' | 'position'>;

type Entry = Pick<Tables['journal'], 'state' | 'baseline' | 'written' | 'record'> & { id: number };

export function progressOf(db: Db): Promise<Progress> {
  return db.selectFrom('head').select(['replayed', 'rewritten']).executeTakeFirstOrThrow();
}

/** The first revision after `from` that was served. `last` is known to be one. */
async function nextServed(db: Db, from: number, last: number): Promise<number> {
  let revision = from + 1;
  while (revision < last && !isReady((await settingAt(db, revision)).sources)) {
    const later = db.selectFrom('journal_sources').select('revision').where('revision', '>', revision);
    revision = (await later.orderBy('revision').limit(1).executeTakeFirst())?.revision ?? last;
  }
  return Math.min(revision, last);
}

/** Where the step that holds a revision began. */
export async function lastServedBefore(db: Db, revision: number): Promise<number> {
  const oldest = (await oldestRevision(db))?.number ?? 0;
  let earlier = revision - 1;
  while (earlier > oldest && !isReady((await settingAt(db, earlier)).sources)) earlier--;
  return Math.max(earlier, oldest);
}

function recordOf({ record }: Pick<Entry, 'record'>): StateRecord {
  return JSON.parse(record) as StateRecord;
}

/** Whether `who` wrote every version before this entry, back to when the state last held nothing. */
async function isSoleWriterOfHold(db: Db, { state, id }: Entry, who: string): Promise<boolean> {
  const latest = db.selectFrom('journal').select(['id', 'written', 'record']).where('state', '=', state);
  for (let before = id; ;) {
    const entry = await latest.where('id', '<', before).orderBy('id', 'desc').limit(1).executeTakeFirst();
    if (!entry) return false;
    const { held, current } = recordOf(entry);
    if (held === 0) return true;
    if (entry.written && current?.who !== who) return false;
    before = entry.id;
  }
}

async function causeOf(db: Db, entries: readonly Entry[]): Promise<StepCause> {
  const [first, last] = [entries[0] as Entry, entries.at(-1) as Entry];
  const who = soleAuthor(entries.filter(({ written }) => written).map((entry) => recordOf(entry).current?.who ?? null));
  const { current, settled } = recordOf(last);
  // A hold ends only when the state settles, so the many versions of one apply need not each look back.
  const isShared = who !== null && settled && !(await isSoleWriterOfHold(db, first, who));
  return { state: last.state, serial: current?.serial ?? null, who, remover: isShared ? null : who };
}

async function moveToBaseline(
  db: Db,
  byState: Map<string, Entry[]>,
  from: number,
): Promise<Pick<Move, 'ids' | 'states'>> {
  const move: Pick<Move, 'ids' | 'states'> = { ids: [], states: [] };
  for (const [state, entries] of byState) {
    if (entries.at(-1)?.baseline) continue;
    const entry = entries.findLast(({ baseline }) => baseline)?.id;
    move.ids.push(state);
    move.states.push(...(await statesAt(db, [state], entry === undefined ? { revision: from } : { entry })));
  }
  return move;
}

/** The next step towards a revision that is served. Undefined if there is none, or the journal has left that one behind. */
export async function nextStep(db: Db, served: string): Promise<Step | undefined> {
  const progress = await progressOf(db);
  const { replayed, rewritten } = progress;
  const last = await findRevision(db, served);
  if (!last || last.number <= replayed || last.number < rewritten) return undefined;

  const from = await revisionNumbered(db, replayed);
  const to = (await revisionNumbered(db, await nextServed(db, replayed, last.number))) ?? last;
  const entries = await db
    .selectFrom('journal')
    .select(['id', 'state', 'baseline', 'written', 'record'])
    .where('revision', '>', replayed)
    .where('revision', '<=', to.number)
    .orderBy('id')
    .execute();
  const byState = groupBy(entries, ({ state }) => state);
  const toBaseline = entries.some(({ baseline }) => baseline)
    ? { ...(await settingAt(db, to.number)), ...(await moveToBaseline(db, byState, replayed)) }
    : undefined;
  const causes: StepCause[] = [];
  for (const own of byState.values()) causes.push(await causeOf(db, own));
  return { ...progress, from: from ? revisionText(from) : '', to: revisionText(to), causes, toBaseline };
}

/** Some of a step's events. No reader sees them before the last of its parts is stored. */
export interface StepPart extends Progress {
  to: string;
  rows: readonly EventRow[];
  position: number;
  isLast: boolean;
}

/** It stores nothing if another replica has finished the step, or a redaction came between. Call it with the head locked. */
export async function storeStep(db: Db, part: StepPart): Promise<void> {
  const { replayed, rewritten } = await progressOf(db);
  const revision = await findRevision(db, part.to);
  if (!revision || replayed !== part.replayed || rewritten !== part.rewritten) return;
  const values = part.rows.map((row, at) => ({ ...row, revision: revision.number, position: part.position + at }));
  const insert = db.insertInto('events').onConflict((conflict) => conflict.doNothing());
  if (values.length > 0) await insert.values(values).execute();
  if (part.isLast) await db.updateTable('head').set({ replayed: revision.number }).execute();
}
