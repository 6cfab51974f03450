// How much of this thread's heap a document may take. A heap that fills inside JSON.parse ends the whole process, not
// just its thread, so a document is refused well before that.
import { getHeapStatistics } from 'node:v8';
import { collectGarbage } from '../garbage.js';
import { PastLimit } from './unreadable.js';

/** For what is parsed at once, and as much again for what is kept meanwhile. */
export const HALF_HEAP = getHeapStatistics().heap_size_limit / 2;

export const MORE_MEMORY =
  'split it, or give Kabang more (limits.memory-mib, and --max-old-space-size if NODE_OPTIONS has that)';

export function needsTooMuch(): PastLimit {
  const most = Math.round(HALF_HEAP / 2 ** 20);
  return new PastLimit(`it needs more than the ${most} MiB of memory that one document may take; ${MORE_MEMORY}`);
}

/** Throws if what this thread keeps has outgrown its half. Garbage gets some room, so that it is seldom collected here. */
export function checkHeap(): void {
  if (getHeapStatistics().used_heap_size < HALF_HEAP * 1.25) return;
  collectGarbage();
  if (getHeapStatistics().used_heap_size > HALF_HEAP) throw needsTooMuch();
}
