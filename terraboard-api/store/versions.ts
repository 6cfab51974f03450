// Writes versions. A version is one period of one content, and shares unchanged instances with the rest of its state's history.
import { countHashes, filterPack, splitHashes, type PackedVersion } from './packing.js';
import { asKey, keyBatches, type Db, type Tables } from './tables.js';

/** What the backend said of a version. */
export interface Origin {
  backendId?: string;
  modifiedAt?: number;
  author?: string;
}

export type NewVersion = PackedVersion & Origin;

/** One that the backend had replaced before Kabang saw it. */
export type PastVersion = NewVersion & { supersededAt?: number };

export async function addInstances(db: Db, state: string, { hashes, packs }: PackedVersion): Promise<void> {
  const stored = await db.selectFrom('packs').select('hashes').where('state', '=', state).execute();
  const lacking = stored.length > 0 ? new Set(splitHashes(hashes)) : undefined;
  for (const pack of stored) for (const hash of splitHashes(pack.hashes)) lacking?.delete(hash);
  for (const pack of packs) {
    const fresh = lacking ? filterPack(pack, (hash) => lacking.has(hash)) : pack;
    if (fresh)
      await db
        .insertInto('packs')
        .values({ state, ...fresh })
        .execute();
  }
}

type Content = Pick<Tables['versions'], 'digest' | 'instances' | 'outputs' | 'deposed' | 'summary'>;

export function contentColumns(version: PackedVersion): Content {
  const { digest, hashes, outputs, deposed, summary } = version;
  return { digest, instances: hashes, outputs, deposed, summary };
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

function nameOf(version: NewVersion): string {
  return asKey(version.backendId ?? version.digest);
}

type Times = Pick<Tables['versions'], 'modified_at' | 'published_at' | 'superseded_at'>;

async function insertVersion(db: Db, state: string, version: NewVersion, times: Times): Promise<number> {
  const lineage = version.lineage && asKey(version.lineage);
  await addInstances(db, state, version);
  if (lineage) await noteLineage(db, lineage, Date.now());
  const { id } = await db
    .insertInto('versions')
    .values({
      state,
      name: nameOf(version),
      lineage,
      serial: version.serial,
      terraform_version: version.terraformVersion && asKey(version.terraformVersion),
      author: version.author && asKey(version.author),
      resource_count: countHashes(version.hashes),
      ...times,
      ...contentColumns(version),
    })
    .returning('id')
    .executeTakeFirstOrThrow();
  return id;
}

/** Stores the version that follows the row `previous`. Content that returns is a new version, so the past stays as it was. */
export async function addCurrentVersion(
  db: Db,
  state: string,
  version: NewVersion,
  previous: number | null,
): Promise<number> {
  const last = await db
    .selectFrom('versions')
    .select(['id', 'digest', 'modified_at', 'published_at'])
    .where('state', '=', state)
    .$if(previous !== null, (query) => query.where('id', '=', previous))
    .where('published_at', 'is not', null)
    .orderBy('published_at', 'desc')
    .limit(1)
    .executeTakeFirst();
  let id = previous;
  if (id === null || last?.digest !== version.digest) {
    // The order of versions is that of this time, whatever the clocks of replicas say.
    const now = Math.max(Date.now(), last?.published_at ?? 0);
    if (previous !== null) await supersede(db, previous, now);
    // An old copy that is put back can bring its old time with it.
    const { modifiedAt = now } = version;
    const modified = modifiedAt >= (last?.modified_at ?? 0) ? modifiedAt : now;
    id = await insertVersion(db, state, version, { modified_at: modified, published_at: now, superseded_at: null });
  }
  if (version.backendId) await noteBackendVersion(db, state, version.backendId, id);
  return id;
}

export async function supersede(db: Db, id: number, now: number): Promise<void> {
  await db.updateTable('versions').set({ superseded_at: now }).where('id', '=', id).execute();
}

async function oldestTime(db: Db, state: string): Promise<number> {
  const query = db.selectFrom('versions').select('modified_at').where('state', '=', state).orderBy('modified_at');
  return (await query.limit(1).executeTakeFirst())?.modified_at ?? Date.now();
}

/** The versions just after and just before a time. */
async function neighbours(db: Db, state: string, time: number): Promise<{ id: number; digest: string }[]> {
  const versions = db.selectFrom('versions').select(['id', 'digest']).where('state', '=', state).limit(1);
  return [
    ...(await versions.where('modified_at', '>=', time).orderBy('modified_at').orderBy('id', 'desc').execute()),
    ...(await versions.where('modified_at', '<=', time).orderBy('modified_at', 'desc').orderBy('id').execute()),
  ];
}

/** One whose time the backend does not tell must not sort after the current version. */
export async function addPastVersion(db: Db, state: string, version: PastVersion): Promise<number> {
  const modified = version.modifiedAt ?? (await oldestTime(db, state));
  const times = { modified_at: modified, published_at: null, superseded_at: version.supersededAt ?? modified };
  // A backend also keeps writes that changed nothing, as when a lock is noted in the state's metadata.
  const same = (await neighbours(db, state, modified)).find(({ digest }) => digest === version.digest);
  return same?.id ?? insertVersion(db, state, version, times);
}

/** Gives one state's history to another, and returns the version that was current. */
export async function moveVersions(db: Db, from: string, to: string): Promise<number | null> {
  const { version } = await db.selectFrom('states').select('version').where('id', '=', from).executeTakeFirstOrThrow();
  await db.updateTable('states').set({ version: null }).where('id', '=', from).execute();
  await db.deleteFrom('backend_versions').where('state', '=', to).execute();
  for (const table of ['versions', 'packs', 'backend_versions', 'plans'] as const) {
    await db.updateTable(table).set({ state: to }).where('state', '=', from).execute();
  }
  return version;
}

/** A state that has been read since changed redaction rules were applied to its `earlier` version. */
export interface ReadAgain {
  id: string;
  earlier: number;
  version: number;
}

export async function readAgainAmong(db: Db, states: readonly string[]): Promise<ReadAgain[]> {
  const query = db
    .selectFrom('states')
    .select(['id', 'redacted_again as earlier', 'version'])
    .where('redacted_again', 'is not', null)
    .where('version', 'is not', null)
    .$castTo<ReadAgain>();
  const found: ReadAgain[] = [];
  for (const ids of keyBatches(states)) found.push(...(await query.where('id', 'in', ids).execute()));
  return found;
}
