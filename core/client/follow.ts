import { ApiError } from '../model/errors.js';
import type { Resource, ResourceAnswer } from '../model/resources.js';

/** Under the 30 s after which some load balancers drop a silent request. */
export const WAIT_SECONDS = 25;
/** A server that is stopping, or a cache in front of it, answers without waiting, and must not be asked in a loop. */
export const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

export interface ResourceQuery {
  type?: string | readonly string[];
  source?: string | readonly string[];
  state?: string | readonly string[];
  /** `managed` by default. */
  mode?: Resource['mode'] | 'all';
  /** Only the states that changed after this revision. */
  since?: string;
}

export interface FollowOptions {
  /** Ends the iteration, without an error. */
  signal?: AbortSignal;
  /** Hears of each failure that will be tried again. If it throws, the iteration ends with that error. */
  onError?: (error: Error) => void;
}

type Ask = (since: string | undefined, waitSeconds: number | undefined) => Promise<ResourceAnswer>;

/** Asking again cannot cure a wrong token or a wrong parameter. */
function isFinal(error: unknown): boolean {
  return error instanceof ApiError && error.status < 500 && error.status !== 408 && error.status !== 429;
}

function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    function end(): void {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    }
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', end);
  });
}

export async function* follow(
  ask: Ask,
  start: string | undefined,
  { signal, onError }: FollowOptions,
): AsyncGenerator<ResourceAnswer, void> {
  let since = start;
  let failures = 0;
  while (!signal?.aborted) {
    const began = performance.now();
    let answer: ResourceAnswer;
    try {
      answer = await ask(since, since === undefined ? undefined : WAIT_SECONDS);
    } catch (error) {
      if (signal?.aborted) return;
      if (isFinal(error)) throw error;
      onError?.(error as Error);
      await pause(Math.min(SHORTEST_PAUSE_MS * 2 ** failures++, LONGEST_PAUSE_MS), signal);
      continue;
    }
    failures = 0;
    if (answer.revision === since) await pause(SHORTEST_PAUSE_MS - (performance.now() - began), signal);
    else if (answer.full || answer.states.length + answer.removed.length > 0) yield answer;
    since = answer.revision;
  }
}
