// V8 collects garbage when it next needs room. A thread that has finished with a large document needs none, and would
// keep all that memory from the other threads.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const WORTH_COLLECTING_BYTES = 48 * 2 ** 20;

let collect: (() => void) | undefined;
let bytesAfterCollection = 0;

function bytesInUse(): number {
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers;
}

export function collectGarbage(): void {
  if (!collect) setFlagsFromString('--expose-gc');
  (collect ??= runInNewContext('gc') as () => void)();
}

/** For a thread between two calls. The more it keeps for good, the more garbage it takes to be worth the time. */
export function returnMemory(): void {
  if (bytesInUse() < bytesAfterCollection * 1.5 + WORTH_COLLECTING_BYTES) return;
  collectGarbage();
  // Buffers are freed in the background, so they would still be counted.
  bytesAfterCollection = getHeapStatistics().used_heap_size;
}

/**
 * V8 lets a heap grow to four times what is in use before it collects old garbage. With a large fleet, automations that
 * walk it or a large state, that is more than the process can spare. It holds for all threads, from their next collection.
 */
export function keepHeapsSmall(): void {
  setFlagsFromString('--heap-growing-percent=25');
}
