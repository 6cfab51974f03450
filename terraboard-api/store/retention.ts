import { sql } from 'kysely';
import { filterPack, splitHashes } from './packing.js';
import type { Db } from './tables.js';

export async function statesWithExpiredVersions(db: Db, before: number): Promise<string[]> {
  const rows = await db.selectFrom('versions').select('state').distinct().where('superseded_at', '<', before).execute();
  return rows.map(({ state }) => state);
}

/** Removes the instances of a state that none of its versions has. */
export async function dropUnusedInstances(db: Db, state: string): Promise<void> {
  const versions = await db.selectFrom('versions').select('instances').where('state', '=', state).execute();
  const used = new Set<string>();
  for (const { instances } of versions) for (const hash of splitHashes(instances)) used.add(hash);

  for (const { id, hashes } of await db
    .selectFrom('packs')
    .select(['id', 'hashes'])
    .where('state', '=', state)
    .execute()) {
    if (splitHashes(hashes).every((hash) => used.has(hash))) continue;
    const { data } = await db.selectFrom('packs').select('data').where('id', '=', id).executeTakeFirstOrThrow();
    const kept = filterPack({ hashes, data }, (hash) => used.has(hash));
    if (kept) await db.updateTable('packs').set(kept).where('id', '=', id).execute();
    else await db.deleteFrom('packs').where('id', '=', id).execute();
  }
}

/** Removes the versions of a state that were superseded before a time, and whatever only they used. */
export async function expireVersions(db: Db, state: string, before: number): Promise<void> {
  const expired = db.selectFrom('versions').select('id').where('state', '=', state).where('superseded_at', '<', before);
  // The backend's ids stay, so that they are not fetched again.
  await db
    .updateTable('backend_versions')
    .set({ version: null })
    .where('state', '=', state)
    .where('version', 'in', expired)
    .execute();
  const removed = await db.deleteFrom('versions').where('id', 'in', expired).returning('lineage').execute();
  await dropUnusedInstances(db, state);
  await dropUnusedLineages(db, removed);
}

/** Removes the lineages of some removed rows, unless a version or a plan still has them. */
export async function dropUnusedLineages(db: Db, removed: readonly { lineage: string | null }[]): Promise<void> {
  for (const lineage of new Set(removed.flatMap((row) => row.lineage ?? []))) {
    await sql`delete from lineages where lineage = ${lineage}
      and not exists (select 1 from versions where lineage = ${lineage})
      and not exists (select 1 from plans where lineage = ${lineage})`.execute(db);
  }
}
