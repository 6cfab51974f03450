// The API limits the requests of a user, whatever the token. Tokens do not tell whose they are, so all the sources of
// one server take their turns in one queue.
import pLimit from 'p-limit';
import { pause } from '../../../core/net/wait.js';
import { remembered } from '../../../fleet/collections.js';
import type { Answer } from '../transport.js';

/** The API allows 30. Being refused costs more than waiting, when a first sync reads every state. */
const REQUESTS_PER_SECOND = 25;
/** A longer pause is left to the cycles, like any other failure. */
const LONGEST_RESET_S = 60;

type Limiter = (send: () => Promise<Answer>, signal: AbortSignal) => Promise<Answer>;

function createLimiter(): Limiter {
  const queue = pLimit(1);
  /** When the latest requests were sent, oldest first. */
  const sent = Array.from({ length: REQUESTS_PER_SECOND }, () => -Infinity);
  let resetAt = -Infinity;
  const waitMs = (): number => Math.max(resetAt, (sent[0] ?? 0) + 1000) - performance.now();

  async function turn(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && waitMs() > 0) await pause(waitMs(), signal);
    signal.throwIfAborted();
    sent.shift();
    sent.push(performance.now());
  }

  // Others spend the user's requests too. A refused one is sent again here, so that its listing need not start over.
  return async (send, signal) => {
    for (;;) {
      await queue(turn, signal);
      const answer = await send();
      const seconds = parseFloat(answer.headers['x-ratelimit-reset'] ?? '');
      if (answer.status !== 429 || !(seconds <= LONGEST_RESET_S)) return answer;
      resetAt = Math.max(resetAt, performance.now() + seconds * 1000);
    }
  };
}

const limiters = new Map<string, Limiter>();

export function limiterFor(origin: string): Limiter {
  return remembered(limiters, origin, createLimiter);
}
