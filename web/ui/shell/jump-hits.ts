// What the jump box offers for some text. Enter opens the first, so whatever has the whole text for its name leads.
import type { RequestOptions } from '../../../core/client/client.js';
import { byCloseness, CLOSENESS, closeness } from '../../../core/model/closeness.js';
import type { PagePath, Pulse } from '../../../core/model/pages.js';
import { STATE_STATUSES } from '../../../core/model/history.js';
import { pageUrl } from '../data/address.js';
import { client, get } from '../data/api.js';
import { traitsOf } from '../pages/host-status.js';
import type { IconName } from '../parts/icon.js';
import { applicationUrl } from '../parts/links.js';
import { formatCount } from '../text/format.js';

export interface Hit {
  icon: IconName;
  kind?: string;
  name: string;
  detail?: string;
  href: string;
  closeness?: number;
}

const MOST_STATES = 5;

function explanation(name: string, detail: string): Hit {
  return { icon: 'search', name, detail, href: pageUrl('/host', { name }) };
}

/** A host that has gone must not give way to another whose name holds its own. */
async function wasHost(host: string, to: string | undefined, call: RequestOptions): Promise<boolean> {
  // The box still works while the store, and so the history, is away.
  const page = await client.events({ host, to, type: ['host.removed'], limit: 1 }, call).catch(() => undefined);
  return !!page?.events.length;
}

export async function findHits(
  q: string,
  { viewer, waiting }: Pulse,
  at: string | undefined,
  call: RequestOptions,
): Promise<Hit[]> {
  if (q === '') return [];
  const [fleet, states] = await Promise.all([
    at || waiting === null ? get('/api/ui/jump', { q, at }, call) : undefined,
    viewer.reads_states && !at ? client.states({ q, status: STATE_STATUSES, limit: MOST_STATES }, call) : undefined,
  ]);
  const named = (kind: 'host' | 'application' | 'state', name: string, href: string, detail?: string): Hit => ({
    icon: kind,
    kind,
    name,
    href,
    detail,
    closeness: closeness(q.toLowerCase(), name.toLowerCase()),
  });
  const hosts = (fleet?.hosts.hosts ?? []).map((host) => ({
    ...named('host', host.hostname, pageUrl('/host', { name: host.hostname })),
    detail: traitsOf(host, ['ip', 'environment']).join(', '),
    closeness: host.closeness,
  }));
  const applications = (fleet?.applications.applications ?? []).map((each) =>
    named('application', each.id, applicationUrl(each), each.fields.environment),
  );
  const stateHits = (states?.states ?? []).map(({ id, status }) =>
    named('state', id, pageUrl('/state', { id }), status === 'loaded' ? undefined : status),
  );

  function rest(path: PagePath, noun: string, shown: readonly Hit[], total = 0): Hit[] {
    const name = `${formatCount(total - shown.length)} more ${noun}${total - shown.length === 1 ? '' : 's'}`;
    return total > shown.length ? [{ icon: 'arrow', name, detail: 'open the list', href: pageUrl(path, { q }) }] : [];
  }
  const found = byCloseness([...hosts, ...applications, ...stateHits], (hit: Hit) => hit.closeness ?? CLOSENESS.part);
  const isLookAlike = found.length > 0 && found[0]?.closeness !== CLOSENESS.whole;
  const isGone = isLookAlike && fleet?.explain === null && (await wasHost(q, at, call));
  const hits = [
    ...(fleet?.explain ? [explanation(fleet.explain, 'what is known of it')] : []),
    ...(isGone ? [explanation(q, 'a host that was removed')] : []),
    ...found,
    ...rest('/hosts', 'host', hosts, fleet?.hosts.total),
    ...rest('/applications', 'declaration', applications, fleet?.applications.total),
    ...rest('/states', 'state', stateHits, states?.total),
  ];
  return hits.length > 0 ? hits : [explanation(q, 'nothing has that in its name: see near names')];
}
