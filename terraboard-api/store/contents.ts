// Reads a version back.
import type { Resource } from '../../core/model/resources.js';
import type { Output, State } from '../state/document.js';
import { parseExact } from '../state/json.js';
import { decompress, splitHashes, unpack } from './packing.js';
import type { Db } from './tables.js';

/** A version's instances in order, each as one line of JSON. */
export async function readLines(db: Db, version: number): Promise<string[]> {
  const row = await db
    .selectFrom('versions')
    .select(['state', 'instances'])
    .where('id', '=', version)
    .executeTakeFirst();
  if (!row) throw new Error(`version ${version} is no longer in the store`);
  const wanted = splitHashes(row.instances);
  const lines = new Map<string, string | undefined>(wanted.map((hash) => [hash, undefined]));

  const packs = await db.selectFrom('packs').select(['id', 'hashes']).where('state', '=', row.state).execute();
  for (const { id } of packs.filter(({ hashes }) => splitHashes(hashes).some((hash) => lines.has(hash)))) {
    const pack = await db.selectFrom('packs').select(['hashes', 'data']).where('id', '=', id).executeTakeFirstOrThrow();
    for (const [hash, line] of unpack(pack)) if (lines.has(hash)) lines.set(hash, line);
  }
  return wanted.map((hash) => {
    const line = lines.get(hash);
    if (line === undefined) throw new Error(`the store lacks an instance of ${row.state}`);
    return line;
  });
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
