// Writes the journal, inside the commit that publishes.
import type { SourceRecord, StateRecord } from '../store/records.js';
import { keyBatches, type Db, type Tables } from '../store/tables.js';
import { chainColumns, statesAt } from './chains.js';
import { extend } from './patches.js';

/** A state's row, as a commit has just written it. */
export interface Publication {
  record: StateRecord;
  version: number | null;
  /** Absent if it publishes what it did. */
  discovery?: Uint8Array;
  renamedFrom?: string;
}

type Latest = Pick<Tables['journal'], 'version' | 'baseline'> & { record: StateRecord };

/** Hashes of content would let someone test guesses at a secret that later rules redact. No past answer needs them. */
export function recordText(record: StateRecord): string {
  return JSON.stringify({ ...record, token: null, current: record.current && { ...record.current, digest: '' } });
}

function latestRevision(db: Db): Promise<Tables['journal_revisions'] | undefined> {
  return db.selectFrom('journal_revisions').selectAll().orderBy('number', 'desc').limit(1).executeTakeFirst();
}

async function storedSources(db: Db): Promise<SourceRecord[]> {
  const rows = await db.selectFrom('sources').select('record').execute();
  return rows.map(({ record }) => JSON.parse(record) as SourceRecord);
}

/** Its time is never before the last one's, whatever the clocks of replicas say. */
export async function appendRevision(db: Db, number: number, nonce: string): Promise<void> {
  const time = Math.max(Date.now(), (await latestRevision(db))?.time ?? 0);
  await db.insertInto('journal_revisions').values({ number, nonce, time }).execute();
}

/** Notes the sources and settings as they stand in the store. */
export async function appendSources(db: Db, revision: number): Promise<void> {
  const { adopt_machines } = await db.selectFrom('head').select('adopt_machines').executeTakeFirstOrThrow();
  const records = JSON.stringify(await storedSources(db));
  await db.insertInto('journal_sources').values({ revision, records, adopt_machines }).execute();
}

async function latestEntries(db: Db, states: readonly string[]): Promise<Map<string, Latest>> {
  const latest = new Map<string, Latest>();
  for (const batch of keyBatches(states)) {
    const ids = db
      .selectFrom('journal')
      .select(({ fn }) => fn.max('id').as('id'))
      .where('state', 'in', batch)
      .groupBy('state');
    const query = db.selectFrom('journal').select(['state', 'version', 'baseline', 'record']).where('id', 'in', ids);
    for (const row of await query.execute()) {
      latest.set(row.state, { ...row, record: JSON.parse(row.record) as StateRecord });
    }
  }
  return latest;
}

/** The entry is of the version before it, which has turned out to be the end of its apply. */
function settles({ record }: Publication, before: Latest | undefined): boolean {
  return record.status === 'loaded' && record.settled && before?.record.settled === false;
}

/** Whether an apply caused it, and not the configuration, an operator or the state's absence. */
function isWritten(each: Publication, before: Latest | undefined): boolean {
  return each.version !== null && (each.version !== before?.version || settles(each, before));
}

type Content = ReturnType<typeof chainColumns>;

async function contentColumns(db: Db, each: Publication, revision: number, isFirst: boolean): Promise<Content> {
  if (!each.discovery) return each.record.current && !isFirst ? { whole: 0, declarations: null } : chainColumns([]);
  // The journal's own copy is what a reader will patch, and after a redaction it can differ from the state's row.
  const [known] = isFirst ? [] : await statesAt(db, [each.record.id], { revision });
  return chainColumns(extend(known?.chain ?? [], each.discovery));
}

/** `advanced` says whether the commit made a revision. Call it once the commit's sources are written. */
export async function appendEntries(db: Db, publications: readonly Publication[], advanced: boolean): Promise<void> {
  const revision = publications.length > 0 && (await latestRevision(db));
  if (!revision) return;
  const time = advanced ? revision.time : Math.max(Date.now(), revision.time);
  const neverRead = new Set((await storedSources(db)).flatMap((each) => (each.lastSuccess === null ? each.name : [])));
  const latest = await latestEntries(
    db,
    publications.map(({ record, renamedFrom }) => renamedFrom ?? record.id),
  );

  for (const each of publications) {
    const { record } = each;
    const before = latest.get(each.renamedFrom ?? record.id);
    // A state's timeline shows that a version settled, although no answer may change.
    if (!advanced && !settles(each, before)) continue;
    await db
      .insertInto('journal')
      .values({
        revision: revision.number,
        time,
        state: record.id,
        record: recordText(record),
        version: each.version,
        ...(await contentColumns(db, each, revision.number, !before)),
        baseline: Number(neverRead.has(record.source) || (before?.baseline === 1 && before.record.incomplete)),
        written: Number(isWritten(each, before)),
        renamed_from: each.renamedFrom ?? null,
      })
      .execute();
  }
}
