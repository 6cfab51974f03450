// Answers `at=` in a thread of its own, so that a past fleet never stalls the live one nor touches its cache. The thread
// holds one fleet and works on one request, and ends when idle, which returns its memory.
import type { FastifyReply } from 'fastify';
import pLimit from 'p-limit';
import { ApiError } from '../core/model/errors.js';
import type { App } from '../core/server/app.js';
import type { SendPast } from '../core/server/past.js';
import { openThreads } from '../terraboard-api/threads.js';
import type { PastAnswers, PastRequest, PastSetting } from './past-worker.js';

/** Those that wait, the one at work, and those whose answer is still on its way. One page of the web asks for a few. */
const MOST_REQUESTS = 16;
/** Long enough for someone to read one answer and ask the next question. */
const IDLE_MS = 60_000;

function requestOf({ request }: FastifyReply, at: number): PastRequest {
  const query = new URLSearchParams(request.url.split('?').slice(1).join('?'));
  query.delete('at');
  const route = request.routeOptions.url ?? '';
  return {
    at,
    route,
    query: query.toString(),
    name: (request.params as { name?: string }).name,
    only: request.caller.only,
  };
}

export function pastAnswers(app: App, setting: PastSetting): SendPast {
  const threads = openThreads<PastAnswers>(new URL('past-worker.js', import.meta.url), { idleMs: IDLE_MS });
  app.addHook('onClose', threads.close);
  const inTurn = pLimit(1);
  let underWay = 0;

  return async (reply, at) => {
    if (underWay >= MOST_REQUESTS) {
      reply.header('retry-after', '5');
      throw new ApiError(429, 'Too many past queries', `${MOST_REQUESTS} requests with at are under way. Try again.`);
    }
    underWay += 1;
    const closed = reply.raw.destroyed || new Promise((resolve) => reply.raw.once('close', resolve));
    const answer = inTurn(() =>
      reply.raw.destroyed ? new Uint8Array() : threads.serving(setting).answer(requestOf(reply, at)),
    );
    void Promise.allSettled([answer, closed]).then(() => (underWay -= 1));
    const { buffer, byteOffset, length } = await answer;
    reply.headers({ 'content-type': 'application/json', 'cache-control': 'no-store' });
    return reply.send(Buffer.from(buffer, byteOffset, length));
  };
}
