// Keeps a catalog current.
import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ApiError, messageOf } from '../core/model/errors.js';
import type { CatalogState, DiscoveryUpdate, Feed } from '../core/model/resources.js';
import type { Catalog } from './catalog.js';
import { buildCatalog, Snapshot } from './snapshot.js';
import { inTurns } from './steps.js';

export interface FollowOptions {
  /** A saved full answer. It is served until the feed answers, and the feed is asked for the changes since. */
  readonly seed?: DiscoveryUpdate;
  /** Called after each answer of the feed, also one that changes nothing. */
  readonly onAnswer?: (catalog: Catalog) => void;
  /** Called for each failure. The last good catalog stays. */
  readonly onError?: (error: unknown) => void;
  /** Repeats an attempt, with pauses, until it succeeds. It rejects only when the signal aborts. */
  readonly retry: (attempt: () => Promise<void>, signal: AbortSignal) => Promise<void>;
}

export interface Follower {
  /** The last good catalog. Until there is one, it throws an `ApiError` of status 503 that says why. */
  readonly current: () => Catalog;
  /** The first catalog that is not `seen`, which may be the current one. It rejects on abort, and on `stop`. */
  readonly changed: (seen: Catalog | undefined, signal?: AbortSignal) => Promise<Catalog>;
  readonly stop: () => Promise<void>;
}

function notReady(failure: unknown): ApiError {
  if (failure instanceof ApiError && failure.status === 503) return failure;
  const why = failure === undefined ? 'it is still being read' : messageOf(failure);
  return new ApiError(503, 'Not ready', `There is no fleet to show yet: ${why}`);
}

export function followCatalog(feed: Feed<CatalogState>, { seed, onAnswer, onError, retry }: FollowOptions): Follower {
  const stopping = new AbortController();
  const { signal } = stopping;
  const events = new EventEmitter().setMaxListeners(0);
  let catalog = seed && buildCatalog(seed);
  let failure: unknown;

  async function step(): Promise<void> {
    const update = await feed.next(catalog?.revision, signal);
    if (!catalog && !update.full) throw new Error('the first answer of the resource API holds only changes');
    if (update.full || update.revision !== catalog?.revision) {
      catalog = await inTurns((catalog ?? Snapshot.EMPTY).advance(update), signal);
      events.emit('change');
    }
    onAnswer?.(catalog);
    // A feed that answers at once must not starve the process.
    await nextTurn();
    await inTurns(catalog.prepare(), signal);
  }

  function report(error: unknown): never {
    if (signal.aborted) throw error;
    failure = error;
    onError?.(error);
    throw error;
  }

  async function follow(): Promise<void> {
    while (!signal.aborted) await retry(() => step().catch(report), signal).catch(() => undefined);
  }

  const following = follow();
  return {
    current() {
      if (!catalog) throw notReady(failure);
      return catalog;
    },
    async changed(seen, cancel) {
      while (!catalog || catalog === seen) {
        signal.throwIfAborted();
        await once(events, 'change', { signal: cancel });
      }
      return catalog;
    },
    async stop() {
      stopping.abort();
      events.emit('change');
      await following;
    },
  };
}
