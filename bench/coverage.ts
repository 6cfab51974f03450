import { join } from 'node:path';
import { tempFolder, writeFiles } from '../test/support/files.js';
import { startKabang } from '../test/support/kabang.js';
import { startMock } from '../test/support/mock-api.js';
import { application, host, stateText } from '../test/support/states.js';
import type { PageCoverage } from '../core/model/coverage.js';
import { milliseconds, print } from './report.js';
import { bytesAt, STALL_PROBE, stallSoFar } from './server.js';

const [APPLICATIONS, HOSTS_EACH] = [200, 500];
const TARGETS = APPLICATIONS * HOSTS_EACH;

const hostsOf = (name: string): string[] => Array.from({ length: HOSTS_EACH }, (_, at) => `${name}-${at}.invalid`);

/** With all that Prometheus says of a target. */
function activeTarget(name: string, hostname: string): object {
  const [instance, place] = [`${hostname}:9090`, { project: 'shop', service: 'web', application: name }];
  const meta = Object.fromEntries(Object.entries(place).map(([key, value]) => [`__meta_kabang_${key}`, value]));
  const settings = {
    __metrics_path__: '/metrics',
    __scheme__: 'http',
    __scrape_interval__: '1m',
    __scrape_timeout__: '10s',
  };
  const [scrapeUrl, source] = [`http://${instance}/metrics`, 'http://127.0.0.1:8080/http-sd/endpoints'];
  return {
    discoveredLabels: { __address__: instance, __meta_url: source, ...meta, ...settings, ...place, job: 'app' },
    labels: { instance, ...place, job: 'app' },
    scrapePool: 'endpoints',
    scrapeUrl,
    globalUrl: scrapeUrl,
    lastError: '',
    lastScrape: '2026-01-01T00:00:00.123456789Z',
    lastScrapeDuration: 0.012345678,
    health: 'up',
    scrapeInterval: '1m',
    scrapeTimeout: '10s',
  };
}

export async function coverage(): Promise<void> {
  const names = Array.from({ length: APPLICATIONS }, (_, at) => `app-${at}`);
  const activeTargets = names.flatMap((name) => hostsOf(name).map((each) => activeTarget(name, each)));
  const answer = JSON.stringify({ data: { activeTargets } });
  let isListing = false;
  const prometheus = await startMock(({ url }, response) =>
    isListing ? response.end(url?.endsWith('active') ? answer : '{"data":{}}') : response.writeHead(503).end(),
  );
  const folder = tempFolder({
    'kabang.yaml': JSON.stringify({ prometheus: [{ url: prometheus.url, interval: '5s' }] }),
  });
  for (const name of names) {
    const declared = [
      application({ application: name }),
      ...hostsOf(name).map((each, at) => host(each, { application: name }, { name: `h${at}` })),
    ];
    writeFiles(folder, { [`states/${name}.tfstate`]: stateText(declared, { lineage: name }) });
  }
  const server = await startKabang(['serve', join(folder, 'states'), '--config', join(folder, 'kabang.yaml')], {
    env: STALL_PROBE,
  });
  const up = async (): Promise<number | undefined> =>
    ((await server.get('/api/ui/coverage')) as PageCoverage).counts?.up;

  await up();
  await stallSoFar(server);
  isListing = true;
  await server.until(async () => (await up()) === TARGETS);
  const looking = await stallSoFar(server);
  isListing = false;
  await bytesAt(`${server.url}/metrics/fleet`);
  const rendering = await stallSoFar(server);
  await server.stop();

  const baseline = { name: "parsing Prometheus's answer once", value: await milliseconds(() => JSON.parse(answer)) };
  const size = `${TARGETS.toLocaleString('en')} targets (${Math.round(answer.length / 1e6)} MB)`;
  const target = { most: 1 / 4 };
  print({
    what: `Longest stall while the health of ${size} is read and counted`,
    unit: 'ms',
    value: looking,
    baseline,
    target,
  });
  print({
    what: 'Longest stall while `/metrics/fleet` is rendered for them',
    unit: 'ms',
    value: rendering,
    baseline,
    target,
  });
}
