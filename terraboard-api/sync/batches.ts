import { mapParallel } from '../sources/parallel.js';
import { pause } from '../../core/net/wait.js';

/** A commit costs about the same for one state as for this many. */
export const BATCH_SIZE = 100;
/** How long a result waits for slower ones. */
const BATCH_MS = 1000;

/**
 * The results of `work` on each item, `width` at a time. A batch is all that has finished by the time the caller asks
 * for it, so a slow caller gets larger batches, not more of them, and an item that hangs holds up no other.
 */
export async function* inBatches<Item, Result>(
  items: readonly Item[],
  width: number,
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result[]> {
  const results: Result[] = [];
  let finished = false;
  let wake = new AbortController();

  const working = mapParallel(items, width, async (item) => {
    results.push(await work(item));
    if (results.length === BATCH_SIZE) wake.abort();
  });
  function finish(): void {
    finished = true;
    wake.abort();
  }
  working.then(finish, finish);

  while (!finished || results.length > 0) {
    wake = new AbortController();
    if (!finished && results.length < BATCH_SIZE) await pause(BATCH_MS, wake.signal);
    if (results.length > 0) yield results.splice(0);
  }
  await working;
}
