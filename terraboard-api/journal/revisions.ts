// Finds a revision of the journal, and what differs between two of them.
import { ApiError } from '../../core/model/errors.js';
import { revisionNumber } from '../../core/model/resources.js';
import { timeOf } from '../../core/model/typed-time.js';
import type { SourceRecord } from '../store/records.js';
import type { Db, Tables } from '../store/tables.js';
import { statesAt, type PastState } from './chains.js';

export type PastRevision = Tables['journal_revisions'];

/** What a fleet depends on beside its states. */
export interface Setting {
  sources: SourceRecord[];
  adoptMachines: boolean;
}

/** Takes a fleet to another point of the journal, earlier or later. */
export interface Move extends Setting {
  /** The states that differ. */
  ids: string[];
  /** Those of them that the journal knew at that point. */
  states: PastState[];
}

/** As the resource API and a catalog have it. */
export function revisionText({ number, nonce }: PastRevision): string {
  return `${number}-${nonce}`;
}

export function revisionNumbered(db: Db, number: number): Promise<PastRevision | undefined> {
  return db.selectFrom('journal_revisions').selectAll().where('number', '=', number).executeTakeFirst();
}

/** Undefined if retention has removed it, or a restore has. */
export async function findRevision(db: Db, text: string): Promise<PastRevision | undefined> {
  const found = await revisionNumbered(db, revisionNumber(text));
  return found && revisionText(found) === text ? found : undefined;
}

export function oldestRevision(db: Db): Promise<PastRevision | undefined> {
  return db.selectFrom('journal_revisions').selectAll().orderBy('number').limit(1).executeTakeFirst();
}

/** The one that stood at a time; undefined before the journal. */
export function revisionAt(db: Db, time: number): Promise<PastRevision | undefined> {
  const query = db.selectFrom('journal_revisions').selectAll().where('time', '<=', time);
  return query.orderBy('time', 'desc').orderBy('number', 'desc').limit(1).executeTakeFirst();
}

export async function settingAt(db: Db, revision: number): Promise<Setting> {
  const query = db.selectFrom('journal_sources').selectAll().where('revision', '<=', revision);
  const row = await query.orderBy('revision', 'desc').limit(1).executeTakeFirst();
  return { sources: JSON.parse(row?.records ?? '[]') as SourceRecord[], adoptMachines: row?.adopt_machines === 1 };
}

async function isRestored(db: Db, revision: number): Promise<boolean> {
  return (await settingAt(db, revision)).sources.some(({ restored }) => restored);
}

/** The revision that was served at a time. It refuses a time of which the journal knows nothing. */
export async function requireRevisionAt(db: Db, time: number): Promise<PastRevision> {
  const found = await revisionAt(db, time);
  // Another replica's clock can be ahead of this one's, and the time of its event must still be answered.
  if (!found || time > Math.max(Date.now(), found.time)) {
    const oldest = await oldestRevision(db);
    const range = oldest ? `runs from ${timeOf(oldest.time)} to now, ${timeOf(Date.now())}` : 'is still empty';
    const side = found ? 'in the future' : 'before the journal';
    throw new ApiError(400, 'Outside the journal', `${timeOf(time)} is ${side}, which ${range}.`);
  }
  const next = await revisionNumbered(db, found.number + 1);
  if (next && time > found.time && (await isRestored(db, next.number)) && !(await isRestored(db, found.number))) {
    const gap = `between ${timeOf(found.time)} and ${timeOf(next.time)}`;
    throw new ApiError(400, 'Outside the journal', `The store was restored or copied, and has no record ${gap}.`);
  }
  return found;
}

/** The states with an entry after the earlier of two revisions, up to the later. */
export async function statesBetween(db: Db, one: number, other: number): Promise<string[]> {
  const rows = await db
    .selectFrom('journal')
    .select('state')
    .distinct()
    .where('revision', '>', Math.min(one, other))
    .where('revision', '<=', Math.max(one, other))
    .execute();
  return rows.map(({ state }) => state);
}

/** `from` is 0 for an empty fleet. */
export async function readMove(db: Db, from: number, to: number): Promise<Move> {
  const ids = await statesBetween(db, from, to);
  return { ...(await settingAt(db, to)), ids, states: await statesAt(db, ids, { revision: to }) };
}
