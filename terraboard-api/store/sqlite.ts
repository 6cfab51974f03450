import { DatabaseSync } from '@photostructure/sqlite';
import {
  Kysely,
  SqliteDialect,
  SqliteDriver,
  type DatabaseConnection,
  type SqliteDatabase,
  type SqliteStatement,
} from 'kysely';
import { LRUCache } from 'lru-cache';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../core/model/errors.js';
import type { Access, Database } from './driver.js';
import { migrate, readFormat } from './migrations.js';
import { marksIn } from './sqlite-marks.js';
import type { Tables } from './tables.js';

export const SQLITE_FILE = 'store.db';

/** Preparing a statement costs about as much as running it. */
const STATEMENTS_KEPT = 200;

type Connection = InstanceType<typeof DatabaseSync>;

/** The operating system ends this lock with the process, however that ends, so none is ever left behind. */
function lockFolder(folder: string): Connection {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = new DatabaseSync(join(folder, 'store.lock'));
  try {
    lock.exec('pragma journal_mode = memory; begin exclusive');
    return lock;
  } catch (error) {
    lock.close();
    if (!messageOf(error).includes('locked')) throw error;
    throw new Error('another Kabang process is using it. Give each its own --data-dir, or share one --database-url');
  }
}

/** Kysely speaks to better-sqlite3; this gives the API of `node:sqlite` that shape. */
function adapt(connection: Connection): SqliteDatabase {
  const statements = new LRUCache<string, SqliteStatement>({
    max: STATEMENTS_KEPT,
    memoMethod(text) {
      const statement = connection.prepare(text);
      return {
        reader: statement.columns().length > 0,
        all: (values) => statement.all(...values),
        run: (values) => statement.run(...values),
        iterate: (values) => statement.iterate(...values),
      };
    },
  });
  return { close: () => {}, prepare: (text) => statements.memo(text) };
}

function dialectOf(connection: Connection): SqliteDialect {
  const config = { database: adapt(connection) };
  class Driver extends SqliteDriver {
    /** On a full disk SQLite has already rolled back, and a second rollback's error would hide the cause. */
    override async rollbackTransaction(held: DatabaseConnection): Promise<void> {
      if (connection.isTransaction) await super.rollbackTransaction(held);
    }
  }
  return Object.assign(new SqliteDialect(config), { createDriver: () => new Driver(config) });
}

export async function openSqlite(folder: string | undefined, access: Access): Promise<Database> {
  const open = folder && access === 'write' ? [lockFolder(folder)] : [];
  function closeAll(): void {
    for (const each of open.splice(0).reverse()) each.close();
  }

  try {
    const file = folder ? join(folder, SQLITE_FILE) : ':memory:';
    const connection = new DatabaseSync(file, { readOnly: access === 'read', timeout: 30_000 });
    open.push(connection);
    const db = new Kysely<Tables>({ dialect: dialectOf(connection) });
    await readFormat(db, 'sqlite');
    if (access === 'write') {
      connection.exec('pragma journal_mode = wal; pragma synchronous = full; pragma journal_size_limit = 67108864');
      await db.transaction().execute((transaction) => migrate(transaction, 'sqlite'));
    }
    return {
      db,
      holdLock: async () => true,
      releaseLock: async () => {},
      ...marksIn(folder),
      scrub: async () => connection.exec('vacuum; pragma wal_checkpoint(truncate)'),
      close: () => db.destroy().finally(closeAll),
    };
  } catch (error) {
    closeAll();
    throw error;
  }
}
