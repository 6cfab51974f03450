// The catalog of `kabang serve`, which follows what is published in the same process.
import type { FastifyRequest } from 'fastify';
import { retryForever } from '../../core/net/retry.js';
import type { Catalog } from '../../fleet/catalog.js';
import { followCatalog, type Follower } from '../../fleet/follow.js';
import type { Feed, PackedState } from '../../core/model/resources.js';
import type { App } from '../../core/server/app.js';
import type { Log } from '../../core/server/log.js';
import { inProcessFeed } from './discovery.js';
import type { Published } from './published.js';

const CATCH_UP_MS = 10_000;

export interface LiveFleet {
  /** Throws a 503 that names the source until there is one. */
  readonly current: () => Catalog;
  readonly isBehind: () => boolean;
  /** Undefined if the catalog is of the published revision; otherwise it resolves when the catalog has caught up. */
  readonly catchingUp: () => Promise<void> | undefined;
  /** Whether there is a catalog, and no source has been awaited since it was built. */
  readonly canServe: () => boolean;
  /** The first catalog that is not `seen`. */
  readonly changed: Follower['changed'];
  readonly stop: () => Promise<void>;
}

/** The feed refuses until the sources are read, and a refusal would be followed by a pause. */
function feedOnceReady(published: Published, onWait: () => void): Feed<PackedState> {
  const feed = inProcessFeed(published);
  return {
    async next(since, signal) {
      if (!published.ready) onWait();
      await published.until(() => published.ready, signal);
      return feed.next(since, signal);
    },
  };
}

export function followFleet(published: Published, log: Log): LiveFleet {
  let latest: Catalog | undefined;
  let isSound = false;
  const feed = feedOnceReady(published, () => (isSound = false));
  const follower = followCatalog(feed, {
    retry: retryForever(),
    onAnswer: (catalog) => ([latest, isSound] = [catalog, true]),
    onError(error) {
      isSound = false;
      if (published.ready) log.error({ err: error }, 'cannot build the catalog');
    },
  });
  const isBehind = (): boolean => published.ready && latest?.revision !== published.revision;

  /** The update under way may have begun before the request came; the one after it cannot have. */
  async function catchUp(): Promise<void> {
    const signal = AbortSignal.timeout(CATCH_UP_MS);
    let seen = latest;
    for (let updates = 0; updates < 2 && seen?.revision !== published.revision; updates++) {
      seen = await follower.changed(seen, signal);
    }
  }

  return {
    current() {
      published.requireReady();
      return follower.current();
    },
    isBehind,
    canServe: () => isSound,
    catchingUp: () => (isBehind() ? catchUp().catch(() => {}) : undefined),
    changed: follower.changed,
    stop: follower.stop,
  };
}

/** These show nothing newer than the catalog, and must not wait while it takes in a large change. */
function isPoll({ routeOptions: { url = '' }, query }: FastifyRequest): boolean {
  return (url.startsWith('/http-sd') || url === '/inventory') && (query as { at?: unknown }).at === undefined;
}

/**
 * Whoever has seen a revision on one route never gets an older one from another. So a route that may show what the store
 * has, and the catalog not yet, keeps its answer back until the catalog has it too.
 */
export function serveNoOlderRevision(app: App, fleet: LiveFleet): void {
  function inStep(request: FastifyRequest, done: () => void): void {
    const behind =
      fleet.isBehind() &&
      request.routeOptions.url !== '/healthz' &&
      !(isPoll(request) && fleet.canServe()) &&
      fleet.catchingUp();
    if (behind) void behind.then(() => done());
    else done();
  }
  app.addHook('preHandler', (request, _reply, done) => inStep(request, done));
  app.addHook('onSend', (request, _reply, _payload, done) => inStep(request, done));
}
