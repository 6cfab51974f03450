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
