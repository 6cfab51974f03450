import pLimit from 'p-limit';

/** `work` on each item, `width` at a time, with the results in order. A failure drops what has not started. */
export async function mapParallel<Item, Result>(
  items: readonly Item[],
  width: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(width);
  return Promise.all(items.map((item) => limit(work, item))).finally(() => limit.clearQueue());
}
