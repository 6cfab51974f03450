// Long work is written as a generator that yields wherever others may run. The caller decides whether they do.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { memoise, remembered } from './collections.js';

export type Steps<Result> = Generator<void, Result>;

/** How long work may keep the event loop. */
const TURN_MS = 10;

export function atOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** It rejects when the signal aborts. */
export async function inTurns<Result>(steps: Steps<Result>, signal?: AbortSignal, turnMs = TURN_MS): Promise<Result> {
  let turnBegan = performance.now();
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    if (performance.now() - turnBegan < turnMs) continue;
    await nextTurn(undefined, { signal });
    turnBegan = performance.now();
  }
}

/** In a loop over many cheap items, whether to yield after this one. */
export function isPause(count: number): boolean {
  return count % 256 === 255;
}

/** Calls `visit` for each of many cheap items. */
export function* visiting<Item>(items: Iterable<Item>, visit: (item: Item) => unknown): Steps<void> {
  let count = 0;
  for (const item of items) {
    visit(item);
    if (isPause(count++)) yield;
  }
}

export function* mapping<Item, Result>(items: Iterable<Item>, resultOf: (item: Item) => Result): Steps<Result[]> {
  const results: Result[] = [];
  yield* visiting(items, (item) => results.push(resultOf(item)));
  return results;
}

/** As `flatMap`, with a pause after each item. */
export function* flatMapping<Item, Part>(
  items: Iterable<Item>,
  partsOf: (item: Item) => Iterable<Part>,
): Steps<Part[]> {
  const parts: Part[] = [];
  for (const item of items) {
    for (const part of partsOf(item)) parts.push(part);
    yield;
  }
  return parts;
}

export function* grouping<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Steps<Map<Key, Item[]>> {
  const groups = new Map<Key, Item[]>();
  yield* visiting(items, (item) => remembered(groups, keyOf(item), () => []).push(item));
  return groups;
}

const SORTED_AT_ONCE = 4096;

/** As `toSorted`. The built-in sort finds the two sorted halves, and so only merges them. */
export function* sorting<Item>(items: readonly Item[], compare: (a: Item, b: Item) => number): Steps<Item[]> {
  if (items.length <= SORTED_AT_ONCE) return items.toSorted(compare);
  const middle = items.length >> 1;
  const first = yield* sorting(items.slice(0, middle), compare);
  yield;
  const second = yield* sorting(items.slice(middle), compare);
  yield;
  return first.concat(second).sort(compare);
}

/** As `Buffer.concat`, whose first touch of a hundred megabytes is a long step. */
export function* concatenating(parts: readonly Buffer[]): Steps<Buffer> {
  const whole = Buffer.allocUnsafe(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  yield* visiting(parts, (part) => {
    whole.set(part, at);
    at += part.length;
  });
  return whole;
}

/** The distinct parts of many cheap items. */
export function* gathering<Item, Part>(
  items: Iterable<Item>,
  partsOf: (item: Item) => Iterable<Part>,
): Steps<Set<Part>> {
  const parts = new Set<Part>();
  let count = 0;
  for (const item of items) {
    for (const part of partsOf(item)) parts.add(part);
    if (isPause(count++)) yield;
  }
  return parts;
}

/** A value that is worked out when it is first needed. Callers share the work, whether they pause in it or not. */
export class Lazy<Value> {
  #state: { start: () => Steps<Value>; running?: Steps<Value> } | { value: Value };

  constructor(given: { start: () => Steps<Value> } | { value: Value }) {
    this.#state = given;
  }

  *steps(): Steps<Value> {
    while ('start' in this.#state) {
      const { start, running = start() } = this.#state;
      // Work that throws is not kept, so the next caller starts again.
      this.#state = { start };
      const step = running.next();
      this.#state = step.done ? { value: step.value } : { start, running };
      if (!step.done) yield;
    }
    return this.#state.value;
  }

  get(): Value {
    return 'value' in this.#state ? this.#state.value : atOnce(this.steps());
  }
}

/** Gives its value at once. A server goes through its `steps` first, after which the value is there. */
export interface Stepwise<Key, Value> {
  (key: Key): Value;
  steps(key: Key): Steps<Value>;
}

/** As `memoise`, for long work. */
export function stepwise<Key extends object, Value>(start: (key: Key) => Steps<Value>): Stepwise<Key, Value> {
  const lazyFor = memoise((key: Key) => new Lazy({ start: () => start(key) }));
  return Object.assign((key: Key) => lazyFor(key).get(), { steps: (key: Key) => lazyFor(key).steps() });
}
