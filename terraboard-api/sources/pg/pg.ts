// Terraform's pg backend: a schema for each configuration, and a row for each workspace. It needs only SELECT.
import { addAbortListener } from 'node:events';
import { Socket } from 'node:net';
import pg from 'pg';
import type { Lock } from '../../../core/model/status.js';
import { isOnThisMachine, lacksTls, noTlsMessage, tlsByDefault } from '../../postgres-tls.js';
import { connectionFailure, during } from '../failures.js';
import { joinPath, listParts, partsOf, splitPath } from '../parts.js';
import { needRoom } from '../room.js';
import { SourceError, tooLarge, type Listing, type Source, type SourceContext, type StateContent } from '../source.js';
import type { PgSettings } from './descriptor.js';

type Query = <Row extends object>(text: string, values?: unknown[]) => Promise<Row[]>;

/** The catalog shows every table, where information_schema would hide those that the role may not read. */
const TABLES = `
  SELECT n.nspname AS schema, row_security_active(c.oid) AS filtered
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relname = $1 AND c.relkind IN ('r', 'p') AND c.relpersistence <> 't'
    AND 3 = (SELECT count(*) FROM pg_attribute WHERE attrelid = c.oid AND attname IN ('id', 'name', 'data'))`;

/** Terraform holds an advisory lock on the row's id. Trying to take it would fail somebody's run. */
const LOCKS = `
  SELECT ((l.classid::bigint << 32) | l.objid::bigint)::text AS row, l.pid, a.usename AS who
  FROM pg_locks l LEFT JOIN pg_stat_activity a ON a.pid = l.pid
  WHERE l.locktype = 'advisory' AND l.objsubid = 1 AND l.granted
    AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

/** Classes of SQLSTATE: connection, transaction rollback, resources, operator intervention. */
const PASSING = /^(?:08|40|53|57)/;

function poolOptions(
  settings: PgSettings,
  secureContext: SourceContext['secureContext'],
): pg.PoolConfig & { connectionString: string } {
  const [address = '', query] = settings.url.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  const ssl = secureContext() && {
    get secureContext() {
      return secureContext();
    },
  };
  // What the URL says of TLS would replace `ssl`. Otherwise it means what it does to Terraform.
  if (ssl) for (const name of ['ssl', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey']) parameters.delete(name);
  else parameters.set('uselibpqcompat', 'true');
  return {
    connectionString: `${address}?${parameters.toString()}`,
    ...(ssl && { ssl }),
    max: settings.concurrency,
    connectionTimeoutMillis: settings.timeout,
    fallback_application_name: 'kabang',
    // The default equals the default interval, and would make every cycle connect again.
    idleTimeoutMillis: 120_000,
    keepAlive: true,
    allowExitOnIdle: true,
  };
}

function translate(error: unknown, permission: string): SourceError {
  if (lacksTls(error)) return new SourceError(noTlsMessage('url'));
  if (!(error instanceof pg.DatabaseError)) return connectionFailure('the database', error);
  const { code = '', message } = error;
  if (code === '42501') return new SourceError(`${message}; the role needs ${permission}`);
  if (code.startsWith('28')) return new SourceError(`${message}; check the credentials and sslmode in url`);
  return new SourceError(message, PASSING.test(code) ? {} : undefined);
}

/** A larger state is fetched only once there is memory for it. */
const UNASKED_BYTES = 2 ** 20;
/** As one value, a state would take four times its size on its way through the driver, and hold up every request. */
const PIECE_BYTES = 2 ** 20;

/** A part of a state. One that is empty or too large comes as a single piece without bytes. */
interface Piece {
  size: number | null;
  place: number | null;
  piece: Buffer | null;
}

export function openPg(settings: PgSettings, { accepts, enters, secureContext, maxBytes }: SourceContext): Source {
  const ignore = (): void => {};
  const sockets = new Set<Socket>();

  function stream(): Socket {
    const socket = new Socket();
    sockets.add(socket);
    return socket.on('close', () => sockets.delete(socket));
  }

  const options = { ...poolOptions(settings, secureContext), stream };
  const url = options.connectionString;
  let pool: pg.Pool | undefined;
  let triesTls = true;

  /** A server on this machine may lack TLS, since nothing leaves the machine then. */
  async function connect(): Promise<pg.PoolClient> {
    const wasTls = triesTls;
    // A connection that breaks fails its query, or is dropped if idle. Unheard, its error event would end the process.
    pool ??= new pg.Pool({ ...(triesTls && tlsByDefault(url)), ...options })
      .on('error', ignore)
      .on('connect', (client) => client.on('error', ignore));
    try {
      return await pool.connect();
    } catch (error) {
      if (!wasTls || !lacksTls(error) || !isOnThisMachine(url)) throw error;
      if (triesTls) [pool, triesTls] = [undefined, false];
      return connect();
    }
  }

  const permission = 'USAGE on the schema and SELECT on its table';
  const tableIn = (schema: string): string => `${pg.escapeIdentifier(schema)}.${pg.escapeIdentifier(settings.table)}`;

  function queryWith(signal: AbortSignal): Query {
    return async <Row extends object>(text: string, values?: unknown[]) => {
      try {
        const client = await connect();
        const listener = addAbortListener(signal, () => void (client as pg.PoolClient & pg.Client).end());
        const result = await client.query<Row>(text, values).finally(() => {
          listener[Symbol.dispose]();
          client.release(signal.aborted);
        });
        return result.rows;
      } catch (error) {
        throw translate(error, permission);
      }
    };
  }

  async function locksByRow(query: Query): Promise<Map<string, Lock>> {
    if (!settings.locks) return new Map();
    const [server] = await query<{ standby: boolean }>('SELECT pg_is_in_recovery() AS standby');
    if (server?.standby) throw new SourceError('a standby does not show locks; use the primary, or set locks to false');
    const rows = await query<{ row: string; pid: number; who: string | null }>(LOCKS);
    // force-unlock cannot free it. It goes with its session.
    return new Map(
      rows.map(({ row, pid, who }) => [row, { info: `The session with pid ${pid}`, ...(who && { who }) }]),
    );
  }

  async function list(signal: AbortSignal, paths?: readonly string[]): Promise<Listing> {
    const query = queryWith(signal);
    const { locks, tables } = await during({ operation: 'list the schemas and locks', permission }, async () => {
      const locks = await locksByRow(query);
      const rows = await query<{ schema: string; filtered: boolean }>(TABLES, [settings.table]);
      if (rows.length === 0)
        throw new SourceError(`no schema has a table "${settings.table}"; check the database in url`);
      return { locks, tables: new Map(rows.map((row) => [row.schema, row])) };
    });
    const schemas = paths ? partsOf(paths) : [...new Set(settings.schemas ?? tables.keys())].filter(enters);

    return listParts(schemas, settings.concurrency, signal, (schema) =>
      during({ operation: `list the schema ${schema}`, permission }, async () => {
        const table = tables.get(schema);
        if (!table) throw new SourceError(`it has no table "${settings.table}" of states`);
        if (table.filtered) throw new SourceError('row-level security may hide states; the role needs BYPASSRLS');
        // xmin is the transaction that wrote the row. Reading it does not touch the data.
        const text = `SELECT id::text, name, tableoid || ':' || xmin::text AS token FROM ${tableIn(schema)} WHERE name IS NOT NULL`;
        const rows = await query<{ id: string; name: string; token: string }>(text);
        return rows
          .map(({ id, name, token }) => ({ path: joinPath(schema, name), workspace: name, token, lock: locks.get(id) }))
          .filter(({ path }) => accepts(path));
      }),
    );
  }

  function read(path: string, signal: AbortSignal): Promise<StateContent | undefined> {
    const [schema, workspace] = splitPath(path);
    return during({ operation: `read the workspace ${workspace} in the schema ${schema}`, permission }, async () => {
      const text = `
        SELECT size, place, substring(bytes FROM place FOR ${PIECE_BYTES}) AS piece
        FROM (
          SELECT octet_length(data) AS size, CASE WHEN octet_length(data) <= $2::bigint THEN convert_to(data, 'UTF8') END AS bytes
          FROM ${tableIn(schema)} WHERE name = $1 LIMIT 1
        ) AS state LEFT JOIN LATERAL generate_series(1, octet_length(bytes), ${PIECE_BYTES}) AS place ON true`;
      const readUpTo = async (most: number): Promise<Piece[]> => {
        const pieces = await queryWith(signal)<Piece>(text, [workspace, most]);
        const size = pieces[0]?.size ?? 0;
        if (size <= most) return pieces;
        if (size > maxBytes) throw tooLarge(maxBytes);
        needRoom(signal, size);
        return readUpTo(size);
      };
      const pieces = await readUpTo(Math.min(maxBytes, UNASKED_BYTES));
      // To sort them, the server would copy the whole state for each.
      pieces.sort((a, b) => (a.place ?? 0) - (b.place ?? 0));
      return pieces.length > 0 ? { bytes: Buffer.concat(pieces.flatMap(({ piece }) => piece ?? [])) } : undefined;
    });
  }

  /** Left to itself, the pool would wait for a server that does not answer, and hold up the shutdown. */
  async function close(): Promise<void> {
    const ended = pool?.ending ? undefined : pool?.end();
    for (const socket of sockets) socket.destroy();
    await ended;
  }

  return { showsLocks: true, holdsOnlyStates: true, list, read, close };
}
