// How much of this thread's heap a document may take. A heap that fills inside JSON.parse ends the whole process, not
// just its thread, so a document is refused well before that.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { PastLimit } from './unreadable.js';

/** For what is parsed at once, and as much again for what is kept meanwhile. */
export const HALF_HEAP = getHeapStatistics().heap_size_limit / 2;

export function needsTooMuch(): PastLimit {
  return new PastLimit(
    `it needs more than the ${Math.round(HALF_HEAP / 2 ** 20)} MiB of memory that one document may take; give Kabang ` +
      'more memory (limits.memory-mib, or --max-old-space-size in NODE_OPTIONS if that is set), or split the state',
  );
}

export function collectGarbage(): void {
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
}

/** Throws if what this thread keeps has outgrown its half. Garbage gets some room, so that it is seldom collected here. */
export function checkHeap(): void {
  if (getHeapStatistics().used_heap_size < HALF_HEAP * 1.25) return;
  collectGarbage();
  if (getHeapStatistics().used_heap_size > HALF_HEAP) throw needsTooMuch();
}
