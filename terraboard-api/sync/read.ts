// Downloads one state, or one of its older versions, and has a thread make sense of it.
import type { Origin } from '../store/versions.js';
import type { ConfiguredSource, Term } from './context.js';
import type { Ingested } from './ingest.js';
import { withRetries } from './retry.js';

/** It rejects if the backend would not hand the content over. */
export async function readVersion(
  { published, ingester }: Term,
  { source, settings }: ConfiguredSource,
  path: string,
  stop: AbortSignal,
  backendId?: string,
): Promise<Ingested & Origin & { author?: string }> {
  const content = await withRetries((signal) => source.read(path, signal, backendId), settings.timeout, stop);
  if (!content) return { kind: 'empty' };
  const current = backendId === undefined ? published.states.get(`${settings.name}/${path}`) : undefined;
  try {
    const ingested = await ingester.ingest(content.bytes, current?.discovery ?? null, settings.encryption);
    if (ingested.kind === 'foreign' && source.holdsOnlyStates) return { kind: 'unreadable', reason: ingested.reason };
    return {
      ...ingested,
      backendId: content.version,
      modifiedAt: content.modifiedAt?.getTime(),
      author: content.author,
    };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    // The same content would exhaust the next thread too, and hold up every cycle while it did.
    return { kind: 'unreadable', reason: 'it exhausted the heap; raise --max-old-space-size in NODE_OPTIONS' };
  }
}
