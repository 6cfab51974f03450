// Which of Prometheus's targets are a host's. A job may use any view and reach the host by name, IP address or label, so
// they are matched by the host and the port that is scraped in the end.
import type { Catalog, Member } from '../../fleet/catalog.js';
import { distinct, gathered, remembered } from '../../fleet/collections.js';
import { ipOf, type Host } from '../../fleet/hosts.js';
import { allows } from '../../fleet/visibility.js';
import type { Only } from '../../core/model/access.js';
import type { Asking, Scraping } from '../../core/model/coverage.js';
import { compareText } from '../../core/model/values.js';
import { readSdQuery } from '../../http-sd/query.js';
import { listHost, type Target } from '../../http-sd/views.js';
import { addressKey, socketOf, type Seen } from './prometheus.js';

/** The targets of one Prometheus, by host. */
export class TargetIndex {
  /** The labels that its jobs take addresses from. */
  readonly labels = new Set<string>();
  readonly #byHost = new Map<string, Seen[]>();

  add(targets: readonly Seen[]): this {
    for (const seen of targets) {
      if (seen.label) this.labels.add(seen.label);
      for (const host of distinct([seen.host, seen.scraped])) remembered(this.#byHost, host, () => []).push(seen);
    }
    return this;
  }

  at(host: string): readonly Seen[] {
    return this.#byHost.get(host) ?? [];
  }
}

/** What one Prometheus said. It has no targets if it did not answer. */
export interface Look extends Asking {
  readonly targets?: TargetIndex;
}

export interface Comparison {
  /** The whole fleet, even for a confined token. */
  readonly catalog: Catalog;
  readonly looks: readonly Look[];
  readonly only?: Only;
}

interface Match extends Target {
  /** The worst first, and never none. */
  readonly scrapings: [Scraping, ...Scraping[]];
  readonly found: readonly Seen[];
}

export const WORST_FIRST: readonly Scraping['status'][] = ['down', 'absent', 'dropped', 'up', 'unknown'];

const ENDPOINTS = readSdQuery('endpoints');
const UNTOLD = { job: null, scrape_url: null, last_scrape: null, last_error: null };

/** What Prometheus has at the addresses of some members of one host. */
function seenAt(members: readonly Member[], { catalog, looks }: Comparison): { seen: Seen; isScraped: boolean }[] {
  // Two networks may use one address, and a target of development says nothing of production, unless they share a machine.
  const isIn = (environment: string, { fields, ip, hostname }: Member): boolean =>
    fields.environment === environment ||
    (ip !== undefined &&
      catalog
        .membersNamed(hostname)
        .some((each) => each.fields.environment === environment && ipOf(each) === addressKey(ip)));
  const isOwn = ({ environment }: Seen): boolean =>
    environment === undefined || members.some((member) => isIn(environment, member));

  return gathered(looks, ({ targets }) => {
    if (!targets) return [];
    const addresses = gathered(members, ({ hostname, ip, fields }) => [
      hostname,
      ip,
      ...[...targets.labels].map((key) => fields.labels?.[key] || undefined),
    ]);
    const names = distinct(addresses).map(addressKey);
    // A relabel rule may add a domain to the name.
    const isScraped = ({ host, scraped = host, isProbe }: Seen): boolean =>
      !isProbe && (names.includes(scraped) || scraped.startsWith(`${host}.`));
    return distinct(gathered(names, (name) => targets.at(name)))
      .filter(isOwn)
      .map((seen) => ({ seen, isScraped: isScraped(seen) }));
  });
}

function compareSeen(a: Seen, b: Seen): number {
  return (
    WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status) ||
    compareText(a.scrape_url ?? '', b.scrape_url ?? '') ||
    compareText(a.job ?? '', b.job ?? '')
  );
}

/** The job, the path and the error of another team's scrape are theirs. */
function describe(target: string, seen: Seen, only?: Only): Scraping {
  const { status, job, scrape_url, last_scrape, last_error } = seen;
  if (only && !allows(only, { project: seen.project, environment: seen.environment }))
    return { target, status, ...UNTOLD, last_scrape };
  return { target, status, job, scrape_url, last_scrape, last_error };
}

/** Each metrics port of a host, and what became of it. Only if every Prometheus answered can one be missing. */
export function matchHost(host: Host, comparison: Comparison): Match[] {
  const { looks, only } = comparison;
  const ofMachine = host.contested ? undefined : seenAt(host.members, comparison);
  return listHost(host, ENDPOINTS).map((declared): Match => {
    const { target, member } = declared;
    const [, port] = socketOf(target);
    const atPort = (ofMachine ?? seenAt([member], comparison))
      .filter(({ seen, isScraped }) => isScraped && (seen.port ?? port) === port)
      .map(({ seen }) => seen);
    const found = atPort.filter(({ status }) => status !== 'dropped').sort(compareSeen);
    const isCertain = looks.every(({ targets }) => targets);
    const [worst, ...others] = found.length > 0 || !isCertain ? found : atPort.slice(0, 1);
    const scrapings: Match['scrapings'] = worst
      ? [describe(target, worst, only), ...others.map((each) => describe(target, each, only))]
      : [{ target, status: isCertain ? 'absent' : 'unknown', ...UNTOLD }];
    return { target, member, scrapings, found };
  });
}

/** What Prometheus has at a host beside its metrics ports. */
function othersAt(host: Host, comparison: Comparison): { seen: Seen; isScraped: boolean }[] {
  const { only } = comparison;
  const claimed = new Set(gathered(matchHost(host, comparison), ({ found }) => found));
  return seenAt(host.members, comparison)
    .filter(({ seen }) => seen.status !== 'dropped' && !claimed.has(seen) && (!only || allows(only, seen)))
    .sort((a, b) => compareSeen(a.seen, b.seen));
}

/** Such as a node_exporter. A probe is left out: it is "up" whenever its exporter answers, even about a dead host. */
export function otherScrapings(host: Host, comparison: Comparison): Scraping[] {
  return othersAt(host, comparison).flatMap(({ seen, isScraped }) => (isScraped ? describe(seen.target, seen) : []));
}

/** Each metrics port of a host, then whatever else Prometheus scrapes or probes there. */
export function scrapingsOf(host: Host, comparison: Comparison): Scraping[] {
  const others = othersAt(host, comparison).map(({ seen }) => describe(seen.target, seen));
  return [...gathered(matchHost(host, comparison), ({ scrapings }) => scrapings), ...others];
}
