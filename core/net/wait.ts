// Pauses and time limits. They also run in a browser, so they use no module of Node.
import { formatDuration } from '../model/duration.js';

/** A longer timer would overflow and fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';
}

/** Resolves early when the signal aborts. */
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    function end(): void {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    }
    const timer = setTimeout(end, Math.min(Math.max(milliseconds, 0), LONGEST_TIMER_MS));
    signal?.addEventListener('abort', end);
  });
}

/** Resolves when the work has ended or the time is up. The work goes on. */
export async function waitAtMost(milliseconds: number, work: Promise<unknown>): Promise<void> {
  const waited = new AbortController();
  await Promise.race([work, pause(milliseconds, waited.signal)]).finally(() => waited.abort());
}

/** It does not rely on the operation to heed its signal: a read from a dead NFS mount never returns. */
export async function withTimeout<Result>(
  operation: (signal: AbortSignal) => Promise<Result>,
  timeoutMs: number,
  stop?: AbortSignal,
): Promise<Result> {
  stop?.throwIfAborted();
  // AbortSignal.any would leak: a loop passes one signal to every operation of its life.
  const attempt = new AbortController();
  const aborted = new Promise<never>((_, reject) => {
    attempt.signal.addEventListener('abort', () => reject(attempt.signal.reason as Error));
  });
  const onStop = (): void => attempt.abort(stop?.reason);
  const onTimeout = (): void =>
    attempt.abort(new TimeoutError(`no answer within ${formatDuration(timeoutMs)} (timeout)`));
  const timer = setTimeout(onTimeout, Math.min(timeoutMs, LONGEST_TIMER_MS));
  stop?.addEventListener('abort', onStop);
  try {
    return await Promise.race([aborted, operation(attempt.signal)]);
  } finally {
    clearTimeout(timer);
    stop?.removeEventListener('abort', onStop);
  }
}
