// Listing a bucket in which a lock is an object beside its state: S3 and Google Cloud Storage.
import type { Lock } from '../../core/model/status.js';
import { MAX_LOCK_BYTES, parseLock } from './lock.js';
import { allPages, type Page } from './pages.js';
import { mapParallel } from './parallel.js';
import { NO_CONTENT, type ListedState, type Source, type SourceContext } from './source.js';

export interface StoredObject {
  readonly key: string;
  readonly token: string | undefined;
  readonly size: number;
}

export interface Bucket {
  /** In the order of their keys. */
  page(prefix: string, cursor: string | undefined, signal: AbortSignal): Promise<Page<StoredObject>>;
  read: Source['read'];
  /** The key of the state that this object locks, if it is a lock. */
  lockedBy(key: string): string | undefined;
  lockOf(key: string): string;
  /** `force-unlock` takes the lock object's token, and not the id that is written in it. */
  readonly unlocksByToken?: boolean;
  workspaceOf(key: string): string;
}

/** The narrowest prefix that has all of `keys`, or with none `widest`. */
export function prefixOf(keys: readonly string[] | undefined, widest: string): string {
  const shared = keys?.reduce((prefix, key) => {
    let length = 0;
    while (length < prefix.length && prefix[length] === key[length]) length++;
    return prefix.slice(0, length);
  }, keys[0] ?? '');
  // Not half of a surrogate pair.
  const whole = shared?.replace(/[\uD800-\uDBFF]$/, '');
  return whole?.startsWith(widest) ? whole : widest;
}

interface Settings {
  prefix: string;
  locks: boolean;
  concurrency: number;
}

export function objectLister(
  bucket: Bucket,
  { prefix, locks, concurrency }: Settings,
  { accepts }: SourceContext,
): (signal: AbortSignal, paths?: readonly string[]) => Promise<ListedState[]> {
  const described = new Map<string, { token: string | undefined; lock: Lock }>();

  /** A lock is downloaded once, however long it is held. One that cannot be read is held all the same. */
  async function describe({ key, token, size }: StoredObject, signal: AbortSignal): Promise<Lock> {
    const known = described.get(key);
    if (token && known?.token === token) return known.lock;
    const content = size > MAX_LOCK_BYTES ? undefined : await bucket.read(key, signal).catch(() => undefined);
    const lock = { ...parseLock(content?.bytes), ...(bucket.unlocksByToken && { id: token }) };
    if (content) described.set(key, { token, lock });
    return lock;
  }

  async function objectsUnder(start: string, signal: AbortSignal): Promise<Map<string, StoredObject>> {
    const cutOff: string[] = [];
    const all = await allPages(async (cursor) => {
      const page = await bucket.page(start, cursor, signal);
      const last = (page.next && page.items.at(-1)?.key) || '';
      cutOff.push(
        ...page.items.map(({ key }) => key).filter((key) => last.startsWith(key) && bucket.lockOf(key) > last),
      );
      return page;
    });
    const objects = new Map(all.map((object) => [object.key, object]));
    // Their locks were on a later page, so an apply may have ended in between: take their tokens again.
    for (const key of locks ? cutOff.filter(accepts) : []) {
      const [again] = (await bucket.page(key, undefined, signal)).items;
      if (again?.key === key) objects.set(key, again);
    }
    return objects;
  }

  return async (signal, paths) => {
    const keys = paths?.flatMap((path) => [path, bucket.lockOf(path)]);
    const objects = await objectsUnder(prefixOf(keys, prefix), signal);
    if (!paths) for (const key of described.keys()) if (!objects.has(key)) described.delete(key);
    // A first apply holds the lock before there is a state. A key that ends in a slash is a console's "folder".
    const candidates = [...objects.keys()].map((key) => (locks && bucket.lockedBy(key)) || key);
    const states = [...new Set(candidates)].filter(
      (key) => !key.endsWith('/') && !bucket.lockedBy(key) && accepts(key),
    );
    return mapParallel(states, concurrency, async (path) => {
      const object = objects.get(path);
      const lock = locks ? objects.get(bucket.lockOf(path)) : undefined;
      const token = object ? object.token : NO_CONTENT;
      return { path, workspace: bucket.workspaceOf(path), token, lock: lock && (await describe(lock, signal)) };
    });
  };
}
