// Keeps a catalog current.
import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { ApiError, messageOf } from '../core/model/errors.js';
import type { DiscoveryUpdate, Feed } from '../core/model/resources.js';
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
  /** The pause after a failure doubles from the first to the longest. */
  readonly backOff?: { readonly firstMs: number; readonly longestMs: number };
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

export function followCatalog(feed: Feed, options: FollowOptions = {}): Follower {
  const { seed, onAnswer, onError, backOff = { firstMs: 100, longestMs: 5000 } } = options;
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
  }

  async function follow(): Promise<void> {
    let pause = backOff.firstMs;
    while (!signal.aborted) {
      try {
        await step();
        pause = backOff.firstMs;
        // A feed that answers at once must not starve the process.
        await nextTurn();
        if (catalog) await inTurns(catalog.complete(), signal);
      } catch (error) {
        if (signal.aborted) return;
        failure = error;
        onError?.(error);
        await sleep(pause, undefined, { signal }).catch(() => undefined);
        pause = Math.min(pause * 2, backOff.longestMs);
      }
    }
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
