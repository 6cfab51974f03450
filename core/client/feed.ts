import type { Discovery, Feed } from '../model/resources.js';
import { pause } from '../net/wait.js';
import { discoveryProblem } from './discovery-shape.js';
import { SHORTEST_PAUSE_MS, WAIT_SECONDS } from './follow.js';
import { WRONG_SERVER_HINT, type Api } from './request.js';

export interface HttpFeed extends Feed {
  next(since: string | undefined, signal?: AbortSignal): Promise<Discovery>;
}

async function ask(api: Api, since: string | undefined, wait?: number, signal?: AbortSignal): Promise<Discovery> {
  const query = { view: 'discovery', since, wait };
  const answer = (await api.request('/api/resources', { query, heldMs: (wait ?? 0) * 1000, signal })) as Discovery;
  const problem = discoveryProblem(answer) ?? (since === undefined && !answer.full && 'it holds only changes');
  if (!problem) return answer;
  throw new Error(`${api.url}/api/resources did not give Kabang's discovery view: ${problem}. ${WRONG_SERVER_HINT}`);
}

/** Follows the resource API. Whatever is not a discovery answer is an error, and so never reads as an empty fleet. */
export function httpFeed(api: Api, { waitSeconds = WAIT_SECONDS } = {}): HttpFeed {
  let failed = false;

  async function next(since: string | undefined, signal?: AbortSignal): Promise<Discovery> {
    // After a failure it does not wait, so that a recovery shows at once.
    const wait = since === undefined || failed ? undefined : waitSeconds;
    const began = performance.now();
    failed = false;
    const answer = await ask(api, since, wait, signal).catch((error: unknown) => {
      failed = !signal?.aborted;
      throw error;
    });
    if (wait && answer.revision === since) await pause(SHORTEST_PAUSE_MS - (performance.now() - began), signal);
    signal?.throwIfAborted();
    return answer;
  }

  return { next };
}
