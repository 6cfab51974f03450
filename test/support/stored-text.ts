// All that a store holds, as text. A search of its file would find nothing, since its blobs are compressed.
import { sql } from 'kysely';
import { unpackPatch } from '../../terraboard-api/journal/patches.js';
import { openDatabase, type StoreLocation } from '../../terraboard-api/store/database.js';
import { unpackDeclarations } from '../../terraboard-api/store/declarations.js';
import { decompress } from '../../terraboard-api/store/packing.js';

const TABLES = {
  sqlite: sql<{ name: string }>`select name from sqlite_master where type = 'table'`,
  postgresql: sql<{ name: string }>`select tablename as name from pg_tables where schemaname = 'kabang'`,
};

/** It throws on a blob that it cannot open, so that no new column escapes the search. */
function textOf(row: Record<string, unknown>, column: string) {
  const cell = row[column];
  if (!(cell instanceof Uint8Array)) return String(cell);
  if (column === 'hashes' || column === 'instances') return '';
  if (column === 'declarations' && !row.whole) return JSON.stringify(unpackPatch(cell));
  const isDeclarations = column === 'discovery' || column === 'declarations';
  return isDeclarations ? JSON.stringify(unpackDeclarations(cell)) : decompress(cell);
}

export async function storedText(location: StoreLocation) {
  const { db, close } = await openDatabase(location, 'read');
  try {
    const texts: string[] = [];
    for (const { name } of (await TABLES[location.type].execute(db)).rows) {
      const { rows } = await sql<Record<string, unknown>>`select * from ${sql.table(name)}`.execute(db);
      for (const row of rows) for (const column in row) texts.push(`${name}.${column}: ${textOf(row, column)}`);
    }
    return texts.join('\n');
  } finally {
    await close();
  }
}
