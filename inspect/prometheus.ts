// Whether Prometheus has a host's targets, and how its last scrapes went.
import { z } from 'zod';
import { distinct } from '../fleet/collections.js';
import { labelKeyOf } from '../fleet/filter.js';
import { WRONG_SERVER_HINT, type Api } from '../core/client/request.js';
import { ApiError, messageOf } from '../core/model/errors.js';
import type { HostDetail } from '../core/model/fleet-answers.js';
import { canonicalIp } from '../core/model/formats.js';
import { compareText } from '../core/model/values.js';
import { VIEW_PATHS } from '../http-sd/query.js';

const discovered = z.object({
  discoveredLabels: z.object({
    __address__: z.string().default(''),
    job: z.string().optional(),
    __meta_url: z.string().optional(),
  }),
});

const targetsAnswer = z.object({
  data: z.object({
    activeTargets: z.array(
      discovered.extend({
        labels: z.object({ job: z.string().optional() }),
        scrapeUrl: z.string(),
        health: z.enum(['up', 'down', 'unknown']).catch('unknown'),
        lastError: z.string().default(''),
        lastScrape: z.string().default(''),
      }),
    ),
    droppedTargets: z.array(discovered).nullish(),
  }),
});

export type PrometheusTargets = z.output<typeof targetsAnswer>['data'];
type ActiveTarget = PrometheusTargets['activeTargets'][number];

export interface Scraping {
  readonly target: string;
  /** `unknown`: not scraped yet. `dropped`: discovered, but a relabel rule dropped it. `absent`: not discovered. */
  readonly status: 'up' | 'down' | 'unknown' | 'dropped' | 'absent';
  readonly job: string | null;
  readonly scrape_url: string | null;
  readonly last_scrape: string | null;
  readonly last_error: string | null;
}

const NOT_PROMETHEUS = 'Check that --prometheus-url is that of Prometheus, with its path prefix if it has one';

export async function fetchTargets(api: Api): Promise<PrometheusTargets> {
  let body: unknown;
  try {
    body = await api.request('/api/v1/targets');
  } catch (error) {
    if (error instanceof ApiError)
      throw new Error(`${api.url}/api/v1/targets answered ${error.status}. ${NOT_PROMETHEUS}`);
    throw new Error(messageOf(error).replace(WRONG_SERVER_HINT, NOT_PROMETHEUS));
  }
  const answer = targetsAnswer.safeParse(body);
  if (!answer.success) throw new Error(`${api.url}/api/v1/targets did not list targets. ${NOT_PROMETHEUS}`);
  return answer.data.data;
}

interface Socket {
  readonly host: string;
  readonly port: string | undefined;
}

/** Reads `host`, `host:port` and `[v6]:port`. */
function socketOf(address: string): Socket {
  const [, host = address, port] = /^(\[.*\]|[^:]*)(?::(\d+))?$/.exec(address) ?? [];
  const bare = host.replace(/^\[|\]$/g, '');
  return { host: canonicalIp(bare) ?? bare.toLowerCase(), port };
}

function scrapedSocket({ scrapeUrl }: ActiveTarget): Socket {
  if (!URL.canParse(scrapeUrl)) return socketOf('');
  const { hostname, port, protocol } = new URL(scrapeUrl);
  return socketOf(`${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`);
}

function describe(target: string, { health, labels, scrapeUrl, lastScrape, lastError }: ActiveTarget): Scraping {
  const last_scrape = health === 'unknown' ? null : lastScrape || null;
  return {
    target,
    status: health,
    job: labels.job ?? null,
    scrape_url: scrapeUrl,
    last_scrape,
    last_error: lastError || null,
  };
}

/** The host's addresses in the labels that jobs ask for with `address=labels.<key>`. */
function labelAddresses(host: HostDetail, targets: readonly z.output<typeof discovered>[]): string[] {
  const urls = distinct(targets.map(({ discoveredLabels }) => discoveredLabels.__meta_url));
  const keys = distinct(urls.map((url) => labelKeyOf(new URLSearchParams(url.split('?')[1]).get('address') ?? '')));
  return host.applications.flatMap(({ fields }) => keys.flatMap((key) => fields.labels?.[key] || []));
}

/**
 * Each metrics port of a host, then whatever else Prometheus scrapes or probes there. A job may use any view and reach
 * the host by name, IP address or label, so targets are matched by the host and the port that is scraped in the end.
 */
export function scrapingsOf(host: HostDetail, { activeTargets, droppedTargets }: PrometheusTargets): Scraping[] {
  const addresses = [
    host.hostname,
    ...host.applications.flatMap(({ ip }) => ip ?? []),
    ...labelAddresses(host, [...activeTargets, ...(droppedTargets ?? [])]),
  ];
  const names = new Set(addresses.map((name) => socketOf(name).host));
  const discoveredAt = ({ discoveredLabels }: z.output<typeof discovered>): Socket =>
    socketOf(discoveredLabels.__address__);
  const active = activeTargets
    .filter((each) => names.has(discoveredAt(each).host) || names.has(scrapedSocket(each).host))
    .sort((a, b) => compareText(a.scrapeUrl, b.scrapeUrl) || compareText(a.labels.job ?? '', b.labels.job ?? ''));
  const dropped = (droppedTargets ?? []).filter((each) => names.has(discoveredAt(each).host));
  const others = new Set(active);

  const endpoints = host.targets.filter(({ route }) => route === VIEW_PATHS.endpoints);
  const scrapings = distinct(endpoints.map(({ target }) => target)).flatMap((target): Scraping[] => {
    const { port } = socketOf(target);
    const found = active.filter((each) => scrapedSocket(each).port === port && names.has(scrapedSocket(each).host));
    for (const each of found) others.delete(each);
    if (found.length > 0) return found.map((each) => describe(target, each));
    const drop = dropped.find((each) => (discoveredAt(each).port ?? port) === port);
    const job = drop?.discoveredLabels.job ?? null;
    return [
      { target, status: drop ? 'dropped' : 'absent', job, scrape_url: null, last_scrape: null, last_error: null },
    ];
  });
  return [...scrapings, ...[...others].map((each) => describe(each.discoveredLabels.__address__, each))];
}
