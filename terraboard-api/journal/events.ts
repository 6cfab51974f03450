// Reads a page of events.
import { sql } from 'kysely';
import type { Only } from '../../core/model/access.js';
import { hostKey } from '../../core/model/declaration.js';
import { ApiError } from '../../core/model/errors.js';
import { canonicalIp } from '../../core/model/formats.js';
import type { EventPage, EventType, FleetEvent } from '../../core/model/journal.js';
import { timeOf } from '../../core/model/typed-time.js';
import { distinct } from '../../fleet/collections.js';
import { filterOfKey } from '../../fleet/filter.js';
import type { ReadSnapshot } from '../store/snapshot.js';
import { asKey, type Db } from '../store/tables.js';
import { END, placeOf, type Place } from './cursor.js';
import { confineHappening, filterHappening, viewOf } from './event-view.js';
import { unpackHappening, type Happening } from './happenings.js';
import { oldestRevision, revisionAt, revisionNumbered, revisionText } from './revisions.js';
import { progressOf } from './steps.js';

/** It can travel between threads. Times are milliseconds, and both are included. */
export interface EventQuery {
  since?: string;
  from?: number;
  to?: number;
  /** Hostnames or IP addresses. */
  host?: readonly string[];
  type?: readonly EventType[];
  /** The `key` of a filter. */
  filter?: string;
  only?: Only;
  limit: number;
  order: 'asc' | 'desc';
}

/** A long search lets other readers in between its batches. */
const ROWS_PER_BATCH = 500;

/** The events between two places, neither included. */
interface Range {
  after: Place;
  before: Place;
  rewritten: number;
}

function comparePlaces(a: Place, b: Place): number {
  return a.revision - b.revision || a.position - b.position;
}

function beingRedacted(): ApiError {
  return new ApiError(
    503,
    'Not ready',
    'The events are being worked out again, after a change of the redaction rules.',
  );
}

async function rangeOf(db: Db, { since, from, to, order, only }: EventQuery): Promise<Range & { end: string }> {
  const { replayed, rewritten } = await progressOf(db);
  if (replayed < rewritten) throw beingRedacted();
  const endAt = async (time: number): Promise<number> => (await revisionAt(db, time))?.number ?? 0;
  const last = Math.min(replayed, to === undefined ? replayed : await endAt(to));
  let after = { revision: from === undefined ? 0 : await endAt(from - 1), position: END };
  let before = { revision: last, position: END };

  const cursor = since === undefined ? undefined : await placeOf(db, since, only);
  if (cursor && order === 'asc' && comparePlaces(cursor, after) > 0) after = cursor;
  if (cursor && order === 'desc' && comparePlaces(cursor, before) < 0) before = cursor;
  // A cursor never goes back, and an answer always has one.
  const isAhead = cursor && (order === 'desc' || cursor.revision > last);
  const final = (await revisionNumbered(db, last)) ?? (await oldestRevision(db));
  if (!final) throw new ApiError(503, 'Not ready', 'The journal is still empty.');
  return { after, before, rewritten, end: isAhead ? (since as string) : revisionText(final) };
}

interface Row extends Place {
  tag: string;
  nonce: string;
  time: number;
  data: Uint8Array;
}

async function nextRows(
  db: Db,
  { after, before, rewritten }: Range,
  { since, host, order, only }: EventQuery,
): Promise<Row[]> {
  // A redaction or the retention can come between two batches.
  if (since !== undefined) await placeOf(db, since, only);
  if ((await progressOf(db)).rewritten !== rewritten) throw beingRedacted();
  let query = db
    .selectFrom('events')
    .innerJoin('journal_revisions', 'number', 'revision')
    .select(['revision', 'position', 'tag', 'nonce', 'time', 'data'])
    .where(sql<boolean>`(revision, position) > (${after.revision}, ${after.position})`)
    .where(sql<boolean>`(revision, position) < (${before.revision}, ${before.position})`);
  if (host) {
    const named = host.map((name) => asKey(hostKey(name)));
    const patterns = distinct(host.map(canonicalIp)).map((ip) => `% ${ip} %`);
    query = query.where((where) =>
      where.or([where('host', 'in', named), ...patterns.map((pattern) => where('addresses', 'like', pattern))]),
    );
  }
  return query.orderBy('revision', order).orderBy('position', order).limit(ROWS_PER_BATCH).execute();
}

/** Asked again of what the reader sees, so that a hidden declaration's address finds nothing. */
function isCalled({ before, after }: Happening, namesOrIps: readonly string[]): boolean {
  const own = [...before, ...after].flatMap(({ facts: { hostname = '', ip = '' } }) => [
    hostKey(hostname),
    canonicalIp(ip),
  ]);
  return namesOrIps.some((name) => own.includes(canonicalIp(name) ?? hostKey(name)) || own.includes(hostKey(name)));
}

function selector({ only, host, type, filter: key = '' }: EventQuery): (row: Row) => FleetEvent | undefined {
  const filter = filterOfKey(key);
  return ({ revision, nonce, tag, time, data }) => {
    const happening = filterHappening(confineHappening(unpackHappening(data), only), filter);
    const view = !host || isCalled(happening, host) ? viewOf(happening) : undefined;
    if (!view || !(type?.includes(view.type) ?? true)) return undefined;
    return { id: `${revision}-${nonce}-${tag}`, time: timeOf(time), ...view } as FleetEvent;
  };
}

/** A page that is shorter than the limit has reached the end. */
export async function readEvents(read: ReadSnapshot, query: EventQuery): Promise<EventPage> {
  const { limit, order, since } = query;
  const select = selector(query);
  const range = await read((db) => rangeOf(db, query));
  const found: FleetEvent[] = [];
  while (found.length < limit) {
    const rows = await read((db) => nextRows(db, range, query));
    for (const row of rows) {
      const event = found.length < limit && select(row);
      if (event) found.push(event);
    }
    if (rows.length < ROWS_PER_BATCH) break;
    range[order === 'asc' ? 'after' : 'before'] = rows.at(-1) as Row;
    await new Promise(setImmediate);
  }
  const isAtEnd = order === 'asc' && found.length < limit;
  const stays = limit === 0 ? since : undefined;
  const next = isAtEnd ? range.end : (found.at(-1)?.id ?? stays ?? range.end);
  return { events: found, next };
}
