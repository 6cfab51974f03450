import type { Log } from '../../core/server/log.js';
import type { MemoryBudget } from '../memory.js';
import type { SyncSettings } from '../settings.js';
import { openSource, type OpenedSource, type SourceSettings } from '../sources/registry.js';
import type { Store } from '../store/store.js';
import type { Remote } from '../threads.js';
import type { Ingester } from './ingest.js';
import type { Published } from './published.js';

export interface ConfiguredSource extends OpenedSource {
  readonly settings: SourceSettings;
}

export interface SyncParts {
  readonly settings: SyncSettings;
  readonly sources: readonly ConfiguredSource[];
  readonly store: Remote<Store>;
  readonly ingester: Remote<Ingester>;
  readonly memory: MemoryBudget;
  readonly published: Published;
  readonly log: Log;
}

/** The time for which this process is the one that syncs. The signal ends it. */
export interface Term extends SyncParts {
  readonly term: number;
  readonly signal: AbortSignal;
}

export function openSources(
  { sources, folder, maxStateBytes: maxBytes }: SyncSettings,
  memory: MemoryBudget,
): Promise<ConfiguredSource[]> {
  return Promise.all(
    sources.map(async (settings) => ({ settings, ...(await openSource(settings, { folder, maxBytes, memory })) })),
  );
}

export async function closeSources(sources: readonly ConfiguredSource[]): Promise<void> {
  await Promise.allSettled(sources.map(async ({ source }) => source.close?.()));
}
