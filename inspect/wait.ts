import { setTimeout as sleep } from 'node:timers/promises';
import { waitReport, type WaitResult } from './reports/wait.js';
import { describeWanted, isPublished, locksIn, staleSourcesIn, type Wanted } from './waiting.js';
import type { Catalog } from '../fleet/catalog.js';
import { distinct } from '../fleet/collections.js';
import type { Filter } from '../fleet/filter.js';
import { followCatalog } from '../fleet/follow.js';
import { incompleteText } from '../fleet/phrases.js';
import { clientOf } from '../core/client/client.js';
import type { Api } from '../core/client/request.js';
import { retryForever } from '../core/net/retry.js';
import { ApiError, messageOf, UsageError } from '../core/model/errors.js';
import { FIELDS } from '../core/model/fields.js';
import { revisionNumber } from '../core/model/resources.js';
import { SYNC_WAIT_MS, type RefreshAnswer, type Status } from '../core/model/status.js';
import { isHopeless, type FleetAccess, type OpenFleet } from './access.js';
import { untilConfigured } from './automation/configured.js';
import type { Tell } from './automation/follow.js';
import { readFilters, readTimeout, splitPair } from './flags.js';
import type { Answer } from './reports/report.js';

export interface WaitFlags {
  host: string[];
  timeout?: string;
  filter?: string[];
  configured?: boolean;
  automation?: string[];
}

const STATUS_TIMEOUT_MS = 5000;
const RETRY_MS = 1000;
const MOST_LOCKS = 20;

/** A change to its application makes a host due as well, and may come from another state. */
function statesDeclaring(catalog: Catalog, { hostname }: Wanted, filter: Filter, withApplications = false): string[] {
  const live = catalog.membersNamed(hostname).filter((member) => !member.declaration.held && filter.matches(member));
  const places = live.flatMap(({ declaration, join }) => [declaration, ...(withApplications ? join.applications : [])]);
  return distinct(places.filter(({ held }) => !held).map(({ state }) => state.id));
}

function readWanted(text: string): Wanted {
  const [hostname, ip] = splitPair(text);
  const complaint = FIELDS.host.hostname.rule(hostname) ?? (ip === undefined ? undefined : FIELDS.host.ip.rule(ip));
  if (complaint) throw new UsageError(`--host takes NAME or NAME=IP: ${complaint}`);
  return { hostname, ip };
}

interface Seen {
  catalog?: Catalog;
  /** Of the last attempt, if it failed. */
  failure?: unknown;
  /** Why the server has not read a state since the command began, by its id. */
  stale: Map<string, string>;
}

/** Gives the ids of the states that declare the wanted hosts, once all of those are published. */
type Judge = (catalog: Catalog) => string[] | undefined;

/**
 * Follows the fleet until it is as wanted or the time is up, and gives what it saw last. A server's word counts only
 * for states that it has read since the command began: a rebuilt host can look just like the one before it.
 */
async function watch({ feed, api }: FleetAccess, judge: Judge, timeoutMs: number): Promise<Seen> {
  const seen: Seen = { stale: new Map() };
  const ending = new AbortController();
  const { signal } = ending;
  const timer = setTimeout(() => ending.abort(), timeoutMs);
  function fail(error: unknown): void {
    if (signal.aborted) return;
    seen.failure = error;
    if (isHopeless(error)) ending.abort();
  }
  const follower = followCatalog(feed, {
    retry: retryForever({ firstMs: 100, longestMs: RETRY_MS }),
    onAnswer: () => (seen.failure = undefined),
    onError: fail,
  });

  const fresh = new Set<string>();
  async function refresh(server: Api, states: string[]): Promise<void> {
    const call = { method: 'POST', body: JSON.stringify({ states }), heldMs: SYNC_WAIT_MS, signal } as const;
    const { revision, stale } = (await server.request('/api/refresh', call)) as RefreshAnswer;
    // The next answer of the feed may come from a replica that is behind.
    for (let catalog = follower.current(); revisionNumber(catalog.revision) < revisionNumber(revision);) {
      catalog = await follower.changed(catalog, signal);
    }
    seen.stale = new Map(stale.map(({ id, reason }) => [id, reason]));
    for (const id of states) if (!seen.stale.has(id)) fresh.add(id);
  }

  async function follow(): Promise<void> {
    for (let judged: Catalog | undefined; ;) {
      const catalog = (seen.catalog = await follower.changed(judged, signal));
      const unread = judge(catalog)?.filter((id) => api && !fresh.has(id));
      seen.stale = new Map(unread?.map((id) => [id, seen.stale.get(id) ?? 'the server has not answered yet']));
      judged = unread ? undefined : catalog;
      if (!unread) continue;
      if (!api || unread.length === 0) return;
      await refresh(api, unread).catch(fail);
      if (seen.stale.size > 0) await sleep(RETRY_MS, undefined, { signal });
    }
  }

  await follow().catch(fail);
  clearTimeout(timer);
  void follower.stop();
  if (isHopeless(seen.failure)) throw seen.failure;
  return seen;
}

/** Locks are only in the status, which takes a wider scope than the fleet does. */
async function statusNotes(api: Api): Promise<string[]> {
  try {
    const status = (await api.request('/api/status', { signal: AbortSignal.timeout(STATUS_TIMEOUT_MS) })) as Status;
    return [...staleSourcesIn(status, Date.now()), ...locksIn(status).slice(0, MOST_LOCKS)];
  } catch (error) {
    const isRefused = error instanceof ApiError && error.status === 403;
    return [`Locks are not shown: ${isRefused ? 'that takes a token with the read scope.' : messageOf(error)}`];
  }
}

function notesOn({ catalog, failure }: Seen): string[] {
  if (!catalog) return [failure === undefined ? 'The fleet could not be read in that time.' : messageOf(failure)];
  const incomplete = `The inventory is refused: ${incompleteText(catalog.incomplete)}.`;
  return [
    ...(failure === undefined ? [] : [messageOf(failure)]),
    ...(catalog.incomplete.length > 0 ? [incomplete] : []),
  ];
}

export async function wait(flags: WaitFlags, open: OpenFleet, tell: Tell): Promise<Answer<WaitResult>> {
  const wanted = flags.host.map(readWanted);
  const timeoutMs = readTimeout(flags.timeout ?? '2m');
  const { filter } = readFilters(flags.filter);
  const access = await open();
  const { api } = access;
  if (flags.configured && !api) {
    throw new UsageError(
      '--configured needs a server, since only it runs automations: give --terraboard-url, and no states',
    );
  }
  const began = Date.now();
  const judge: Judge = (catalog) =>
    wanted.every((each) => isPublished(catalog, each, filter))
      ? distinct(wanted.flatMap((each) => statesDeclaring(catalog, each, filter, flags.configured)))
      : undefined;
  const seen = await watch(access, judge, timeoutMs);

  const hosts = wanted.map((each) => {
    const host = describeWanted(seen.catalog, each, filter);
    const states = seen.catalog ? statesDeclaring(seen.catalog, each, filter, flags.configured) : [];
    const stale = states.filter((id) => seen.stale.has(id));
    const reasons = stale.map((id) => `${id} has not been read since this command began: ${seen.stale.get(id)}.`);
    return stale.length > 0 ? { ...host, published: false, reasons } : host;
  });
  const published = hosts.every((host) => host.published);
  const notes = [...notesOn(seen), ...(!published && api && seen.catalog ? await statusNotes(api) : [])];
  const result: WaitResult = { published, hosts, findings: published ? [] : (seen.catalog?.syncFindings ?? []), notes };
  if (!flags.configured || !published || !api || !seen.catalog) {
    const data = { ...result, ...(flags.configured && { configured: false, automations: [] }) };
    return { data, report: waitReport(result, timeoutMs), ok: published };
  }

  const names = { hosts: wanted.map(({ hostname }) => hostname), automations: flags.automation };
  const limit = { began, timeoutMs: readTimeout(flags.timeout ?? '1h') };
  const { data, ...answer } = await untilConfigured(clientOf(api), seen.catalog, names, limit, tell);
  return { ...answer, data: { ...result, ...data, notes: [...notes, ...data.notes] } };
}
