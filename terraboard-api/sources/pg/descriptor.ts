import { z } from 'zod';
import { listed, type Backend } from '../backend.js';
import { databaseAddress, names, text, tlsSettings } from '../settings.js';

const schema = tlsSettings.extend({
  type: z.literal('pg').describe('PostgreSQL.'),
  url: databaseAddress.describe('Such as `postgres://user:password@host/database?sslmode=verify-full`.'),
  schemas: names
    .optional()
    .describe('Without it, all that have a table of states. A named schema that is missing is reported.'),
  table: text.default('states').describe("OpenTofu's `table_name`."),
});

export type PgSettings = z.output<typeof schema>;

/** With the defaults that the driver takes. A URL may have a user but no host, which `URL` alone would refuse. */
function databaseOf(address: string): string {
  const whole = address.replace('@/', '@no-host/');
  // An @ in the path is the end of a password that has a / in it.
  if (!URL.canParse(whole) || new URL(whole).pathname.includes('@')) return 'a database whose url is malformed';
  const { hostname, port, pathname, username, searchParams: query } = new URL(whole);
  const { PGHOST, PGPORT, PGDATABASE, PGUSER } = process.env;
  const host = query.get('host') || (hostname !== 'no-host' && hostname.toLowerCase()) || PGHOST || 'localhost';
  const database = pathname.slice(1) || PGDATABASE || query.get('user') || username || PGUSER || '';
  return `postgres://${host}:${query.get('port') || port || PGPORT || 5432}/${database}`;
}

export const pg = {
  schema,
  place: ({ url, schemas, table }) =>
    `${databaseOf(url)}, table ${table} in ${schemas ? listed(schemas) : 'every schema'}`,
  open: async (settings, context) => (await import('./pg.js')).openPg(settings, context),
} satisfies Backend<PgSettings>;
