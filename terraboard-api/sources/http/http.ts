// Terraform's http backend. It has no listing and no change token, and a lock shows only to one who tries to take it.
import { createHash, hash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { groupBy } from '../../../fleet/collections.js';
import { during, Refusal } from '../failures.js';
import { listParts } from '../parts.js';
import type { Listing, Source, SourceContext, StateContent } from '../source.js';
import { basicAuthorization, dateOf, send, stateOf } from '../rest.js';
import { withRoom } from '../room.js';
import { transportFor } from '../transport.js';
import type { HttpSettings } from './descriptor.js';

/** By the URL's path. The query may hold a credential, so URLs that share a path are told apart by a hash. */
function byPath(addresses: string[]): Map<string, URL> {
  const urls = [...new Set(addresses)].map((address) => new URL(address));
  const sharing = groupBy(urls, ({ pathname }) => pathname);
  return new Map(
    urls.map((url) => {
      const suffix =
        sharing.get(url.pathname)?.length === 1 ? '' : `~${hash('sha256', url.origin + url.search).slice(0, 8)}`;
      return [(url.pathname.slice(1) || 'state') + suffix, url];
    }),
  );
}

const HASHED_AT_ONCE = 4 * 2 ** 20;

/** A large state would hold up every request, at each listing. */
async function digestOf(bytes: Uint8Array): Promise<string> {
  const digest = createHash('sha256');
  for (let at = 0; at < bytes.length; at += HASHED_AT_ONCE) {
    digest.update(bytes.subarray(at, at + HASHED_AT_ONCE));
    await nextTurn();
  }
  return digest.digest('hex');
}

export function openHttp(settings: HttpSettings, context: SourceContext): Source {
  const transport = transportFor(settings, context);
  const urls = byPath(settings.url);
  const headers = Object.fromEntries(
    Object.entries(settings.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]),
  );
  if (settings.username) headers.authorization = basicAuthorization(settings.username, settings.password);
  let trustsAbsence = settings['allow-empty'];
  const permission = 'the right to read it, and that Terraform has written it';

  async function read(path: string, signal: AbortSignal): Promise<StateContent | undefined> {
    const url = urls.get(path);
    if (!url) return undefined;
    return during({ operation: `get ${url.origin}${url.pathname}`, permission }, async () => {
      const answer = await send(transport, url, { headers, signal });
      if (answer.status === 404) return undefined;
      return { bytes: stateOf(answer), modifiedAt: dateOf(answer.headers['last-modified']) };
    });
  }

  /** It downloads, so that an outage is the source's failure and an unchanged state is not parsed again. */
  async function list(signal: AbortSignal, paths?: readonly string[]): Promise<Listing> {
    const wanted = (paths ?? [...urls.keys()]).filter(context.accepts);
    const listing = await listParts(wanted, settings.concurrency, signal, async (path) => {
      const token = await withRoom(
        context.memory,
        signal,
        (watched) => read(path, watched(AbortSignal.any([signal]))),
        (content) => content && digestOf(content.bytes),
      );
      return token ? [{ path, workspace: 'default', token }] : [];
    });
    trustsAbsence ||= listing.states.length > 0;
    if (paths || wanted.length === 0 || trustsAbsence || listing.gaps?.length) return listing;
    // A 404 is also what a wrong address gives. It means "no state" once a state has proved the way, or with allow-empty.
    return during({ operation: `get ${wanted[0]}`, permission }, () => Promise.reject(new Refusal(404, {})));
  }

  return { showsLocks: false, holdsOnlyStates: true, list, read, close: transport.close };
}
