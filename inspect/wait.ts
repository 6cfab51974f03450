import { waitReport, type WaitResult } from './reports/wait.js';
import { describeWanted, isPublished, locksIn, staleSourcesIn, type Wanted } from './waiting.js';
import type { Catalog } from '../fleet/catalog.js';
import type { Filter } from '../fleet/filter.js';
import { followCatalog } from '../fleet/follow.js';
import { someOf } from '../fleet/phrases.js';
import { readFilter } from '../fleet/query.js';
import type { Api } from '../core/client/request.js';
import { retryForever } from '../core/net/retry.js';
import { parseDuration } from '../core/model/duration.js';
import { ApiError, messageOf, UsageError } from '../core/model/errors.js';
import { FIELDS } from '../core/model/fields.js';
import type { Feed } from '../core/model/resources.js';
import type { Status } from '../core/model/status.js';
import type { OpenFleet } from './access.js';
import type { Answer } from './reports/report.js';

export interface WaitFlags {
  host: string[];
  timeout: string;
  filter?: string[];
}

const MAX_TIMEOUT_MS = 24 * 86_400_000;
const STATUS_TIMEOUT_MS = 5000;
const MOST_LOCKS = 20;
/** Waiting does not cure a wrong token or a wrong URL. */
const HOPELESS = [400, 401, 403, 404];

function splitPair(text: string): [name: string, value: string | undefined] {
  const mark = text.indexOf('=');
  return mark < 0 ? [text.trim(), undefined] : [text.slice(0, mark).trim(), text.slice(mark + 1).trim()];
}

function readWanted(text: string): Wanted {
  const [hostname, ip] = splitPair(text);
  const complaint = FIELDS.host.hostname.rule(hostname) ?? (ip === undefined ? undefined : FIELDS.host.ip.rule(ip));
  if (complaint) throw new UsageError(`--host takes NAME or NAME=IP: ${complaint}`);
  return { hostname, ip };
}

function readTimeout(text: string): number {
  const milliseconds = parseDuration(text);
  if (milliseconds && milliseconds <= MAX_TIMEOUT_MS) return milliseconds;
  throw new UsageError(`--timeout must be a duration above zero and at most 24d, such as 30s or 2m, not "${text}"`);
}

function filterOf(texts: readonly string[]): Filter {
  try {
    return readFilter(new URLSearchParams(texts.map(splitPair).map(([name, value = '']) => [name, value])));
  } catch (error) {
    throw new UsageError(`--filter takes NAME=VALUE: ${error instanceof ApiError ? error.details : messageOf(error)}`);
  }
}

interface Seen {
  catalog?: Catalog;
  /** Of the last attempt, if it failed. */
  failure?: unknown;
}

/** Follows the fleet until it is as wanted or the time is up, and gives what it saw last. */
function watch(feed: Feed, isDone: (catalog: Catalog) => boolean, timeoutMs: number): Promise<Seen> {
  return new Promise((resolve, reject) => {
    const seen: Seen = {};
    const timer = setTimeout(finish, timeoutMs);
    const follower = followCatalog(feed, {
      retry: retryForever({ firstMs: 100, longestMs: 1000 }),
      onAnswer(catalog) {
        Object.assign(seen, { catalog, failure: undefined });
        if (isDone(catalog)) finish();
      },
      onError(error) {
        seen.failure = error;
        if (!(error instanceof ApiError && HOPELESS.includes(error.status))) return;
        reject(error);
        finish();
      },
    });
    function finish(): void {
      clearTimeout(timer);
      void follower.stop();
      resolve({ ...seen });
    }
  });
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
  const incomplete = `Locked or unreadable since they were first seen, so the inventory is refused: ${someOf(catalog.incomplete)}.`;
  return [
    ...(failure === undefined ? [] : [messageOf(failure)]),
    ...(catalog.incomplete.length > 0 ? [incomplete] : []),
  ];
}

export async function wait(flags: WaitFlags, open: OpenFleet): Promise<Answer<WaitResult>> {
  const wanted = flags.host.map(readWanted);
  const timeoutMs = readTimeout(flags.timeout);
  const filter = filterOf(flags.filter ?? []);
  const { feed, api } = await open();
  const seen = await watch(feed, (catalog) => wanted.every((each) => isPublished(catalog, each, filter)), timeoutMs);

  const hosts = wanted.map((each) => describeWanted(seen.catalog, each, filter));
  const published = hosts.every((host) => host.published);
  const notes = [...notesOn(seen), ...(!published && api && seen.catalog ? await statusNotes(api) : [])];
  const result: WaitResult = { published, hosts, findings: published ? [] : (seen.catalog?.syncFindings ?? []), notes };
  return { data: result, report: waitReport(result, timeoutMs), ok: published };
}
