// Gives every source the same time-outs and retries, and errors that name the operation.
import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../../core/model/duration.js';
import { SourceError } from '../sources/source.js';

const ATTEMPTS = 3;
const FIRST_DELAY_MS = 250;
/** A backend that asks for a longer pause than this gets it between cycles. */
const LONGEST_DELAY_MS = 60_000;
/** A longer timer would overflow and fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Half to all of the delay, so that many clients do not return together. */
export function jittered(milliseconds: number): number {
  return (milliseconds / 2) * (1 + Math.random());
}

/** Resolves early when the signal aborts. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await sleep(Math.min(milliseconds, LONGEST_TIMER_MS), undefined, { signal }).catch(() => {});
}

/** Resolves when the work has ended or the time is up. The work goes on. */
export async function waitAtMost(milliseconds: number, work: Promise<unknown>): Promise<void> {
  const waited = new AbortController();
  await Promise.race([work, pause(milliseconds, waited.signal)]).finally(() => waited.abort());
}

type Operation<Result> = (signal: AbortSignal) => Promise<Result>;

/** It does not rely on the operation to heed its signal: a read from a dead NFS mount never returns. */
export async function withTimeout<Result>(
  operation: Operation<Result>,
  timeoutMs: number,
  stop: AbortSignal,
): Promise<Result> {
  stop.throwIfAborted();
  const attempt = new AbortController();
  const aborted = new Promise<never>((_, reject) => {
    attempt.signal.addEventListener('abort', () => reject(attempt.signal.reason as Error));
  });
  const onStop = (): void => attempt.abort(stop.reason);
  const onTimeout = (): void =>
    attempt.abort(new SourceError(`no answer within ${formatDuration(timeoutMs)} (timeout)`, {}));
  const timer = setTimeout(onTimeout, timeoutMs);
  stop.addEventListener('abort', onStop);
  try {
    return await Promise.race([aborted, operation(attempt.signal)]);
  } finally {
    clearTimeout(timer);
    stop.removeEventListener('abort', onStop);
  }
}

export async function withRetries<Result>(
  operation: Operation<Result>,
  timeoutMs: number,
  stop: AbortSignal,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await withTimeout(operation, timeoutMs, stop);
    } catch (error) {
      const retry = error instanceof SourceError ? error.retry : undefined;
      if (!retry || attempt === ATTEMPTS || (retry.afterMs ?? 0) > LONGEST_DELAY_MS) throw error;
      await pause((retry.afterMs ?? 0) + jittered(FIRST_DELAY_MS * 2 ** (attempt - 1)), stop);
    }
  }
}
