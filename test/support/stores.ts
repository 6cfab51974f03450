import { beforeAll, describe } from 'vitest';
import type { StoreLocation } from '../../terraboard-api/store/database.js';
import { tempFolder } from './files.js';
import { startPostgres } from './postgres.js';
import { describeWith } from './programs.js';

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

let databases = 0;

/** The URL of a new, empty database. */
export async function newDatabase(postgres: Postgres) {
  const name = `store_${++databases}`;
  await postgres.query(`create database ${name}`);
  return postgres.url.replace('/postgres?', `/${name}?`);
}

/** Runs one suite on both kinds of store. `newLocation` gives an empty one. */
export function describeStores(title: string, suite: (newLocation: () => Promise<StoreLocation>) => void) {
  describe(`${title}, on SQLite`, () => suite(async () => ({ type: 'sqlite', folder: tempFolder() })));
  describeWith(['initdb'], `${title}, on PostgreSQL`, () => {
    let postgres: Postgres;
    beforeAll(async () => void (postgres = await startPostgres()));
    suite(async () => ({ type: 'postgresql', url: await newDatabase(postgres) }));
  });
}
