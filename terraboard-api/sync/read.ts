// Downloads one state, or one of its older versions, and has a thread make sense of it.
import { keepHeapsSmall } from '../garbage.js';
import { withRoom } from '../sources/room.js';
import type { StateContent } from '../sources/source.js';
import { MORE_MEMORY } from '../state/heap.js';
import type { Origin } from '../store/versions.js';
import type { ConfiguredSource, Term } from './context.js';
import type { Ingested } from './ingest.js';
import { withRetries } from './retry.js';

const LARGE_BYTES = 16 * 2 ** 20;

type Read = Ingested & Origin & { author?: string };

/** It rejects if the backend would not hand the content over. */
export function readVersion(
  term: Term,
  from: ConfiguredSource,
  path: string,
  stop: AbortSignal,
  backendId?: string,
): Promise<Read> {
  const { source, settings } = from;
  return withRoom(
    term.memory,
    stop,
    (watched) => withRetries((signal) => source.read(path, watched(signal), backendId), settings.timeout, stop),
    (content) => ingest(term, from, content, backendId === undefined ? `${settings.name}/${path}` : undefined),
  );
}

/** `id` is that of the state, if this is its current version. */
async function ingest(
  { published, ingester }: Term,
  { source, settings }: ConfiguredSource,
  content: StateContent | undefined,
  id: string | undefined,
): Promise<Read> {
  if (!content) return { kind: 'empty' };
  if (content.bytes.length > LARGE_BYTES) keepHeapsSmall();
  const current = id === undefined ? undefined : published.states.get(id);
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
    return { kind: 'unreadable', reason: `it exhausted the memory that one document may take; ${MORE_MEMORY}` };
  }
}
