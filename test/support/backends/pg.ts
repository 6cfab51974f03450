import pg from 'pg';
import { afterFile } from '../cleanup.js';
import { startPostgres } from '../postgres.js';
import { areaName } from './backend.js';

/** Each area is a database, read by a role that has only USAGE and SELECT. */
export async function startPg(settings?: Record<string, string>) {
  const server = await startPostgres(settings);
  await server.query(`CREATE ROLE reader LOGIN PASSWORD 'reader-password'`);

  async function area() {
    const database = areaName();
    await server.query(`CREATE DATABASE ${database}`);
    const ownerUrl = server.url.replace('/postgres?', `/${database}?`);
    const url = ownerUrl.replace('postgres:postgres-password', 'reader:reader-password');
    const connect = async () => {
      const client = new pg.Client(ownerUrl).on('error', () => {});
      await client.connect();
      afterFile(() => client.end());
      return client;
    };
    let owner = await connect();
    const query = (text: string, values?: unknown[]) => owner.query(text, values);
    const table = (schema: string) => `${pg.escapeIdentifier(schema)}.states`;
    await query(`
      CREATE SEQUENCE public.global_states_id_seq AS bigint;
      ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO reader;
      ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader`);

    return {
      settings: { type: 'pg', url },
      wrongCredentials: { url: url.replace('reader-password', 'wrong-credential') },
      elsewhere: { schemas: 'no_such_schema' },
      ownerUrl,
      query,
      async put(schema: string, content: string, workspace = 'default') {
        await query(`
          CREATE SCHEMA IF NOT EXISTS ${pg.escapeIdentifier(schema)};
          CREATE TABLE IF NOT EXISTS ${table(schema)} (
            id bigint NOT NULL DEFAULT nextval('public.global_states_id_seq') PRIMARY KEY, name text UNIQUE, data text)`);
        const upsert = `INSERT INTO ${table(schema)} (name, data) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET data = $2`;
        await query(upsert, [workspace, content]);
        return `${schema}/${workspace}`;
      },
      remove: (path: string) =>
        query(`DELETE FROM ${table(path.split('/')[0]!)} WHERE name = $1`, [path.split('/')[1]]),
      async lock(path: string) {
        const [schema, name] = path.split('/');
        await query(`SELECT pg_advisory_lock(id) FROM ${table(schema!)} WHERE name = $1`, [name]);
        return () => query('SELECT pg_advisory_unlock_all()');
      },
      async stop() {
        await server.stop();
        return async () => {
          await server.start();
          owner = await connect();
        };
      },
    };
  }

  return { area };
}
