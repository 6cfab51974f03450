import { messageOf } from '../../core/model/errors.js';
import type { Access, Database } from './driver.js';

/** Without a folder, SQLite keeps everything in memory. */
export type StoreLocation = { type: 'sqlite'; folder?: string } | { type: 'postgresql'; url: string };

export function describeLocation(location: StoreLocation): string {
  if (location.type === 'sqlite') return `the store in ${location.folder ?? 'memory'}`;
  if (!URL.canParse(location.url)) return 'the PostgreSQL store';
  const { host, pathname, search, hash } = new URL(location.url);
  // An unescaped "/", "?" or "#" in the password makes a part of it pass for the port and the path.
  if (`${pathname}${search}${hash}`.includes('@')) return 'the PostgreSQL store';
  return `the PostgreSQL store at ${host}${pathname}`;
}

export async function openDatabase(location: StoreLocation, access: Access): Promise<Database> {
  try {
    return location.type === 'sqlite'
      ? await (await import('./sqlite.js')).openSqlite(location.folder, access)
      : await (await import('./postgresql.js')).openPostgresql(location.url, access);
  } catch (error) {
    throw new Error(`cannot open ${describeLocation(location)}: ${messageOf(error)}`, { cause: error });
  }
}
