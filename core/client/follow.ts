import type { EventPage, FleetEvent } from '../model/journal.js';
import type { Resource, ResourceAnswer } from '../model/resources.js';
import { backOffMs, mayPass, retry } from '../net/retry.js';
import { pause } from '../net/wait.js';

/** Under the 30 s after which some load balancers drop a silent request. */
export const WAIT_SECONDS = 25;
/** A server that is stopping, or a cache in front of it, answers without waiting, and must not be asked in a loop. */
export const SHORTEST_PAUSE_MS = 1000;
const BACK_OFF = { firstMs: SHORTEST_PAUSE_MS, longestMs: 30_000 };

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

export type Ask<Answer> = (since: string | undefined, waitSeconds: number | undefined) => Promise<Answer>;

/** Long polls, each from the cursor of the answer before. One that has not moved on is left out. */
async function* answersOf<Answer>(
  ask: Ask<Answer>,
  cursorOf: (answer: Answer) => string,
  start: string | undefined,
  { signal, onError }: FollowOptions,
): AsyncGenerator<Answer, void> {
  let since = start;
  let began = 0;

  function attempt(): Promise<Answer> {
    began = performance.now();
    return ask(since, since === undefined ? undefined : WAIT_SECONDS);
  }

  function delayAfter(failures: number, error: unknown): number | undefined {
    if (!mayPass(error)) return undefined;
    onError?.(error as Error);
    return backOffMs(BACK_OFF, failures);
  }

  while (!signal?.aborted) {
    const answer = await retry(attempt, delayAfter, signal).catch((error: unknown) => {
      if (!signal || error !== signal.reason) throw error;
    });
    if (!answer) return;
    const cursor = cursorOf(answer);
    if (cursor === since) await pause(SHORTEST_PAUSE_MS - (performance.now() - began), signal);
    else yield answer;
    since = cursor;
  }
}

export async function* followResources(
  ask: Ask<ResourceAnswer>,
  start: string | undefined,
  options: FollowOptions,
): AsyncGenerator<ResourceAnswer, void> {
  for await (const answer of answersOf(ask, ({ revision }) => revision, start, options)) {
    if (answer.full || answer.states.length + answer.removed.length > 0) yield answer;
  }
}

export async function* followEvents(
  ask: Ask<EventPage>,
  start: string | undefined,
  options: FollowOptions,
): AsyncGenerator<FleetEvent, void> {
  for await (const { events } of answersOf(ask, ({ next }) => next, start, options)) {
    for (const event of events) if (!options.signal?.aborted) yield event;
  }
}
