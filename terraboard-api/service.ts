// Starts and stops the parts behind the API: the store and the sync.
import { waitAtMost } from '../core/net/wait.js';
import type { Log } from '../core/server/log.js';
import type { ServiceThreads } from './service-threads.js';
import type { SyncSettings } from './settings.js';
import type { StoreLocation } from './store/database.js';
import type { ResourceReader } from './store/reader.js';
import type { Store } from './store/store.js';
import { closeSources, openSources } from './sync/context.js';
import { Published } from './sync/published.js';
import { Replica } from './sync/replica.js';
import type { Remote } from './threads.js';

/** A commit that has not ended by then, with the database away, is abandoned: it is all or nothing. */
const STOP_MS = 5000;

export interface Service {
  readonly location: StoreLocation;
  readonly settings: SyncSettings;
  readonly store: Remote<Store>;
  readonly reader: Remote<ResourceReader>;
  readonly published: Published;
  readonly replica: Replica;
  stop(): Promise<void>;
}

/**
 * Resolves once what the store holds can be served. The sources are read once `mayRead` has resolved. The threads stay
 * the caller's to close, after `stop`.
 */
export async function startService(
  threads: ServiceThreads,
  location: StoreLocation,
  settings: SyncSettings,
  log: Log,
  mayRead: Promise<void>,
): Promise<Service> {
  const sources = await openSources(settings);
  const store = threads.store.serving(location);
  const reader = threads.reader.serving(location);
  const ingester = threads.ingester.serving({ redaction: settings.redaction, machines: settings.machines });
  // Any sooner, it would take a core from opening the store and building the stored fleet.
  void mayRead.then(threads.ingester.warm);

  const published = new Published(store);
  const parts = { settings, sources, store, ingester, published, log };
  const replica = new Replica(parts, location.type === 'postgresql', mayRead);

  async function closeInOrder(): Promise<void> {
    await replica.stop();
    await Promise.allSettled([closeSources(sources), threads.reader.close()]);
    await store.close().catch(() => {});
  }

  try {
    await replica.start();
  } catch (error) {
    await closeSources(sources);
    throw error;
  }
  return { location, settings, store, reader, published, replica, stop: () => waitAtMost(STOP_MS, closeInOrder()) };
}
