// The store's side of the replay. A step goes from one fleet that was served to the next, so the revisions at which the
// server answered 503 count as one.
import { groupBy } from '../../fleet/collections.js';
import type { StateRecord } from '../store/records.js';
import type { Db, Tables } from '../store/tables.js';
import { isReady } from '../sync/readiness.js';
import { statesAt } from './chains.js';
import { oldestRevision, revisionNumber, revisionNumbered, revisionText, settingAt, type Move } from './revisions.js';

/** The publication that is behind a change. */
export interface Cause {
  state: string;
  serial: number | null;
  /** Null also if no apply caused it, or if those of several people did. */
  who: string | null;
}

/** Where the replay stands. Events are stored only if it still stands there. */
export type Progress = Pick<Tables['head'], 'replayed' | 'rewritten'>;

export interface Step extends Progress {
  /** Revisions as text. `from` is empty at the journal's beginning. */
  from: string;
  to: string;
  causes: Cause[];
  /** If a source was first read during the step: takes the fleet back from `to`, to where it had only that baseline. */
  toBaseline?: Move;
}

export type EventRow = Omit<Tables['events'], 'revision' | 'position'>;

type Entry = Pick<Tables['journal'], 'state' | 'baseline' | 'written' | 'record'> & { id: number };

/** Well under the number of parameters that either database takes in one statement. */
const ROWS_PER_INSERT = 500;

/** Who did something of which each part has an author, or none that is known. It never guesses. */
export function soleAuthor(authors: readonly (string | null)[]): string | null {
  return new Set(authors).size === 1 ? (authors[0] ?? null) : null;
}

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

function currentOf({ record }: Entry): StateRecord['current'] {
  return (JSON.parse(record) as StateRecord).current;
}

function causeOf(entries: readonly Entry[]): Cause {
  const last = entries.at(-1) as Entry;
  const authors = entries.filter(({ written }) => written).map((entry) => currentOf(entry)?.who ?? null);
  return { state: last.state, serial: currentOf(last)?.serial ?? null, who: soleAuthor(authors) };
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
  const last = await revisionNumbered(db, revisionNumber(served));
  if (!last || revisionText(last) !== served || last.number <= replayed || last.number < rewritten) return undefined;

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
  const causes = [...byState.values()].map(causeOf);
  return { ...progress, from: from ? revisionText(from) : '', to: revisionText(to), causes, toBaseline };
}

/** Stores a step's events, unless another replica has, or a redaction came between. Call it with the head locked. */
export async function finishStep(db: Db, step: Progress & { to: string }, rows: readonly EventRow[]): Promise<void> {
  const { replayed, rewritten } = await progressOf(db);
  const revision = await revisionNumbered(db, revisionNumber(step.to));
  if (replayed !== step.replayed || rewritten !== step.rewritten) return;
  if (!revision || revisionText(revision) !== step.to) return;
  for (let first = 0; first < rows.length; first += ROWS_PER_INSERT) {
    const values = rows
      .slice(first, first + ROWS_PER_INSERT)
      .map((row, at) => ({ ...row, revision: revision.number, position: first + at }));
    await db.insertInto('events').values(values).execute();
  }
  await db.updateTable('head').set({ replayed: revision.number }).execute();
}
