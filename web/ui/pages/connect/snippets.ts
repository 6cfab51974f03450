// The scrape jobs and the inventory source that the Connect page offers.
import { LABEL_PREFIX, type Filters } from '../../data/filters.js';

export type View = 'endpoints' | 'hosts' | 'probes';

export interface Connection {
  /** With the path prefix. */
  server: string;
  needsToken: boolean;
  filters: Filters;
  /** Undefined leaves it to the consumer's default. */
  address?: string;
}

export interface Scraping extends Connection {
  view: View;
  /** Of the `hosts` view. */
  port?: string;
  /** Of the `endpoints` view: the one key of `metrics` to scrape. */
  metric?: string;
}

export const NODE_EXPORTER_PORT = '9100';

/** JSON's strings are YAML's too, except that YAML refuses or folds some characters that JSON leaves as they are. */
function quoted(text: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

/** The parameters of the view's URL. */
export function viewQuery({ view, filters, address, port = NODE_EXPORTER_PORT, metric }: Scraping): Filters {
  return {
    ...filters,
    ...(address && { address: [address] }),
    ...(view === 'hosts' && { port: [port] }),
    ...(view === 'endpoints' && metric !== undefined && { metric: [metric] }),
  };
}

/** Prometheus 2.42 gives `type` no default in HTTP SD, and would send the token without its scheme. */
const AUTHORIZATION = [
  '        authorization:',
  '          type: Bearer',
  '          credentials_file: /etc/prometheus/kabang.token',
];

/** A comment, since Prometheus 2 refuses the key. */
const FALLBACK = [
  '    # On Prometheus 3, for exporters that send no valid Content-Type:',
  '    # fallback_scrape_protocol: PrometheusText0.0.4',
];

const PROBE_RULES = `relabel_configs:
  - target_label: __param_module
    source_labels: [__meta_kabang_probe]
    regex: domain
    replacement: http_2xx
  - target_label: __param_module
    source_labels: [__meta_kabang_probe]
    regex: port
    replacement: tcp_connect
  - target_label: __param_target
    source_labels: [__address__]
  - target_label: instance
    source_labels: [__address__]
  # Where your blackbox exporter listens.
  - target_label: __address__
    replacement: 127.0.0.1:9115`;

const HOST_RULES = `relabel_configs:
  - action: labelmap
    regex: __meta_kabang_(project|environment|zone)`;

const JOBS: Record<View, { name: string; rules?: string }> = {
  endpoints: { name: 'kabang_endpoints' },
  hosts: { name: 'node', rules: HOST_RULES },
  probes: { name: 'blackbox', rules: `metrics_path: /probe\n${PROBE_RULES}` },
};

/** Prometheus refuses a file in which two jobs have one name, so the name holds every choice. */
function jobOf(view: View, pairs: string[][]): { name: string; rules?: string } {
  const { name, rules } = JOBS[view];
  const choices = pairs
    .map((pair) => new URLSearchParams([pair]).toString())
    .filter((each) => each !== `port=${NODE_EXPORTER_PORT}`);
  if (choices.length === 0) return { name, rules };
  // Dashboards select by the label. Each endpoint brings its own.
  const usualLabel = `\n  - target_label: job\n    replacement: ${name}`;
  return { name: quoted(`${name}/${choices.sort().join(',')}`), rules: rules && rules + usualLabel };
}

export function scrapeJob(scraping: Scraping): string {
  const { server, view, needsToken } = scraping;
  const pairs = Object.entries(viewQuery(scraping)).flatMap(([name, values]) => values.map((value) => [name, value]));
  const query = pairs.length > 0 ? `?${new URLSearchParams(pairs).toString()}` : '';
  const { name, rules } = jobOf(view, pairs);

  return [
    'scrape_configs:',
    `  - job_name: ${name}`,
    ...(view === 'probes' ? [] : FALLBACK),
    '    http_sd_configs:',
    `      - url: ${quoted(`${server}/http-sd/${view}${query}`)}`,
    ...(needsToken ? AUTHORIZATION : []),
    ...(rules?.split('\n').map((line) => `    ${line}`) ?? []),
    '',
  ].join('\n');
}

export function inventorySource({ server, needsToken, filters, address }: Connection): string {
  // Always a list, since the plugin would read some single values as one.
  const lines = Object.entries(filters).map(
    ([name, values]) => `  ${name.startsWith(LABEL_PREFIX) ? quoted(name) : name}: [${values.map(quoted).join(', ')}]`,
  );
  return [
    'plugin: kabang.terraform.kabang_terraboard',
    `terraboard_url: ${quoted(server)}`,
    ...(needsToken ? ['# The token comes from TERRABOARD_TOKEN, which the Kabang credential sets in AWX.'] : []),
    ...(lines.length > 0 ? ['filters:', ...lines] : []),
    ...(address ? [`address: ${quoted(address)}`] : []),
    '',
  ].join('\n');
}

export function trialCommand({ needsToken }: Connection): string {
  const token = needsToken ? ['TERRABOARD_TOKEN="$(cat ~/kabang.token)"'] : [];
  return [...token, 'ansible-inventory -i kabang.yml', '--playbook-dir . --graph'].join(' \\\n  ');
}
