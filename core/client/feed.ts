import type { Discovery, Feed } from '../model/resources.js';
import { discoveryProblem } from './discovery-shape.js';
import { WRONG_SERVER_HINT, type Api } from './request.js';

/** Under the 30 s after which some load balancers drop a silent request. */
const WAIT_SECONDS = 25;

export interface HttpFeed extends Feed {
  next(since: string | undefined, signal?: AbortSignal): Promise<Discovery>;
}

/** Follows the resource API. Whatever is not a discovery answer is an error, and so never reads as an empty fleet. */
export function httpFeed(api: Api, { waitSeconds = WAIT_SECONDS } = {}): HttpFeed {
  async function next(since: string | undefined, signal?: AbortSignal): Promise<Discovery> {
    const wait = since === undefined ? undefined : waitSeconds;
    const query = { view: 'discovery', since, wait };
    const body = await api.request('/api/resources', { query, heldMs: (wait ?? 0) * 1000, signal });
    const answer = body as Discovery;
    const problem =
      discoveryProblem(body) ?? (since === undefined && !answer.full ? 'it holds only changes' : undefined);
    if (problem) {
      throw new Error(
        `${api.url}/api/resources did not give Kabang's discovery view: ${problem}. ${WRONG_SERVER_HINT}`,
      );
    }
    return answer;
  }

  return { next };
}
