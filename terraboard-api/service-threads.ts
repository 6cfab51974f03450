// The threads behind the API. This loads little, so that they can start while the configuration is still being read.
import { availableParallelism } from 'node:os';
import type { ResourceReader } from './store/reader.js';
import type { Store } from './store/store.js';
import type { Ingester } from './sync/ingest.js';
import { openThreads, type Threads } from './threads.js';

/** Each costs the memory of the state that it parses, and beyond this the store is what they would wait for. */
const MOST_INGEST_THREADS = 2;
/** After a first pass, the catalog needs the memory that a spare thread has. */
const SPARE_THREAD_IDLE_MS = 200;
/** Each collection copies the state that is being read, so they should be few. More than this gains nothing. */
const INGEST_YOUNG_HEAP_MB = 24;
/** Calls to a database mostly wait. */
const CALLS_PER_DATABASE_THREAD = 64;

export interface ServiceThreads {
  readonly store: Threads<Store>;
  readonly reader: Threads<ResourceReader>;
  readonly ingester: Threads<Ingester>;
  close(): Promise<void>;
}

function fileAt(path: string): URL {
  return new URL(path, import.meta.url);
}

/** Only the store's thread starts at once, as a restart waits for no other. It opens nothing before its first call. */
export function openServiceThreads(): ServiceThreads {
  const callsPerThread = CALLS_PER_DATABASE_THREAD;
  const store = openThreads<Store>(fileAt('store/store-worker.js'), { callsPerThread, resident: true });
  const reader = openThreads<ResourceReader>(fileAt('store/reader-worker.js'), { callsPerThread });
  const ingester = openThreads<Ingester>(fileAt('sync/ingest-worker.js'), {
    threads: Math.min(availableParallelism(), MOST_INGEST_THREADS),
    resident: true,
    idleMs: SPARE_THREAD_IDLE_MS,
    youngHeapMb: INGEST_YOUNG_HEAP_MB,
  });
  store.warm();
  return {
    store,
    reader,
    ingester,
    async close() {
      await Promise.all([store.close(), reader.close(), ingester.close()]);
    },
  };
}
