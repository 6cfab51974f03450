// Reads only the part of a version that a question needs.
import type { Output } from '../../core/model/history.js';
import type { Resource } from '../../core/model/resources.js';
import { parseExact } from '../state/json.js';
import { decompress, splitHashes, unpack, type TypeSummary } from '../store/packing.js';
import type { Db } from '../store/tables.js';
import { inBatches, type VersionRow } from './versions.js';

async function columnOf(db: Db, { id }: VersionRow, column: 'instances' | 'outputs' | 'summary'): Promise<Uint8Array> {
  const row = await db.selectFrom('versions').select(column).where('id', '=', id).executeTakeFirst();
  if (!row) throw new Error(`version ${id} is no longer in the store`);
  return row[column];
}

export async function hashesOf(db: Db, version: VersionRow): Promise<string[]> {
  return splitHashes(await columnOf(db, version, 'instances'));
}

export async function outputsOf(db: Db, version: VersionRow): Promise<Output[]> {
  return parseExact(decompress(await columnOf(db, version, 'outputs'))) as Output[];
}

export function readSummary(bytes: Uint8Array): TypeSummary[] {
  return JSON.parse(decompress(bytes)) as TypeSummary[];
}

export async function summaryOf(db: Db, version: VersionRow): Promise<TypeSummary[]> {
  return readSummary(await columnOf(db, version, 'summary'));
}

export function parseLine(line: string): Resource {
  return parseExact(line) as Resource;
}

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
  for (const ids of inBatches(needed.map(({ id }) => id))) {
    for (const pack of await db.selectFrom('packs').select(['hashes', 'data']).where('id', 'in', ids).execute()) {
      for (const [hash, line] of unpack(pack)) if (wanted.delete(hash)) visit(line, hash);
    }
  }
  if (wanted.size > 0) throw new Error(`the store lacks an instance of ${state}`);
}

/** The lines that only one of two versions has. What they share is never read. */
export async function unsharedLines(
  db: Db,
  from: VersionRow | undefined,
  to: VersionRow,
): Promise<[before: string[], after: string[]]> {
  const before = new Set(from && (await hashesOf(db, from)));
  const after = new Set(await hashesOf(db, to));
  const unshared = [...before, ...after].filter((hash) => !before.has(hash) || !after.has(hash));
  const lines: [string[], string[]] = [[], []];
  await visitInstances(db, to.state, unshared, (line, hash) => lines[before.has(hash) ? 0 : 1].push(line));
  return lines;
}
