// For commands that work straight on states: one pass, with a store in memory and nothing written to disk.
import type { Discovery } from '../../core/model/resources.js';
import { createLog } from '../../core/server/log.js';
import { MemoryBudget } from '../memory.js';
import type { SyncSettings } from '../settings.js';
import { openStore } from '../store/store.js';
import { inThisThread } from '../threads.js';
import { configureStore } from './configure.js';
import { closeSources, openSources } from './context.js';
import { discoveryOf } from './discovery.js';
import { syncSource } from './follow-source.js';
import { createIngester } from './ingest.js';
import { Published } from './published.js';

/** A source that cannot be listed shows as a finding. */
export async function syncOnce(settings: SyncSettings): Promise<Discovery> {
  const memory = new MemoryBudget();
  const sources = await openSources(settings, memory);
  const store = await openStore({ type: 'sqlite' });
  try {
    const published = new Published(store);
    const ingester = inThisThread(createIngester(settings));
    const parts = { settings, sources, store, ingester, memory, published, log: createLog({ level: 'silent' }) };
    const term = { ...parts, term: (await store.lead(undefined)) ?? 0, signal: new AbortController().signal };
    await configureStore(term);
    await Promise.all(sources.map((source) => syncSource(term, source)));
    const update = discoveryOf(published, published.since(undefined));
    return { ...update, states: [...update.states] };
  } finally {
    await Promise.all([store.close(), closeSources(sources)]);
  }
}
