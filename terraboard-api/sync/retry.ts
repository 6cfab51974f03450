// Gives every source the same time-outs and retries.
import { backOffMs, retry } from '../../core/net/retry.js';
import { TimeoutError, withTimeout } from '../../core/net/wait.js';
import { SourceError } from '../sources/source.js';

const ATTEMPTS = 3;
const BACK_OFF = { firstMs: 250, jitter: true };
/** A backend that asks for a longer pause than this gets it between cycles. */
const LONGEST_DELAY_MS = 60_000;

function delayAfter(failures: number, error: unknown): number | undefined {
  const advice = error instanceof SourceError ? error.retry : undefined;
  const askedMs = advice?.afterMs ?? 0;
  const mayPass = advice !== undefined || error instanceof TimeoutError;
  if (!mayPass || failures === ATTEMPTS || askedMs > LONGEST_DELAY_MS) return undefined;
  return askedMs + backOffMs(BACK_OFF, failures);
}

export function withRetries<Result>(
  operation: (signal: AbortSignal) => Promise<Result>,
  timeoutMs: number,
  stop: AbortSignal,
): Promise<Result> {
  return retry(() => withTimeout(operation, timeoutMs, stop), delayAfter, stop);
}
