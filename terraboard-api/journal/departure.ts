// What the events can add about a host that the fleet lacks.
import type { Only } from '../../core/model/access.js';
import { hostKey } from '../../core/model/declaration.js';
import type { EventPage } from '../../core/model/journal.js';
import { withTimeout } from '../../core/net/wait.js';
import type { EventFeed } from './feed.js';

/** The answer that this adds to needs no store, and must not wait for one that is away. */
const PATIENCE_MS = 3000;

/** When a name went, or whose an IP address last was, up to a time. Undefined if the events cannot tell. */
export async function departureOf(
  feed: EventFeed,
  nameOrIp: string,
  { only, at }: { only?: Only; at?: number },
): Promise<string | undefined> {
  const query = { host: [nameOrIp], to: at, only, limit: 1, order: 'desc' } as const;
  const page = await withTimeout(() => feed.page(query), PATIENCE_MS).catch(() => undefined);
  const [last] = page ? (JSON.parse(page.json) as EventPage).events : [];
  if (!last?.host || last.type === 'host.added') return undefined;

  const { time, serial, state, who, host } = last;
  const cause = `${serial === null ? `in ${state}` : `with serial ${serial} of ${state}`}${who ? `, by ${who}` : ''}`;
  const isRemoval = last.type === 'host.removed';
  if (hostKey(host) === hostKey(nameOrIp)) return isRemoval ? `It was removed at ${time}, ${cause}.` : undefined;
  return `It was the address of ${host} until that ${isRemoval ? 'was removed' : 'changed'} at ${time}, ${cause}.`;
}
