// What is published: commits go in, and every process that shares the store reads the same changes out.
import { randomBytes } from 'node:crypto';
import { appendEntries, appendRevision, appendSources, type Publication } from '../journal/append.js';
import type { SourceRecord, StateRecord } from './records.js';
import type { Db } from './tables.js';
import { addCurrentVersion, moveVersions, supersede, type NewVersion } from './versions.js';

/** A follower that is further behind gets a full answer. */
const REVISIONS_KEPT = 1000;

export interface StateWrite {
  record: StateRecord;
  /** Absent if the content is what it was. */
  version?: NewVersion;
  discovery?: Uint8Array;
  /** The id that the state had before its source was renamed. Its versions move here. */
  renamedFrom?: string;
  /** Whether the resource API now says something else of this state. */
  changed: boolean;
}

export interface Commit {
  states: StateWrite[];
  sources: SourceRecord[];
  removedSources?: string[];
  adoptMachines?: boolean;
  /** Whether it makes a new revision. */
  advance: boolean;
}

export interface StoredState {
  record: StateRecord;
  version: number | null;
  discovery: Uint8Array | null;
  revision: number;
}

export interface Revision {
  number: number;
  nonce: string;
}

/** How far a reader of changes has come. */
export interface Position {
  sequence: number;
  revision: Revision | undefined;
}

export interface Changes {
  /** Whether these replace everything that the reader has. */
  full: boolean;
  sequence: number;
  /** The new ones, oldest first. */
  revisions: Revision[];
  oldestRevision: number;
  adoptMachines: boolean;
  /** All of them, each with the number of the last request for a cycle. */
  sources: { record: SourceRecord; requested: number }[];
  states: StoredState[];
}

async function advanceRevision(db: Db): Promise<number> {
  const last = await db.selectFrom('revisions').select('number').orderBy('number', 'desc').limit(1).executeTakeFirst();
  const number = (last?.number ?? 0) + 1;
  const nonce = randomBytes(6).toString('hex');
  await db.insertInto('revisions').values({ number, nonce }).execute();
  await appendRevision(db, number, nonce);
  await db
    .deleteFrom('revisions')
    .where('number', '<=', number - REVISIONS_KEPT)
    .execute();
  return number;
}

async function writeState(db: Db, write: StateWrite, sequence: number, revision: number): Promise<Publication> {
  const { id, source, path, current } = write.record;
  const before = await db.selectFrom('states').select('version').where('id', '=', id).executeTakeFirst();
  const previous = write.renamedFrom ? await moveVersions(db, write.renamedFrom, id) : (before?.version ?? null);
  if (!current && previous !== null) await supersede(db, previous, Date.now());
  const version = write.version ? await addCurrentVersion(db, id, write.version, previous) : previous;
  const columns = {
    record: JSON.stringify(write.record),
    version: current ? version : null,
    sequence,
    ...((write.discovery || !current) && { discovery: write.discovery ?? null }),
    ...(write.changed && { revision }),
    ...(write.version && { backfilled: 0 }),
  };
  if (before) await db.updateTable('states').set(columns).where('id', '=', id).execute();
  else
    await db
      .insertInto('states')
      .values({ id, source, path, revision: 0, ...columns })
      .execute();
  return { ...write, version: columns.version };
}

/** Call it inside a transaction. */
export async function writeCommit(db: Db, commit: Commit): Promise<void> {
  const { sequence } = await db
    .updateTable('head')
    .set((column) => ({ sequence: column('sequence', '+', 1) }))
    .$if(commit.adoptMachines !== undefined, (update) => update.set({ adopt_machines: Number(commit.adoptMachines) }))
    .returning('sequence')
    .executeTakeFirstOrThrow();
  const revision = commit.advance ? await advanceRevision(db) : 0;
  const publications: Publication[] = [];
  for (const write of commit.states) publications.push(await writeState(db, write, sequence, revision));
  for (const name of commit.removedSources ?? []) await db.deleteFrom('sources').where('name', '=', name).execute();
  for (const source of commit.sources) {
    const record = JSON.stringify(source);
    await db
      .insertInto('sources')
      .values({ name: source.name, record })
      .onConflict((conflict) => conflict.column('name').doUpdateSet({ record }))
      .execute();
  }
  const namesSources = commit.sources.length > 0 || commit.removedSources || commit.adoptMachines !== undefined;
  if (commit.advance && namesSources) await appendSources(db, revision);
  await appendEntries(db, publications, commit.advance);
}

/** Call it inside a transaction that sees one snapshot. */
export async function readChanges(db: Db, since: Position): Promise<Changes> {
  const head = await db.selectFrom('head').selectAll().executeTakeFirstOrThrow();
  const from = (number: number): Promise<Revision[]> =>
    db.selectFrom('revisions').selectAll().where('number', '>=', number).orderBy('number').execute();
  const [own, ...later] = since.revision ? await from(since.revision.number) : [];
  // A position that this store never passed through means that a backup was restored.
  const full = !own || own.nonce !== since.revision?.nonce || head.sequence < since.sequence;
  const revisions = full ? await from(0) : later;
  const sources = await db.selectFrom('sources').selectAll().execute();
  const states = await db
    .selectFrom('states')
    .select(['record', 'version', 'discovery', 'revision'])
    .where('sequence', '>', full ? 0 : since.sequence)
    .execute();
  return {
    full,
    sequence: head.sequence,
    revisions,
    oldestRevision: (revisions.at(-1)?.number ?? 0) - REVISIONS_KEPT,
    adoptMachines: head.adopt_machines === 1,
    sources: sources.map(({ record, requested }) => ({ record: JSON.parse(record) as SourceRecord, requested })),
    states: states.map((row) => ({ ...row, record: JSON.parse(row.record) as StateRecord })),
  };
}
