// What is made of a state leaves its thread for others, where a full heap would end the whole process, and would again
// at each start. So a state that they could not carry is refused here.
import type { Declarations } from '../../fleet/holding.js';
import { HALF_HEAP, needsTooMuch } from '../state/heap.js';

/** Packs are copied to the request thread and on to the store's, and each message is a copy too. */
const COPIES_OF_PACKS = 4;
/** For its place in the catalog's indexes, in the fleets before and after a change. */
const BYTES_PER_ITEM = 1500;
const BYTES_PER_CHARACTER = 2;
/** No state has an item in less text than this. */
const SHORTEST_ITEM = 16;

export function checkPacks(packedBytes: number): void {
  if (packedBytes * COPIES_OF_PACKS > HALF_HEAP) throw needsTooMuch();
}

/** Undefined if the catalog can carry them. */
export function whyTooMany({ resources, machines }: Declarations, stateBytes: number): string | undefined {
  if ((stateBytes / SHORTEST_ITEM) * BYTES_PER_ITEM < HALF_HEAP) return undefined;
  let bytes = 0;
  for (const item of [...resources, ...machines])
    bytes += BYTES_PER_ITEM + JSON.stringify(item).length * BYTES_PER_CHARACTER;
  if (bytes <= HALF_HEAP) return undefined;
  return `with ${resources.length} declarations and ${machines.length} machines, ${needsTooMuch().message}`;
}
