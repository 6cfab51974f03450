// Stopping without cutting an answer short, and the long polls that would otherwise hold it up.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../model/errors.js';
import type { App } from './app.js';

/** Inside the 30 s that Kubernetes and the 90 s that systemd allow before they kill. */
const DRAIN_MS = 20_000;

export function drainOnClose(app: App, maxLongPolls: number): void {
  const polls = new Set<AbortController>();
  let answering = 0;
  let stopping = false;

  function answered(): void {
    answering -= 1;
  }

  app.addHook('onRequest', (_request, reply, done) => {
    if (stopping) throw new ApiError(503, 'Shutting down', 'The server is stopping. Try again shortly.');
    answering += 1;
    reply.raw.once('close', answered);
    done();
  });

  const longPoll: App['longPoll'] = async ({ raw }, wait) => {
    if (polls.size >= maxLongPolls) {
      raw.setHeader('retry-after', '5');
      const details = `${maxLongPolls} requests are waiting already. Try again, or raise limits.max-long-polls.`;
      throw new ApiError(429, 'Too many long polls', details);
    }
    const poll = new AbortController();
    if (stopping || raw.destroyed) poll.abort();
    raw.once('close', () => poll.abort());
    polls.add(poll);
    try {
      return await wait(poll.signal);
    } finally {
      polls.delete(poll);
    }
  };
  app.decorate('longPoll', longPoll);

  // Node's own close() takes a connection for idle, and cuts it, while a large answer is still being flushed.
  app.addHook('preClose', async () => {
    stopping = true;
    for (const poll of polls) poll.abort();
    const deadline = performance.now() + DRAIN_MS;
    while (answering > 0 && performance.now() < deadline) await sleep(10);
    if (answering > 0) app.log.warn(`stopping with ${answering} requests unanswered`);
  });
}
