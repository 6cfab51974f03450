import { z } from 'zod';
import { ApiError } from '../../core/model/errors.js';
import { eventPage } from '../../core/model/journal-schemas.js';
import { CURSOR, EVENT_TYPES } from '../../core/model/journal.js';
import type { App } from '../../core/server/app.js';
import { DEFAULT_LIMIT, MAX_LIMIT } from '../../core/server/parameters.js';
import { choice, filled, instant, integer, many, mustBe, one, withFilters } from '../../fleet/query.js';
import type { PageText } from './events-worker.js';
import type { EventQuery } from './events.js';
import type { EventFeed } from './feed.js';

const LONGEST_WAIT_SECONDS = 300;
/** Each is a condition of one SQL statement. */
const MOST_HOSTS = 100;

const querystring = withFilters({
  since: one(z.string().regex(CURSOR, mustBe("the `next` of an answer, or an event's id"))).describe(
    "Go on after this: the `next` of an answer, or an event's id.",
  ),
  wait: one(integer(0, LONGEST_WAIT_SECONDS))
    .default(0)
    .describe('Seconds to wait for an event, if there is none; at most 300.'),
  from: one(instant).describe('Only events at or after this time, in RFC 3339.'),
  to: one(instant).describe('Only events at or before this time.'),
  host: many(filled).describe(
    'A hostname, or an IP address that the host had before or after. Repeat for "any of", up to 100 times.',
  ),
  type: many(choice(EVENT_TYPES)).describe('Repeat for "any of".'),
  limit: one(integer(0, MAX_LIMIT))
    .default(DEFAULT_LIMIT)
    .describe(`How many to give: ${DEFAULT_LIMIT} by default, at most ${MAX_LIMIT}.`),
  order: one(choice(['asc', 'desc']))
    .default('asc')
    .describe('`desc` gives the newest first, and `since` then goes on to older ones.'),
});

const schema = {
  tags: ['Fleet'],
  summary: 'What changed: hosts and applications that were added, changed or removed',
  description: 'A page with fewer than `limit` has reached the end. A cursor that the store cannot continue is a 410.',
  querystring,
  response: { 200: eventPage },
};

function problemOf({ from, to, wait, order, limit, host }: z.output<typeof querystring>): string | undefined {
  if (from !== undefined && to !== undefined && from > to) return 'from must not be after to';
  if (wait > 0 && (order === 'desc' || limit === 0))
    return 'wait is for new events, so it takes no order=desc or limit=0';
  return host && host.length > MOST_HOSTS ? `host may be given at most ${MOST_HOSTS} times` : undefined;
}

async function pageWithin(feed: EventFeed, query: EventQuery, seconds: number, left: AbortSignal): Promise<PageText> {
  const ending = new AbortController();
  const timer = setTimeout(() => ending.abort(), seconds * 1000);
  return feed.nextPage(query, AbortSignal.any([left, ending.signal])).finally(() => clearTimeout(timer));
}

export function eventRoutes(app: App, feed: EventFeed): void {
  app.get('/api/events', { config: { scope: 'discovery' }, schema }, async ({ query, caller: { only } }, reply) => {
    const problem = problemOf(query);
    if (problem) throw new ApiError(400, 'Bad request', problem);
    const { wait, filter, ...rest } = query;
    const wanted = { ...rest, filter: filter.key, only };
    const { json } = await (wait === 0
      ? feed.page(wanted)
      : app.longPoll(reply, (signal) => pageWithin(feed, wanted, wait, signal)));
    return reply.headers({ 'content-type': 'application/json', 'cache-control': 'no-store' }).send(json);
  });
}
