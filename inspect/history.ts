// `kabang history`
import { clientOf, type Client } from '../core/client/client.js';
import type { EventQuery } from '../core/client/queries.js';
import type { Api } from '../core/client/request.js';
import type { RunSummary } from '../core/model/automation.js';
import { hostKey } from '../core/model/declaration.js';
import { ApiError, UsageError } from '../core/model/errors.js';
import { changeTexts, verbOf, type ChangeText } from '../core/model/event-text.js';
import type { FleetEvent } from '../core/model/journal.js';
import { localTimeText } from '../core/model/typed-time.js';
import { MAX_LIMIT } from '../core/server/parameters.js';
import { counted } from '../fleet/phrases.js';
import { runsOf } from './automation/runs.js';
import { readFilters, readLimit, withoutPort } from './flags.js';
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

function runRow({ id, automation, started_at: time, error, hosts }: RunSummary, name: string): Listing['rows'][number] {
  const own = hosts.find(({ hostname }) => hostKey(hostname) === hostKey(name));
  const said = own?.status === 'configured' ? null : (own?.error ?? error);
  const text = [`${automation}, run ${id}: ${own?.status}`, own?.reason, said?.replaceAll('\n', ' ')]
    .filter(Boolean)
    .join(' | ');
  return [localTimeText(time), 'run', own?.hostname, null, null, null, null, text];
}

async function hasEvents(client: Client, subject: Subject): Promise<boolean> {
  return (await client.events({ ...subject, order: 'desc', limit: 1 })).events.length > 0;
}

async function isApplication(client: Client, subject: Subject): Promise<boolean> {
  return (await client.applications({ ...subject, limit: 0 })).total > 0 || hasEvents(client, subject);
}

/** A mistyped name is an error, so that it never passes for something that has not changed. */
async function subjectCalled(client: Client, name: string): Promise<[Subject, hostname?: string]> {
  if (name.includes('/')) {
    const [project, service, application, ...more] = name.split('/');
    if (!project || !service || !application || more.length > 0) {
      throw new UsageError(`an application is NAME or PROJECT/SERVICE/APPLICATION, not "${name}"`);
    }
    if (await isApplication(client, { project, service, application })) return [{ project, service, application }];
    throw new Error(`There is no application ${name}, and the journal has none.`);
  }
  const host = withoutPort(name);
  try {
    return [{ host }, (await client.host(host)).hostname];
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // A 409 is an address of several hosts.
    if (error.status === 409 || (await hasEvents(client, { host }))) return [{ host }, host];
    if (await isApplication(client, { application: name })) return [{ application: name }];
    throw error;
  }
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

async function newestRuns(
  client: Client,
  host: string,
  { from, to }: HistoryFlags,
  count: number,
): Promise<RunSummary[]> {
  const found: RunSummary[] = [];
  for await (const run of runsOf(client, { host })) {
    const time = new Date(run.started_at);
    if (from && time < from) break;
    if ((!to || time <= to) && found.push(run) === count) break;
  }
  return found;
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
  const [subject, hostname] = await subjectCalled(client, name);
  const twice = Object.keys(subject).find((field) => field in query);
  if (twice) throw new UsageError(`${name} already names the ${twice}; leave it out of --filter`);

  const changes = await newestEvents(client, { ...query, ...subject, from, to }, limit + 1);
  // Filters select changes. A run has no fields to filter by.
  const ran = hostname && !flags.filter ? await newestRuns(client, hostname, flags, limit + 1) : [];
  const found: { time: string; row: Listing['rows'][number]; event?: FleetEvent; run?: RunSummary }[] = [
    ...changes.reverse().map((event) => ({ time: event.time, row: rowOf(event), event })),
    ...ran.reverse().map((run) => ({ time: run.started_at, row: runRow(run, hostname as string), run })),
  ];
  const shown = found.sort((a, b) => Date.parse(a.time) - Date.parse(b.time)).slice(-limit);
  const [events, runs] = [shown.flatMap(({ event }) => event ?? []), shown.flatMap(({ run }) => run ?? [])];
  const counts = counted(events.length, 'change') + (runs.length > 0 ? ` and ${counted(runs.length, 'run')}` : '');
  const notes = [`${counts} of the ${'host' in subject ? 'host' : 'application'} ${name}.`];
  if (found.length > limit) notes.push('There are earlier ones: raise --limit, or give --to.');
  if (changes.length === 0)
    notes.push('Changes from before Kabang first read a source, or older than history.retention, are not known.');
  return {
    data: { events, runs, more: found.length > limit },
    columns: COLUMNS,
    rows: shown.map(({ row }) => row),
    notes,
  };
}
