// Reads a version back, a few packs at a time.
import type { Output } from '../../core/model/history.js';
import type { Deposed, Resource } from '../../core/model/resources.js';
import type { StateHead } from '../state/document.js';
import { parseExact } from '../state/json.js';
import { countHashes, decompress, headOf, PACK_LENGTH, splitHashes, unpack } from './packing.js';
import type { Db } from './tables.js';

const PACKS_AT_ONCE = 16;
/** How many characters of instances are held to put them in order. With fewer, the same packs are opened more often. */
const WINDOW_LENGTH = 8 * 2 ** 20;

/** An instance without its attributes. */
export interface Head extends Omit<Resource, 'attributes'> {
  hash: string;
}

type Visit = (line: string, hash: string) => void;

/** By hash, the pack that has an instance, and a generous guess at its length. */
type Places = Map<string, { id: number; length: number }>;

function lacking(state: string): Error {
  return new Error(`the store lacks an instance of ${state}`);
}

async function locate(db: Db, state: string, wanted: ReadonlySet<string>): Promise<Places> {
  const places: Places = new Map();
  if (wanted.size === 0) return places;
  const packs = await db.selectFrom('packs').select(['id', 'hashes']).where('state', '=', state).execute();
  for (const { id, hashes } of packs) {
    const place = { id, length: PACK_LENGTH / countHashes(hashes) };
    for (const hash of splitHashes(hashes)) if (wanted.has(hash)) places.set(hash, place);
  }
  if (places.size < wanted.size) throw lacking(state);
  return places;
}

async function visitPacks(db: Db, state: string, places: Places, wanted: Set<string>, visit: Visit): Promise<void> {
  const ids = [...new Set(Array.from(wanted, (hash) => places.get(hash)?.id as number))];
  while (ids.length > 0) {
    const query = db.selectFrom('packs').select(['hashes', 'data']).where('id', 'in', ids.splice(0, PACKS_AT_ONCE));
    for (const pack of await query.execute()) {
      for (const [hash, line] of unpack(pack, (each) => wanted.delete(each))) visit(line, hash);
    }
  }
  if (wanted.size > 0) throw lacking(state);
}

/** Visits some instances of a state, each once and in no order. */
export async function visitInstances(db: Db, state: string, hashes: Iterable<string>, visit: Visit): Promise<void> {
  const wanted = new Set(hashes);
  await visitPacks(db, state, await locate(db, state, wanted), wanted, visit);
}

/** Some instances of a state in the order given, each as one line of JSON. */
export async function* linesOf(db: Db, state: string, hashes: readonly string[]): AsyncGenerator<string, void> {
  const places = await locate(db, state, new Set(hashes));
  for (let next = 0; next < hashes.length;) {
    const start = next;
    for (let length = 0; length < WINDOW_LENGTH && next < hashes.length; next++) {
      length += places.get(hashes[next] as string)?.length ?? 0;
    }
    const [window, lines] = [hashes.slice(start, next), new Map<string, string>()];
    await visitPacks(db, state, places, new Set(window), (line, hash) => lines.set(hash, line));
    for (const hash of window) yield lines.get(hash) as string;
  }
}

/** In the order given. `keep` sees the whole line. */
export async function headsOf(
  db: Db,
  state: string,
  hashes: readonly string[],
  keep: (line: string) => boolean = () => true,
): Promise<Head[]> {
  const heads = new Map<string, Head>();
  await visitInstances(db, state, hashes, (line, hash) => keep(line) && heads.set(hash, { ...headOf(line), hash }));
  return hashes.flatMap((hash) => heads.get(hash) ?? []);
}

/** A version's instances in order. */
export async function* readLines(db: Db, version: number): AsyncGenerator<string, void> {
  const row = await db
    .selectFrom('versions')
    .select(['state', 'instances'])
    .where('id', '=', version)
    .executeTakeFirst();
  if (!row) throw new Error(`version ${version} is no longer in the store`);
  yield* linesOf(db, row.state, splitHashes(row.instances));
}

export function readDeposed(bytes: Uint8Array | null): Deposed[] {
  return bytes ? (parseExact(decompress(bytes)) as Deposed[]) : [];
}

export async function headOfVersion(db: Db, version: number): Promise<StateHead> {
  const { outputs, deposed, ...identity } = await db
    .selectFrom('versions')
    .select(['lineage', 'serial', 'terraform_version as terraformVersion', 'outputs', 'deposed'])
    .where('id', '=', version)
    .executeTakeFirstOrThrow();
  const head = { ...identity, outputs: parseExact(decompress(outputs)) as Output[] };
  return deposed ? { ...head, deposed: readDeposed(deposed) } : head;
}
