import { explainAbsence, type Absence } from './absence.js';
import { connectAll, lookAtAll } from './coverage/ask.js';
import { scrapingsOf } from './coverage/match.js';
import { absenceReport, departureText, hostsReport, type ExplainedHost } from './reports/explain.js';
import { hostsCalled, traceHost } from './trace.js';
import type { Catalog } from '../fleet/catalog.js';
import { findHost, type Host } from '../fleet/hosts.js';
import { buildCatalog } from '../fleet/snapshot.js';
import { clientOf, type Client } from '../core/client/client.js';
import { hostKey } from '../core/model/declaration.js';
import { ApiError, messageOf, UsageError } from '../core/model/errors.js';
import type { HostDetail } from '../core/model/fleet-answers.js';
import { canonicalIp } from '../core/model/formats.js';
import type { HostEvent } from '../core/model/journal.js';
import { serverWithPast, type OpenFleet } from './access.js';
import { withoutPort } from './flags.js';
import { pastHosts } from './hosts.js';
import type { Answer } from './reports/report.js';

export interface ExplainFlags {
  prometheusUrl?: string[];
  at?: Date;
}

/** The hosts of a name or an IP address, or why there is none. */
type Lookup = (nameOrIp: string) => Promise<HostDetail[] | Absence>;

function inPresent(catalog: Catalog): Lookup {
  return (name) => {
    const hosts = hostsCalled(catalog, name).map((host) => traceHost(catalog, host));
    return Promise.resolve(hosts.length > 0 ? hosts : explainAbsence(catalog, name));
  };
}

function inPast(client: Client, at: Date): Lookup {
  return async (name) => {
    try {
      return [await client.host(name, { at })];
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.error === 'No such host')
        return { reasons: [error.details.replace(`There is no host ${name}. `, '')], near: [] };
      if (error.status !== 409) throw error;
      // The address of several hosts. A search also finds longer addresses that begin with it.
      const sharing = (await pastHosts(client, { q: name, at })).filter(({ applications }) =>
        applications.some(({ ip }) => ip !== null && canonicalIp(ip) === canonicalIp(name)),
      );
      const hosts: HostDetail[] = [];
      for (const { hostname } of sharing) hosts.push(await client.host(hostname, { at }));
      return hosts;
    }
  };
}

/** Of a name or an address that no host has, the last event is the one that took it away. */
async function departureOf(client: Client, host: string, to: Date | undefined): Promise<HostEvent | undefined> {
  const [last] = (await client.events({ host, to, order: 'desc', limit: 1 })).events;
  return last?.host !== undefined && last.type !== 'host.added' ? last : undefined;
}

async function withAutomations(client: Client, hosts: readonly HostDetail[]): Promise<HostDetail[]> {
  const known: HostDetail[] = [];
  for (const host of hosts) known.push({ ...host, automations: (await client.host(host.hostname)).automations });
  return known;
}

export async function explain(given: string, flags: ExplainFlags, open: OpenFleet): Promise<Answer> {
  const name = withoutPort(given.trim());
  if (name === '') throw new UsageError('give a hostname or an IP address');
  const { at } = flags;
  const prometheus = connectAll(flags.prometheusUrl);
  const access = await open();
  const catalog = at ? undefined : buildCatalog(await access.feed.next(undefined));
  const lookUp = catalog ? inPresent(catalog) : inPast(serverWithPast(access), at as Date);

  // What Kabang knows is worth having even if its store, or Prometheus, cannot be asked.
  async function present(hosts: HostDetail[], departure?: HostEvent): Promise<Answer> {
    const found = (shown: readonly ExplainedHost[]): Answer => ({
      data: { at, hosts: shown, departure },
      report: hostsReport(shown, at, departure && departureText(name, departure)),
      ok: true,
    });
    let known = hosts;
    try {
      if (access.api && !at) known = await withAutomations(clientOf(access.api), hosts);
      const { looks, error } = await lookAtAll(prometheus);
      if (!catalog || !looks.some(({ targets }) => targets)) return { ...found(known), error };
      const scraped = (host: HostDetail): ExplainedHost => ({
        ...host,
        prometheus: scrapingsOf(findHost(catalog, host.hostname) as Host, { catalog, looks }),
      });
      return { ...found(known.map(scraped)), error };
    } catch (error) {
      return { ...found(known), error: error as Error };
    }
  }

  function absent({ reasons: others, near }: Absence, first: string[], departure?: HostEvent): Answer {
    const absence = { reasons: [...first, ...others], near };
    return { data: { at, hosts: [], ...absence, departure }, report: absenceReport(name, absence, at), ok: false };
  }

  const outcome = await lookUp(name);
  if (Array.isArray(outcome)) return present(outcome);
  let departure: HostEvent | undefined;
  try {
    departure = access.api && (await departureOf(clientOf(access.api), name, at));
  } catch (error) {
    return absent(outcome, [`Whether it was a host before is not known: ${messageOf(error)}`]);
  }
  if (!departure) return absent(outcome, []);
  const owner = hostKey(departure.host) === hostKey(name) ? outcome : await lookUp(departure.host);
  if (Array.isArray(owner)) return present(owner, departure);
  // The server's own answer about the past tells of the departure.
  return absent(outcome, at ? [] : [departureText(name, departure)], departure);
}
