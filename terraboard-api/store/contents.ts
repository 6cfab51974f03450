// Reads a version back.
import type { Resource } from '../../core/model/resources.js';
import type { Output } from '../../core/model/history.js';
import type { State } from '../state/document.js';
import { parseExact } from '../state/json.js';
import { decompress, splitHashes, unpack } from './packing.js';
import { keyBatches, type Db } from './tables.js';

/** Visits some instances of a state, each once and in no order. */
export async function visitInstances(
  db: Db,
  state: string,
  hashes: Iterable<string>,
  visit: (line: string, hash: string) => void,
): Promise<void> {
  const wanted = new Set(hashes);
  if (wanted.size === 0) return;
  const packs = await db.selectFrom('packs').select(['id', 'hashes']).where('state', '=', state).execute();
  const needed = packs.filter((pack) => splitHashes(pack.hashes).some((hash) => wanted.has(hash)));
  for (const ids of keyBatches(needed.map(({ id }) => id))) {
    for (const pack of await db.selectFrom('packs').select(['hashes', 'data']).where('id', 'in', ids).execute()) {
      for (const [hash, line] of unpack(pack)) if (wanted.delete(hash)) visit(line, hash);
    }
  }
  if (wanted.size > 0) throw new Error(`the store lacks an instance of ${state}`);
}

/** A version's instances in order, each as one line of JSON. */
export async function readLines(db: Db, version: number): Promise<string[]> {
  const row = await db
    .selectFrom('versions')
    .select(['state', 'instances'])
    .where('id', '=', version)
    .executeTakeFirst();
  if (!row) throw new Error(`version ${version} is no longer in the store`);
  const wanted = splitHashes(row.instances);
  const lines = new Map<string, string>();
  await visitInstances(db, row.state, wanted, (line, hash) => lines.set(hash, line));
  return wanted.map((hash) => lines.get(hash) as string);
}

export async function readState(db: Db, version: number): Promise<State> {
  const resources = (await readLines(db, version)).map((line) => parseExact(line) as Resource);
  const { outputs, ...identity } = await db
    .selectFrom('versions')
    .select(['lineage', 'serial', 'terraform_version as terraformVersion', 'outputs'])
    .where('id', '=', version)
    .executeTakeFirstOrThrow();
  return { ...identity, resources, outputs: parseExact(decompress(outputs)) as Output[] };
}
