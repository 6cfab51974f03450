// Terraform's consul backend.
import type { Lock } from '../../../core/model/status.js';
import { pause, withTimeout } from '../../../core/net/wait.js';
import { during } from '../failures.js';
import { parseLock } from '../lock.js';
import { mapParallel } from '../parallel.js';
import type { ListedState, Listing, Source, SourceContext } from '../source.js';
import { transportFor } from '../transport.js';
import { isChunk, readContent } from './content.js';
import type { ConsulSettings } from './descriptor.js';
import { KeyValueStore, MAX_CHECKS } from './kv.js';

const LOCK_KEY = /\/\.lock(?:info)?$/;
/** Between blocking queries, so that a busy prefix is not asked in a tight loop. */
const WATCH_PAUSE_MS = 250;
const WATCH_RETRY_MS = 5000;
/** Longer than a blocking query waits: a connection that died silently is given up. */
const WATCH_TIMEOUT_MS = 75_000;

function lockKeyOf(path: string): string {
  return `${path.replace(/\/+$/, '')}/.lock`;
}

export function openConsul(settings: ConsulSettings, context: SourceContext): Source {
  const transport = transportFor(settings, context);
  const store = new KeyValueStore(settings, transport);
  const { concurrency } = settings;
  const prefix = settings.prefix.replace(/^\//, '');
  const permission = `the policy "list" for key_prefix "${prefix}"`;
  /** What each key held when it was last downloaded, and the index of the whole prefix when that was last true. */
  let known = new Map<string, { index: number; isFolder: boolean; checkedAt: string }>();

  /** The key outlives a killed Terraform, but its session does not. */
  async function lockOf(path: string, signal: AbortSignal): Promise<Lock | undefined> {
    if (!(await store.entry(lockKeyOf(path), signal))?.session) return undefined;
    return parseLock((await store.entry(`${lockKeyOf(path)}info`, signal))?.value);
  }

  /** Brings `known` up to date. While the prefix is unchanged, that takes no request. */
  async function refresh(keys: string[], checkedAt: string, signal: AbortSignal): Promise<void> {
    const doubtful = keys.flatMap((key) => {
      const entry = known.get(key);
      return entry && entry.checkedAt !== checkedAt ? [[key, entry.index] as const] : [];
    });
    const batches = Array.from({ length: Math.ceil(doubtful.length / MAX_CHECKS) }, (_, at) =>
      doubtful.slice(at * MAX_CHECKS, (at + 1) * MAX_CHECKS),
    );
    await mapParallel(batches, concurrency, async (batch) => {
      for (const key of await store.changed(batch, signal)) known.delete(key);
      for (const [key] of batch) Object.assign(known.get(key) ?? {}, { checkedAt });
    });
    const unknown = keys.filter((key) => !known.has(key));
    await mapParallel(unknown, concurrency, async (key) => {
      const entry = await store.entry(key, signal);
      if (entry)
        known.set(key, { index: entry.index, isFolder: key.endsWith('/') && entry.value.length === 0, checkedAt });
    });
  }

  async function list(signal: AbortSignal, paths?: readonly string[]): Promise<Listing> {
    const { keys, index, filtered } = await store.keys(prefix, signal);
    // A listing leaves out what the token may not read, without a word. Asking for one key is refused aloud.
    if (keys.length === 0) await store.entry(prefix || 'terraform', signal);
    const present = new Set(keys);
    known = new Map([...known].filter(([key]) => present.has(key)));
    const wanted = (paths ?? keys).filter(
      (key) => present.has(key) && !LOCK_KEY.test(key) && !isChunk(key) && context.accepts(key),
    );

    const maybeLocked = wanted.filter((path) => settings.locks && present.has(lockKeyOf(path)));
    const locks = new Map(
      await mapParallel(maybeLocked, concurrency, async (path) => [path, await lockOf(path, signal)] as const),
    );
    // A lock may have gone since the keys were listed, and its apply changed the state. Then the index is out of date.
    const unlocked = [...locks.values()].includes(undefined);
    await refresh(wanted, unlocked ? (await store.keys(prefix, signal)).index : index, signal);

    const states = wanted.flatMap((path): ListedState[] => {
      const entry = known.get(path);
      const workspace = /-env:([^/]+)$/.exec(path)?.[1] ?? 'default';
      return entry && !entry.isFolder ? [{ path, workspace, token: String(entry.index), lock: locks.get(path) }] : [];
    });
    return {
      states,
      gaps: filtered ? [`the token may not read some keys; narrow prefix, or give it ${permission}`] : [],
    };
  }

  async function watch(changed: () => void, stop: AbortSignal): Promise<void> {
    let seen: string | undefined;
    while (!stop.aborted) {
      // A failure is for the next listing to report.
      const answer = await withTimeout((signal) => store.keys(prefix, signal, seen), WATCH_TIMEOUT_MS, stop).catch(
        () => undefined,
      );
      if (answer && seen && answer.index !== seen && !stop.aborted) changed();
      seen = answer?.index ?? seen;
      await pause(answer ? WATCH_PAUSE_MS : WATCH_RETRY_MS, stop);
    }
  }

  return {
    showsLocks: true,
    list: (signal, paths) =>
      during({ operation: `list the keys under "${prefix}"`, permission }, () => list(signal, paths)),
    read: (path, signal) =>
      during({ operation: `read the key ${path}`, permission }, async () => {
        const bytes = await readContent(store, path, context.maxBytes, signal);
        return bytes && { bytes };
      }),
    watch: (changed, signal) => void watch(changed, signal),
    close: transport.close,
  };
}
