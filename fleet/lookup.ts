import { gathered, memoise } from './collections.js';
import { isPause, type Steps } from './steps.js';

/** A change copies the shard of each key that it touches, so shards are kept small. */
const SHARDS = 4096;

/** Most keys have one item, and an array for each would double the memory. */
type Shard<Item> = Map<string, Item | Item[]>;

const EMPTY: readonly undefined[] = Array.from({ length: SHARDS });

function shardOf(key: string): number {
  let hash = 0;
  for (let at = 0; at < key.length; at++) hash = (Math.imul(hash, 31) + key.charCodeAt(at)) | 0;
  return (hash ^ (hash >>> 12)) & (SHARDS - 1);
}

function listed<Item>(entry: Item | Item[] | undefined): Item[] {
  if (entry === undefined) return [];
  return Array.isArray(entry) ? entry : [entry];
}

const sharedIn = memoise((shard: Shard<unknown>) => [...shard.values()].filter((entry) => Array.isArray(entry)));

export interface Change<Item> {
  readonly removed: readonly Item[];
  readonly added: readonly Item[];
}

/**
 * An immutable index of items by their keys. A changed copy shares every shard that the change does not touch, so a
 * snapshot of a large fleet costs what changed. Items come back in no order.
 */
export class Lookup<Item extends object> {
  constructor(
    private readonly keysOf: (item: Item) => readonly string[],
    private readonly shards: readonly (Shard<Item> | undefined)[] = EMPTY,
  ) {}

  get(key: string): readonly Item[] {
    return listed(this.shards[shardOf(key)]?.get(key));
  }

  /** An item comes once for each of its keys. */
  items(): Item[] {
    return this.used().flatMap((shard) => [...shard.values()].flatMap(listed));
  }

  /** The items of each key that has several. An unchanged key gives the same array again. */
  shared(): (readonly Item[])[] {
    return gathered(this.used(), sharedIn) as Item[][];
  }

  private used(): Shard<Item>[] {
    return this.shards.filter((shard) => shard !== undefined);
  }

  *with({ removed, added }: Change<Item>): Steps<Lookup<Item>> {
    if (removed.length + added.length === 0) return this;
    const shards = [...this.shards];
    const writable = (key: string): Shard<Item> => {
      const at = shardOf(key);
      if (shards[at] === this.shards[at]) shards[at] = new Map(shards[at]);
      return shards[at] as Shard<Item>;
    };

    let count = 0;
    const gone = new Set(removed);
    const cleared = new Set<string>();
    for (const item of removed) {
      for (const key of this.keysOf(item)) {
        if (cleared.has(key)) continue;
        cleared.add(key);
        const shard = writable(key);
        const kept = listed(shard.get(key)).filter((each) => !gone.has(each));
        if (kept[0]) shard.set(key, kept.length > 1 ? kept : kept[0]);
        else shard.delete(key);
      }
      if (isPause(count++)) yield;
    }

    const ownArrays = new Set<Item[]>();
    const add = (key: string, item: Item): void => {
      const shard = writable(key);
      const entry = shard.get(key);
      if (entry === undefined) return void shard.set(key, item);
      const items = Array.isArray(entry) && ownArrays.has(entry) ? entry : [...listed(entry)];
      items.push(item);
      ownArrays.add(items);
      shard.set(key, items);
    };
    for (const item of added) {
      for (const key of this.keysOf(item)) add(key, item);
      if (isPause(count++)) yield;
    }
    return new Lookup(this.keysOf, shards);
  }
}
