// Real Prometheus and vmagent, and exporters for them to scrape, all on loopback.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterFile } from './cleanup.js';
import { tempFolder } from './files.js';
import { freePort, start } from './processes.js';
import { program } from './programs.js';

export type ScrapeConfig = { job_name: string } & Record<string, unknown>;

export interface Target {
  scrapePool: string;
  scrapeUrl: string;
  labels: Record<string, string>;
  discoveredLabels: Record<string, string>;
  health: 'up' | 'down' | 'unknown';
}

/** A job that asks `url` for its targets every second. */
export function sdJob(name: string, url: string, more: Record<string, unknown> = {}): ScrapeConfig {
  return { job_name: name, http_sd_configs: [{ url, refresh_interval: '1s' }], ...more };
}

/** The job that users of file SD bring along: it joins a bare host to the port in a label. */
export function portLabelJob(name: string, url: string, label = '__meta_application_metrics_0') {
  return sdJob(name, url, {
    metrics_path: '/actuator/prometheus',
    relabel_configs: [
      { source_labels: ['__address__', label], regex: '.*;$', action: 'drop' },
      { source_labels: ['__address__', label], separator: ':', action: 'replace', target_label: '__address__' },
      { source_labels: ['job'], replacement: 'application_metrics', target_label: 'job' },
    ],
  });
}

async function startScraper(
  name: 'prometheus' | 'vmagent',
  jobs: ScrapeConfig[],
  flags: (folder: string) => string[],
  more = {},
) {
  const config = { global: { scrape_interval: '1s', scrape_timeout: '1s' }, scrape_configs: jobs, ...more };
  const folder = tempFolder({ 'config.yml': JSON.stringify(config) });
  const address = `127.0.0.1:${await freePort()}`;
  const listen = name === 'prometheus' ? '--web.listen-address' : '-httpListenAddr';
  const started = start(program(name), [`${listen}=${address}`, ...flags(folder)]);
  const url = `http://${address}`;

  async function api(path: string) {
    const response = await fetch(`${url}/api/v1/${path}`);
    if (!response.ok) throw new Error(`${name} answered ${response.status}: ${await response.text()}`);
    return ((await response.json()) as any).data;
  }

  /** vmagent gives the `job` label as the pool, so its jobs are marked in their SD URL. */
  function jobOf({ scrapePool, discoveredLabels }: Target) {
    return name === 'prometheus' ? scrapePool : discoveredLabels.__meta_url?.split('#')[1];
  }

  /** The active targets of a scrape config, by its `job_name`, ordered by URL and instance. */
  async function targets(job: string): Promise<Target[]> {
    const all: Target[] = (await api('targets?state=active')).activeTargets;
    const place = ({ scrapeUrl, labels }: Target) => `${scrapeUrl} ${labels.instance}`;
    return all.filter((target) => jobOf(target) === job).sort((a, b) => (place(a) < place(b) ? -1 : 1));
  }

  /** The sorted `instance` of each of a job's targets whose last scrape succeeded. */
  async function healthy(job: string) {
    return (await targets(job)).flatMap(({ health, labels }) => (health === 'up' ? [labels.instance!] : [])).sort();
  }

  await started.until(() => api('targets'));
  return { ...started, url, api, targets, healthy };
}

interface Alerting {
  /** The text of each rule file. */
  rules: string[];
  alertmanager: string;
}

function alertingConfig({ rules, alertmanager }: Alerting) {
  return {
    global: { scrape_interval: '1s', scrape_timeout: '1s', evaluation_interval: '500ms' },
    rule_files: [join(tempFolder(Object.fromEntries(rules.entries())), '*')],
    alerting: { alertmanagers: [{ static_configs: [{ targets: [alertmanager] }] }] },
  };
}

/** It takes up to 10 s to act on a changed target list, so give one Prometheus many jobs. */
export async function startPrometheus(jobs: ScrapeConfig[], alerting?: Alerting) {
  const scraper = await startScraper(
    'prometheus',
    jobs,
    (folder) => [
      `--config.file=${join(folder, 'config.yml')}`,
      `--storage.tsdb.path=${join(folder, 'data')}`,
      '--rules.alert.resend-delay=1s',
    ],
    alerting && alertingConfig(alerting),
  );

  async function query(expression: string): Promise<{ labels: Record<string, string>; value: number }[]> {
    const { result } = await scraper.api(`query?query=${encodeURIComponent(expression)}`);
    return result.map(({ metric, value }: any) => ({ labels: metric, value: Number(value[1]) }));
  }

  /** The sorted `instance` of each series with `up == 1`. `selector` is such as `job="node"`. */
  async function up(selector = '') {
    return (await query(`up{${selector}} == 1`)).map(({ labels }) => labels.instance!).sort();
  }

  return { ...scraper, query, up };
}

/** Takes the same jobs as Prometheus, and throws away what it scrapes. */
export async function startVmagent(jobs: ScrapeConfig[]) {
  const sink = await startExporters(['127.0.0.1']);
  // vmagent refuses `refresh_interval`: it has a flag in its place.
  const accepted = jobs.map((job) => ({
    ...job,
    http_sd_configs: (job.http_sd_configs as { url: string }[]).map((sd) => ({
      ...sd,
      url: `${sd.url}#${job.job_name}`,
      refresh_interval: undefined,
    })),
  }));
  return startScraper('vmagent', accepted, (folder) => [
    `-promscrape.config=${join(folder, 'config.yml')}`,
    '-promscrape.httpSDCheckInterval=1s',
    '-enableTCP6',
    `-remoteWrite.url=http://127.0.0.1:${sink.port}/write`,
    `-remoteWrite.tmpDataPath=${join(folder, 'data')}`,
  ]);
}

function close(server: Server) {
  server.close().closeAllConnections();
}

/**
 * An exporter on each of some loopback addresses (127.0.0.2, ::1), all on one free port. On any path, each gives
 * `exporter_info{address, path} 1`.
 */
export async function startExporters(addresses: string[]): Promise<{ port: number }> {
  const servers: Server[] = [];
  let port = 0;
  try {
    for (const address of addresses) {
      const server = createServer((request, response) => {
        response.setHeader('content-type', 'text/plain; version=0.0.4');
        response.end(`exporter_info{address="${address}",path="${request.url}"} 1\n`);
      });
      await once(server.listen(port, address), 'listening');
      servers.push(server);
      port = (server.address() as AddressInfo).port;
    }
  } catch (error) {
    servers.forEach(close);
    // The port that was free on the first address is taken on another.
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return startExporters(addresses);
    throw error;
  }
  afterFile(() => servers.forEach(close));
  return { port };
}
