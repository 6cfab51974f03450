// Keeps the events current, and gives them to whoever reads or waits for them.
import { EventEmitter, once } from 'node:events';
import { ApiError, messageOf } from '../../core/model/errors.js';
import { retryForever } from '../../core/net/retry.js';
import type { Snapshot } from '../../fleet/snapshot.js';
import { fromStore } from '../routes/store-errors.js';
import type { StoreLocation } from '../store/database.js';
import type { SyncParts } from '../sync/context.js';
import type { LiveFleet } from '../sync/live-fleet.js';
import { openThreads } from '../threads.js';
import type { EventReader, PageText } from './events-worker.js';
import type { EventQuery } from './events.js';
import { Replay } from './replay.js';

const CATCH_UP_MS = 10_000;

interface Parts extends Pick<SyncParts, 'store' | 'published' | 'log'> {
  readonly fleet: LiveFleet;
  readonly location: StoreLocation;
}

export class EventFeed {
  private readonly threads = openThreads<EventReader>(new URL('events-worker.js', import.meta.url), {
    callsPerThread: 8,
  });
  private readonly stopping = new AbortController();
  private readonly passes = new EventEmitter().setMaxListeners(0);
  /** The revision up to which the store has the events. */
  private replayed: string | undefined;
  private failure: string | undefined;

  constructor(private readonly parts: Parts) {
    void this.follow();
  }

  /** It has the events of every revision that any route has shown. */
  async page(query: EventQuery): Promise<PageText> {
    await this.caughtUp();
    return fromStore(this.threads.serving(this.parts.location).page(query));
  }

  /** The first page that has an event, or an empty one once the signal aborts. */
  async nextPage(query: EventQuery, signal: AbortSignal): Promise<PageText> {
    for (let { since } = query; ;) {
      await this.caughtUp();
      const seen = this.replayed;
      const page = await this.page({ ...query, since });
      if (page.count > 0) return page;
      since = page.next;
      if (this.replayed === seen) await once(this.passes, 'end', { signal }).catch(() => {});
      if (signal.aborted) return page;
    }
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.threads.close();
  }

  private async follow(): Promise<void> {
    const { published, store } = this.parts;
    const { signal } = this.stopping;
    const replay = new Replay(store, signal);
    while (!signal.aborted) {
      await published.until(() => published.ready && published.revision !== this.replayed, signal);
      await retryForever()(() => this.pass(replay), signal).catch(() => {});
    }
  }

  private async pass(replay: Replay): Promise<void> {
    const { fleet, published, log } = this.parts;
    try {
      await fleet.catchingUp();
      const catalog = fleet.current() as Snapshot;
      await replay.catchUp(catalog);
      [this.replayed, this.failure] = [catalog.revision, undefined];
      this.passes.emit('end');
    } catch (error) {
      if (!published.ready || this.stopping.signal.aborted) return;
      // A large fleet is still being joined. If that fails, the fleet logs why.
      if (error instanceof ApiError && error.status === 503) throw error;
      if (messageOf(error) !== this.failure) log.error(`cannot work out the events: ${messageOf(error)}`);
      this.failure = messageOf(error);
      throw error;
    }
  }

  /** The pass under way may have begun before the call; the one after it cannot have. */
  private async caughtUp(): Promise<void> {
    const { published } = this.parts;
    published.requireReady();
    const signal = AbortSignal.timeout(CATCH_UP_MS);
    for (let passes = 0; passes < 2 && this.replayed !== published.revision; passes++) {
      await once(this.passes, 'end', { signal }).catch(() => {
        const why = this.failure ? `cannot be worked out: ${this.failure}` : 'are still being worked out';
        throw new ApiError(503, 'Not ready', `The latest events ${why}.`);
      });
    }
  }
}
