// Reads only the part of a version that a question needs.
import type { Output } from '../../core/model/history.js';
import type { Resource } from '../../core/model/resources.js';
import { parseExact } from '../state/json.js';
import { visitInstances } from '../store/contents.js';
import { decompress, splitHashes, type TypeSummary } from '../store/packing.js';
import type { Db } from '../store/tables.js';
import type { VersionRow } from './versions.js';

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
