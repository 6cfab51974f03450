// Long work is written as a generator that yields wherever others may run. The caller decides whether they do.
import { setImmediate as nextTurn } from 'node:timers/promises';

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
export async function inTurns<Result>(steps: Steps<Result>, signal?: AbortSignal): Promise<Result> {
  let turnBegan = performance.now();
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    if (performance.now() - turnBegan < TURN_MS) continue;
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
    return atOnce(this.steps());
  }
}
