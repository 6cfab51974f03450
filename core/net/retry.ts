// The one back-off, and the one loop that tries again. They also run in a browser.
import { ApiError } from '../model/errors.js';
import { pause } from './wait.js';

export interface BackOff {
  readonly firstMs: number;
  readonly longestMs?: number;
  /** Takes half to all of each delay, so that many clients do not return together. */
  readonly jitter?: boolean;
}

/** The delay after so many failures in a row. It doubles from the first to the longest. */
export function backOffMs({ firstMs, longestMs = Infinity, jitter }: BackOff, failures: number): number {
  const delay = Math.min(firstMs * 2 ** (failures - 1), longestMs);
  return jitter ? (delay / 2) * (1 + Math.random()) : delay;
}

/** Asking again cannot cure a wrong token or a wrong parameter. */
export function mayPass(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status >= 500 || error.status === 408 || error.status === 429;
}

/** Tries until it succeeds, the signal aborts, or `delayAfter` gives no delay for a failure, which is then thrown. */
export async function retry<Result>(
  attempt: () => Promise<Result>,
  delayAfter: (failures: number, error: unknown) => number | undefined,
  signal?: AbortSignal,
): Promise<Result> {
  for (let failures = 1; ; failures++) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      signal?.throwIfAborted();
      const delay = delayAfter(failures, error);
      if (delay === undefined) throw error;
      await pause(delay, signal);
    }
  }
}

/** For a loop that outlasts any failure, such as the one that follows the fleet. */
export function retryForever(
  backOff: BackOff = { firstMs: 100, longestMs: 5000 },
): (attempt: () => Promise<void>, signal: AbortSignal) => Promise<void> {
  return (attempt, signal) => retry(attempt, (failures) => backOffMs(backOff, failures), signal);
}
