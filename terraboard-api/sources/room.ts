// A download goes ahead only if there is memory for it. Its size shows deep inside a backend's library, where all that
// leads back to the caller is the signal.
import type { Claim, MemoryBudget } from '../memory.js';
import { SourceError } from './source.js';

const askers = new WeakMap<AbortSignal, (bytes: number) => void>();

/** Call it before a body of this size is taken in, and again as one of unknown size grows. It throws if it must not be. */
export function needRoom(signal: AbortSignal | undefined, bytes: number): void {
  if (signal) askers.get(signal)?.(bytes);
}

/**
 * `download` gives each of its signals to `watched`. Without room it is broken off, and starts again in its turn, so that
 * the wait is no part of its time limit.
 */
async function inTurn<Content>(
  memory: MemoryBudget,
  claim: Claim,
  download: (watched: (signal: AbortSignal) => AbortSignal) => Promise<Content>,
  stop: AbortSignal,
): Promise<Content> {
  for (;;) {
    let lacked = 0;
    const ask = (bytes: number): void => {
      const refusal = memory.refusalOf(bytes);
      if (refusal) throw new SourceError(refusal);
      if (claim.tryFor(bytes)) return;
      lacked = bytes;
      throw new SourceError('there is no memory for it yet');
    };
    try {
      return await download((signal) => (askers.set(signal, ask), signal));
    } catch (error) {
      if (lacked === 0) throw error;
    }
    // Twice as much, since the body may be larger than what had come of it so far.
    await claim.waitFor(lacked * 2, stop);
  }
}

/** The memory stays set aside until `use` has ended. */
export async function withRoom<Content, Result>(
  memory: MemoryBudget,
  stop: AbortSignal,
  download: (watched: (signal: AbortSignal) => AbortSignal) => Promise<Content>,
  use: (content: Content) => Result | Promise<Result>,
): Promise<Result> {
  const claim = memory.claim();
  try {
    return await use(await inTurn(memory, claim, download, stop));
  } finally {
    claim.release();
  }
}
