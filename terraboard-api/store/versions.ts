// Writes versions. A version is its content, and shares unchanged instances with the rest of its state's history.
import { countHashes, filterPack, splitHashes, type Pack, type PackedVersion } from './packing.js';
import { asKey, type Db, type Tables } from './tables.js';

/** What the backend said of a version. */
export interface Origin {
  backendId?: string;
  modifiedAt?: number;
}

export type NewVersion = PackedVersion & Origin;

/** One that the backend had replaced before Kabang saw it. */
export type PastVersion = NewVersion & { supersededAt?: number };

export async function addInstances(db: Db, state: string, pack: Pack): Promise<void> {
  const stored = await db.selectFrom('packs').select('hashes').where('state', '=', state).execute();
  const known = new Set(stored.flatMap(({ hashes }) => splitHashes(hashes)));
  const fresh = filterPack(pack, (hash) => !known.has(hash));
  if (fresh)
    await db
      .insertInto('packs')
      .values({ state, ...fresh })
      .execute();
}

type Content = Pick<Tables['versions'], 'digest' | 'instances' | 'outputs' | 'summary'>;

export function contentColumns(version: PackedVersion): Content {
  const { digest, pack, outputs, summary } = version;
  return { digest, instances: pack.hashes, outputs, summary };
}

export async function noteLineage(db: Db, lineage: string, now: number): Promise<void> {
  await db
    .insertInto('lineages')
    .values({ lineage, created_at: now })
    .onConflict((conflict) => conflict.column('lineage').doNothing())
    .execute();
}

export async function noteBackendVersion(db: Db, state: string, name: string, version: number | null): Promise<void> {
  await db
    .insertInto('backend_versions')
    .values({ state, name: asKey(name), version })
    .onConflict((conflict) => conflict.columns(['state', 'name']).doUpdateSet({ version }))
    .execute();
}

async function findVersion(db: Db, state: string, digest: string): Promise<number | undefined> {
  const query = db.selectFrom('versions').select('id').where('state', '=', state).where('digest', '=', digest);
  return (await query.executeTakeFirst())?.id;
}

function nameOf(version: NewVersion): string {
  return asKey(version.backendId ?? version.digest);
}

type Times = Pick<Tables['versions'], 'modified_at' | 'published_at' | 'superseded_at'>;

async function insertVersion(db: Db, state: string, version: NewVersion, times: Times): Promise<number> {
  const lineage = version.lineage && asKey(version.lineage);
  await addInstances(db, state, version.pack);
  if (lineage) await noteLineage(db, lineage, Date.now());
  const { id } = await db
    .insertInto('versions')
    .values({
      state,
      name: nameOf(version),
      lineage,
      serial: version.serial,
      terraform_version: version.terraformVersion && asKey(version.terraformVersion),
      resource_count: countHashes(version.pack.hashes),
      ...times,
      ...contentColumns(version),
    })
    .returning('id')
    .executeTakeFirstOrThrow();
  return id;
}

/** Stores the version that follows the row `previous`. Content that returns takes its old row to the end of the history. */
export async function addCurrentVersion(
  db: Db,
  state: string,
  version: NewVersion,
  previous: number | null,
): Promise<number> {
  const now = Date.now();
  let id = await findVersion(db, state, version.digest);
  if (id !== previous) {
    const earlier = previous === null ? 0 : await supersede(db, previous, now);
    // An old copy that is put back can bring its old time with it.
    const modified = version.modifiedAt !== undefined && version.modifiedAt >= earlier ? version.modifiedAt : now;
    const times = { modified_at: modified, published_at: now, superseded_at: null };
    if (id === undefined) id = await insertVersion(db, state, version, times);
    else
      await db
        .updateTable('versions')
        .set({ ...times, name: nameOf(version) })
        .where('id', '=', id)
        .execute();
  }
  if (version.backendId) await noteBackendVersion(db, state, version.backendId, id);
  return id;
}

/** Gives the time at which that version was modified. */
export async function supersede(db: Db, id: number, now: number): Promise<number> {
  const update = db.updateTable('versions').set({ superseded_at: now }).where('id', '=', id);
  return (await update.returning('modified_at').executeTakeFirstOrThrow()).modified_at;
}

async function oldestTime(db: Db, state: string): Promise<number> {
  const query = db.selectFrom('versions').select('modified_at').where('state', '=', state).orderBy('modified_at');
  return (await query.limit(1).executeTakeFirst())?.modified_at ?? Date.now();
}

/** One whose time the backend does not tell must not sort after the current version. */
export async function addPastVersion(db: Db, state: string, version: PastVersion): Promise<number> {
  const modified = version.modifiedAt ?? (await oldestTime(db, state));
  const times = { modified_at: modified, published_at: null, superseded_at: version.supersededAt ?? modified };
  return (await findVersion(db, state, version.digest)) ?? insertVersion(db, state, version, times);
}

/** Gives one state's history to another, and returns the version that was current. */
export async function moveVersions(db: Db, from: string, to: string): Promise<number | null> {
  const { version } = await db.selectFrom('states').select('version').where('id', '=', from).executeTakeFirstOrThrow();
  await db.updateTable('states').set({ version: null }).where('id', '=', from).execute();
  await db.deleteFrom('backend_versions').where('state', '=', to).execute();
  for (const table of ['versions', 'packs', 'backend_versions'] as const) {
    await db.updateTable(table).set({ state: to }).where('state', '=', from).execute();
  }
  return version;
}
