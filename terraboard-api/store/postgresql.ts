import { Kysely, PostgresDialect, sql, type PostgresPool, type PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { isOnThisMachine, lacksTls, noTlsMessage, tlsByDefault } from '../postgres-tls.js';
import type { Access, Database } from './driver.js';
import { migrate, readFormat } from './migrations.js';
import type { Db, Tables } from './tables.js';

// Locks with two keys never meet those of Terraform's pg backend, which have one.
const LOCK_CLASS = 0x6b626e67;
const SYNC_LOCK = 1;
const MIGRATION_LOCK = 2;

/** The server ends a writer's session after this much silence, which frees the lock for another replica. */
const SILENCE_LIMIT = '10s';

function sessionSettings(access: Access): string {
  const path = 'set search_path = kabang';
  if (access === 'read') return path;
  return `${path}; set tcp_keepalives_idle = 5; set tcp_keepalives_interval = 2; set tcp_keepalives_count = 3;
    select set_config(name, '${SILENCE_LIMIT}', false) from pg_settings
    where name in ('idle_session_timeout', 'idle_in_transaction_session_timeout')`;
}

/** A connection that failed other than by the server's answer may be inside a transaction, so it is never reused. */
function guarded(client: pg.PoolClient): PostgresPoolClient {
  let failure: Error | undefined;
  async function query(text: string, values: unknown[]): Promise<unknown> {
    if (failure) throw failure;
    try {
      return await client.query(text, values);
    } catch (error) {
      if (!(error instanceof pg.DatabaseError) || error.severity === 'FATAL') failure = error as Error;
      throw error;
    }
  }
  return { query, release: () => client.release(failure) } as PostgresPoolClient;
}

function createPool(url: string, access: Access): PostgresPool {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    ...(!isOnThisMachine(url) && tlsByDefault(url)),
    application_name: 'kabang',
    types,
    // The writer has one connection: the one that holds the lock.
    max: access === 'write' ? 1 : 4,
    idleTimeoutMillis: access === 'write' ? 0 : 10_000,
    connectionTimeoutMillis: 10_000,
    query_timeout: 60_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 5000,
    // oxlint-disable-next-line typescript/no-misused-promises -- the pool awaits it, which its types do not say
    onConnect: (client) => client.query(sessionSettings(access)),
  });
  // A lost connection shows as the next query's error. Unheard, it would end the thread.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return { connect: async () => guarded(await pool.connect()), end: () => pool.end() } as PostgresPool;
}

async function createOrMigrate(db: Db): Promise<void> {
  await sql`select pg_advisory_xact_lock(${LOCK_CLASS}::int, ${MIGRATION_LOCK}::int)`.execute(db);
  // "if not exists" needs the right to create schemas even when an administrator has made this one.
  const { rows } = await sql`select 1 from pg_namespace where nspname = 'kabang'`.execute(db);
  if (rows.length === 0) await sql`create schema kabang`.execute(db);
  await migrate(db, 'postgresql');
}

async function holdLock(db: Db): Promise<boolean> {
  const { rows } = await sql<{ held: boolean }>`
    select case when exists (
      select 1 from pg_locks where locktype = 'advisory' and pid = pg_backend_pid() and granted
        and classid = ${sql.lit(LOCK_CLASS)} and objid = ${sql.lit(SYNC_LOCK)}
    ) then true else pg_try_advisory_lock(${sql.lit(LOCK_CLASS)}, ${sql.lit(SYNC_LOCK)}) end as held`.execute(db);
  return rows[0]?.held === true;
}

/** A dump is restored into other files, and a physical backup or a standby starts on another timeline. */
async function markOf(db: Db): Promise<string> {
  const { rows } = await sql<{ mark: string }>`
    select concat_ws(' ', system_identifier, greatest(timeline_id, min_recovery_end_timeline), pg_relation_filepath('head')) as mark
    from pg_control_system(), pg_control_checkpoint(), pg_control_recovery()`.execute(db);
  return rows[0]?.mark ?? '';
}

export async function openPostgresql(url: string, access: Access): Promise<Database> {
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool: createPool(url, access) }) });
  try {
    await (access === 'write' ? db.transaction().execute(createOrMigrate) : readFormat(db, 'postgresql'));
  } catch (error) {
    await db.destroy();
    throw lacksTls(error) ? new Error(noTlsMessage('database-url')) : error;
  }
  return {
    db,
    holdLock: () => holdLock(db),
    async releaseLock() {
      await sql`select pg_advisory_unlock_all()`.execute(db);
    },
    newMark: async (transaction) => ({ value: await markOf(transaction) }),
    hasMark: async (transaction, value) => value === (await markOf(transaction)),
    async scrub() {
      await sql`vacuum states, versions, packs, plans, journal, events`.execute(db);
    },
    close: () => db.destroy(),
  };
}
