// Asks a Prometheus for its targets, and keeps of each only what matching needs.
import { z } from 'zod';
import { labelKeyOf } from '../../fleet/filter.js';
import { WRONG_SERVER_HINT, type Api } from '../../core/client/request.js';
import type { Scraping } from '../../core/model/coverage.js';
import { ApiError, messageOf } from '../../core/model/errors.js';
import { canonicalIp } from '../../core/model/formats.js';

/** A target of Prometheus. */
export interface Seen extends Omit<Scraping, 'status'> {
  readonly status: Exclude<Scraping['status'], 'absent'>;
  /** The host that was discovered, as `addressKey` spells it. */
  readonly host: string;
  /** The host that is scraped in the end, if a relabel rule made that another. */
  readonly scraped?: string;
  /** An exporter is asked about it, so this is a scrape of neither. */
  readonly isProbe?: true;
  /** The port that is scraped in the end. A target that was dropped may have none. */
  readonly port?: string;
  /** The key in `address=labels.<key>`, if its job asks for that. */
  readonly label?: string;
  /** Known if it was discovered through Kabang. */
  readonly project?: string;
  readonly environment?: string;
}

const text = z.string().optional();
const dropped = z.object({
  discoveredLabels: z.object({
    __address__: z.string().default(''),
    job: text,
    __meta_url: text,
    __meta_kabang_project: text,
    __meta_kabang_environment: text,
  }),
});
const active = dropped.extend({
  labels: z.object({ job: text }),
  scrapeUrl: z.string(),
  health: z.enum(['up', 'down', 'unknown']).catch('unknown'),
  lastError: text,
  lastScrape: text,
});
const activeAnswer = z.object({ data: z.object({ activeTargets: z.array(active) }) });
const droppedAnswer = z.object({ data: z.object({ droppedTargets: z.array(dropped).nullish() }) });

const NOT_PROMETHEUS = 'Check that the URL is that of Prometheus, with its path prefix if it has one';
const REFUSED = 'Check the token, or the user and password in the URL';

/** The same for two spellings of one name or IP address. */
export function addressKey(address: string): string {
  const bare = address.replace(/^\[|\]$|\.$/g, '');
  return canonicalIp(bare) ?? bare.toLowerCase();
}

/** Reads `host`, `host:port` and `[v6]:port`. */
export function socketOf(address: string): [host: string, port: string | undefined] {
  const [, host = address, port] = /^(\[.*\]|[^:]*)(?::(\d+))?$/.exec(address) ?? [];
  return [addressKey(host), port];
}

function seenDropped({ discoveredLabels: labels }: z.output<typeof dropped>): Seen {
  const [host, port] = socketOf(labels.__address__);
  return {
    target: labels.__address__,
    status: 'dropped',
    job: labels.job ?? null,
    scrape_url: null,
    last_scrape: null,
    last_error: null,
    host,
    port,
    label: labelKeyOf(new URLSearchParams(labels.__meta_url?.split('?')[1]).get('address') ?? ''),
    project: labels.__meta_kabang_project,
    environment: labels.__meta_kabang_environment,
  };
}

function seenActive(target: z.output<typeof active>): Seen {
  const { health, labels, scrapeUrl, lastScrape, lastError } = target;
  const discovered = seenDropped(target);
  const url = URL.parse(scrapeUrl);
  const scraped = addressKey(url?.hostname ?? '');
  return {
    ...discovered,
    status: health,
    job: labels.job ?? null,
    scrape_url: scrapeUrl,
    last_scrape: (health !== 'unknown' && lastScrape) || null,
    last_error: lastError || null,
    ...(scraped !== discovered.host && (url?.searchParams.has('target') ? { isProbe: true } : { scraped })),
    port: url?.port || (url?.protocol === 'https:' ? '443' : '80'),
  };
}

async function ask<Answer>(api: Api, state: string, schema: z.ZodType<Answer>): Promise<Answer> {
  const place = `${api.url}/api/v1/targets`;
  const body = await api.request('/api/v1/targets', { query: { state } }).catch((error: unknown) => {
    if (!(error instanceof ApiError)) throw new Error(messageOf(error).replace(WRONG_SERVER_HINT, NOT_PROMETHEUS));
    if (error.status === 503) throw new Error(`${place} answered 503. Prometheus does so while it starts`);
    throw new Error(
      `${place} answered ${error.status}. ${[401, 403].includes(error.status) ? REFUSED : NOT_PROMETHEUS}`,
    );
  });
  const answer = schema.safeParse(body);
  if (!answer.success) throw new Error(`${place} did not list targets. ${NOT_PROMETHEUS}`);
  return answer.data;
}

/** In two requests, since each list may be a hundred megabytes. */
export async function fetchTargets(api: Api): Promise<Seen[]> {
  const scraped = (await ask(api, 'active', activeAnswer)).data.activeTargets.map(seenActive);
  return scraped.concat((await ask(api, 'dropped', droppedAnswer)).data.droppedTargets?.map(seenDropped) ?? []);
}
