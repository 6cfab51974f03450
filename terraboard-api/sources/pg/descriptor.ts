import { z } from 'zod';
import { listed, type Backend } from '../backend.js';
import { databaseAddress, names, text, tlsSettings } from '../settings.js';

const schema = tlsSettings.extend({
  type: z.literal('pg'),
  url: databaseAddress,
  schemas: names.optional(),
  table: text.default('states'),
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
