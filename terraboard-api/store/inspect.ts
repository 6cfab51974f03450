import { constants, existsSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { describeLocation, openDatabase, type StoreLocation } from './database.js';
import { readFormat } from './migrations.js';
import type { SourceRecord } from './records.js';
import { SQLITE_FILE } from './sqlite.js';

export interface StoreReport {
  description: string;
  /** 0 if `kabang serve` has yet to create it. */
  format: number;
  sources: SourceRecord[];
  /** The ids of those that are published. */
  states: string[];
}

async function requireWritable(folder: string): Promise<void> {
  if (!existsSync(folder)) return requireWritable(dirname(folder));
  await access(folder, constants.W_OK | constants.X_OK).catch(() => {
    throw new Error(`this user cannot write to the folder ${folder}`);
  });
}

/** Looks at a store without creating, migrating or locking it. It throws what `kabang serve` would stumble on. */
export async function inspectStore(location: StoreLocation): Promise<StoreReport> {
  const description = describeLocation(location);
  if (location.type === 'sqlite' && location.folder) {
    await requireWritable(resolve(location.folder));
    if (!existsSync(join(location.folder, SQLITE_FILE))) return { description, format: 0, sources: [], states: [] };
  }
  const database = await openDatabase(location, 'read');
  try {
    const format = await readFormat(database.db, location.type);
    if (format === 0) return { description, format, sources: [], states: [] };
    const sources = await database.db.selectFrom('sources').select('record').execute();
    const states = await database.db.selectFrom('states').select('id').where('version', 'is not', null).execute();
    return {
      description,
      format,
      sources: sources.map(({ record }) => JSON.parse(record) as SourceRecord),
      states: states.map(({ id }) => id),
    };
  } finally {
    await database.close();
  }
}
