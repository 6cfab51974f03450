// Reads only the part of a version that a question needs.
import type { Output } from '../../core/model/history.js';
import type { Deposed, Resource } from '../../core/model/resources.js';
import { parseExact } from '../state/json.js';
import { headsOf, linesOf, readDeposed, type Head } from '../store/contents.js';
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

export async function deposedIn(db: Db, { id }: VersionRow): Promise<Deposed[]> {
  const row = await db.selectFrom('versions').select('deposed').where('id', '=', id).executeTakeFirst();
  return readDeposed(row?.deposed ?? null);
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

/** In the state's own order. `keep` sees the whole line. */
export async function headsIn(db: Db, version: VersionRow, keep?: (line: string) => boolean): Promise<Head[]> {
  return headsOf(db, version.state, await hashesOf(db, version), keep);
}

export function linesIn(db: Db, { state }: VersionRow, heads: readonly Head[]): AsyncGenerator<string, void> {
  return linesOf(
    db,
    state,
    heads.map(({ hash }) => hash),
  );
}

/** The instances that only one of two versions has. What they share is never read. */
export async function unsharedHeads(
  db: Db,
  from: VersionRow | undefined,
  to: VersionRow,
): Promise<[before: Head[], after: Head[]]> {
  const before = new Set(from && (await hashesOf(db, from)));
  const after = new Set(await hashesOf(db, to));
  const unshared = [...before, ...after].filter((hash) => !before.has(hash) || !after.has(hash));
  const heads = await headsOf(db, to.state, unshared);
  return [heads.filter(({ hash }) => before.has(hash)), heads.filter(({ hash }) => after.has(hash))];
}

export interface Pair<Item> {
  before?: Item;
  after?: Item;
}

/** Each pair, with its instances of two versions. */
export async function* readPairs<Given extends Pair<Head>>(
  db: Db,
  [from, to]: readonly [VersionRow, VersionRow],
  pairs: readonly Given[],
): AsyncGenerator<[Given, Pair<Resource>]> {
  const older = linesIn(
    db,
    from,
    pairs.flatMap(({ before }) => before ?? []),
  );
  const newer = linesIn(
    db,
    to,
    pairs.flatMap(({ after }) => after ?? []),
  );
  const next = async (lines: typeof older): Promise<Resource> => parseLine((await lines.next()).value as string);
  for (const pair of pairs) {
    yield [pair, { before: pair.before && (await next(older)), after: pair.after && (await next(newer)) }];
  }
}
