// `kabang history`
import { clientOf, type Client } from '../core/client/client.js';
import type { EventQuery } from '../core/client/queries.js';
import type { Api } from '../core/client/request.js';
import { ApiError, UsageError } from '../core/model/errors.js';
import { changeTexts, verbOf, type ChangeText } from '../core/model/event-text.js';
import type { FleetEvent } from '../core/model/journal.js';
import { localTimeText } from '../core/model/typed-time.js';
import { MAX_LIMIT } from '../core/server/parameters.js';
import { counted } from '../fleet/phrases.js';
import { readFilters, withoutPort } from './flags.js';
import type { Listing } from './reports/listing.js';

export interface HistoryFlags {
  filter?: string[];
  from?: Date;
  to?: Date;
  limit: string;
}

type Subject = { host: string } | { project?: string; service?: string; application: string };

const COLUMNS = ['time', 'event', 'name', 'environment', 'state', 'serial', 'who', 'changes'];

function changeText(event: FleetEvent, { field, before, after }: ChangeText): string {
  if (verbOf(event) !== 'changed') return `${field}: ${before ?? after}`;
  if (before === undefined) return `${field}: +${after}`;
  return after === undefined ? `${field}: -${before}` : `${field}: ${before} -> ${after}`;
}

function rowOf(event: FleetEvent): Listing['rows'][number] {
  const { time, type, host, application, environment, state, serial, who } = event;
  const changes = changeTexts(event).map((change) => changeText(event, change));
  return [localTimeText(time), type, host ?? application, environment, state, serial, who, changes.join(' | ')];
}

async function hasEvents(client: Client, subject: Subject): Promise<boolean> {
  return (await client.events({ ...subject, order: 'desc', limit: 1 })).events.length > 0;
}

async function isApplication(client: Client, subject: Subject): Promise<boolean> {
  return (await client.applications({ ...subject, limit: 0 })).total > 0 || hasEvents(client, subject);
}

/** A mistyped name is an error, so that it never passes for something that has not changed. */
async function subjectCalled(client: Client, name: string): Promise<Subject> {
  if (name.includes('/')) {
    const [project, service, application, ...more] = name.split('/');
    if (!project || !service || !application || more.length > 0) {
      throw new UsageError(`an application is NAME or PROJECT/SERVICE/APPLICATION, not "${name}"`);
    }
    if (await isApplication(client, { project, service, application })) return { project, service, application };
    throw new Error(`There is no application ${name}, and the journal has none.`);
  }
  const host = withoutPort(name);
  try {
    await client.host(host);
    return { host };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // A 409 is an address of several hosts.
    if (error.status === 409 || (await hasEvents(client, { host }))) return { host };
    if (await isApplication(client, { application: name })) return { application: name };
    throw error;
  }
}

function readLimit(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new UsageError(`--limit must be a whole number from 1 to 999999, not "${text}"`);
}

async function newestEvents(client: Client, query: EventQuery, count: number): Promise<FleetEvent[]> {
  const found: FleetEvent[] = [];
  for (let since: string | undefined; ;) {
    const limit = Math.min(count - found.length, MAX_LIMIT);
    const { events, next } = await client.events({ ...query, order: 'desc', since, limit });
    found.push(...events);
    if (events.length < limit || found.length >= count) return found;
    since = next;
  }
}

export async function history(given: string, flags: HistoryFlags, open: () => Promise<Api>): Promise<Listing> {
  const [name, limit, { query }, { from, to }] = [
    given.trim(),
    readLimit(flags.limit),
    readFilters(flags.filter),
    flags,
  ];
  if (name === '') throw new UsageError('give a hostname, an IP address or an application');
  if (from && to && from > to) throw new UsageError('--from is later than --to');
  const client = clientOf(await open());
  const subject = await subjectCalled(client, name);
  const twice = Object.keys(subject).find((field) => field in query);
  if (twice) throw new UsageError(`${name} already names the ${twice}; leave it out of --filter`);

  const found = await newestEvents(client, { ...query, ...subject, from, to }, limit + 1);
  const events = found.slice(0, limit).reverse();
  const notes = [`${counted(events.length, 'change')} of the ${'host' in subject ? 'host' : 'application'} ${name}.`];
  if (found.length > limit) notes.push('There are earlier ones: raise --limit, or give --to.');
  if (found.length === 0) notes.push('What a source held when Kabang first read it is no change.');
  return { data: { events, more: found.length > limit }, columns: COLUMNS, rows: events.map(rowOf), notes };
}
