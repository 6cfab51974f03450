// Starts and stops the parts behind the API: the store, the threads and the sync.
import { availableParallelism } from 'node:os';
import type { Log } from '../core/server/log.js';
import type { SyncSettings } from './settings.js';
import type { StoreLocation } from './store/database.js';
import type { ResourceReader } from './store/reader.js';
import type { Store } from './store/store.js';
import { closeSources, openSources } from './sync/context.js';
import type { Ingester } from './sync/ingest.js';
import { Published } from './sync/published.js';
import { pause } from './sync/retry.js';
import { Replica } from './sync/replica.js';
import { startThreads, type Remote } from './threads.js';

/** Each costs the memory of the state that it parses, and beyond this the store is what they would wait for. */
const MOST_INGEST_THREADS = 2;
/** After a first pass, the catalog needs the memory that a spare thread has. */
const SPARE_THREAD_IDLE_MS = 200;
/** Calls to a database mostly wait. */
const CALLS_PER_DATABASE_THREAD = 64;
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

function fileAt(path: string): URL {
  return new URL(path, import.meta.url);
}

/** Resolves once what the store holds can be served. The sources are read once `mayRead` has resolved. */
export async function startService(
  location: StoreLocation,
  settings: SyncSettings,
  log: Log,
  mayRead: Promise<void>,
): Promise<Service> {
  const { redaction, machines } = settings;
  const sources = await openSources(settings);
  const callsPerThread = CALLS_PER_DATABASE_THREAD;
  const store = startThreads<Store>(fileAt('store/store-worker.js'), location, { callsPerThread, resident: true });
  const reader = startThreads<ResourceReader>(fileAt('store/reader-worker.js'), location, { callsPerThread });
  const threads = Math.min(availableParallelism(), MOST_INGEST_THREADS);
  const ingester = startThreads<Ingester>(
    fileAt('sync/ingest-worker.js'),
    { redaction, machines },
    { threads, resident: true, idleMs: SPARE_THREAD_IDLE_MS },
  );

  const published = new Published(store.service);
  const parts = { settings, sources, store: store.service, ingester: ingester.service, published, log };
  const replica = new Replica(parts, location.type === 'postgresql', mayRead);

  async function closeInOrder(): Promise<void> {
    await replica.stop();
    await Promise.allSettled([closeSources(sources), reader.close()]);
    await store.service.close().catch(() => {});
  }

  async function stop(): Promise<void> {
    const stopped = new AbortController();
    await Promise.race([closeInOrder(), pause(STOP_MS, stopped.signal)]);
    stopped.abort();
    await Promise.all([store.close(), reader.close(), ingester.close()]);
  }

  try {
    await replica.start();
  } catch (error) {
    await Promise.all([store.close(), closeSources(sources)]);
    throw error;
  }
  return { location, settings, store: store.service, reader: reader.service, published, replica, stop };
}
