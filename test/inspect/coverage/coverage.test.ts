import { describe, expect, it } from 'vitest';
import { createServer } from '../../../core/server/server.js';
import { checkCoverage } from '../../../inspect/coverage/check.js';
import { connectAll, lookAtAll } from '../../../inspect/coverage/ask.js';
import { asText } from '../../../inspect/reports/report.js';
import { loadServeConfig } from '../../../server/config/serve.js';
import { coverageRoutes } from '../../../web/routes/coverage.js';
import { catalogOf, discoveryOf, type Fleet } from '../../support/catalog.js';
import { tempFolder } from '../../support/files.js';
import { sendJson, startMock } from '../../support/mock-api.js';
import { application, host } from '../../support/states.js';

/** A target as Prometheus lists it. Nothing is ever sent to these addresses. */
function scraped(address: string, { meta = {}, ...more }: Record<string, any> = {}) {
  const rest = { labels: { job: 'app' }, health: 'up', lastError: '', lastScrape: '2026-01-01T00:00:00Z' };
  return {
    discoveredLabels: { __address__: address, ...meta },
    scrapeUrl: `http://${address}/metrics`,
    ...rest,
    ...more,
  };
}

const down = { health: 'down', lastError: 'connection refused' };
const inEnvironment = (name: string) => ({ meta: { __meta_kabang_environment: name } });

function prometheusWith(activeTargets: object[], droppedTargets: object[] = []) {
  return startMock((_, response) => sendJson(response, { data: { activeTargets, droppedTargets } }));
}

const refusing = await startMock((_, response) => response.writeHead(401).end());

async function check(fleet: Fleet, servers: { url: string }[], { filter, ...more }: Record<string, any> = {}) {
  const open = async () => ({ feed: { next: async () => discoveryOf(fleet, more) } }) as any;
  const answer = await checkCoverage({ prometheusUrl: servers.map(({ url }) => url), filter }, open);
  const bad = (answer.data as any).targets.map(({ target, status }: any) => `${target} ${status}`);
  return { ...answer, bad, text: asText(answer.report) };
}

const WEB01 = [application({ environment: 'prod' }), host('web01', { ip: '2001:db8::1' })];
const TWO = [application(), host('web01'), host('web02')];

describe('a declared target', () => {
  it.each([
    ['is up by its name, in any case', [scraped('WEB01:9090')], 'up'],
    ['is up by any spelling of its address', [scraped('[2001:DB8:0::1]:9090')], 'up'],
    ['is up if a rule adds a domain', [scraped('web01', { scrapeUrl: 'http://web01.corp.example:9090/' })], 'up'],
    ['is down if one of two scrapes fails', [scraped('web01:9090'), scraped('web01:9090', down)], 'down'],
    ['is unknown until its first scrape', [scraped('web01:9090', { health: 'unknown' })], 'unknown'],
    ['is absent if only another port is scraped', [scraped('web01:9100')], 'absent'],
    [
      'is absent if it is only probed',
      [scraped('web01:9090', { scrapeUrl: 'http://box:9090/?target=web01' })],
      'absent',
    ],
    ['is absent if it only probes others', [scraped('db:1', { scrapeUrl: 'http://web01:9090/?target=db' })], 'absent'],
    ["is absent if the scrape is another environment's", [scraped('web01:9090', inEnvironment('dev'))], 'absent'],
  ])('%s', async (_, targets, status) => {
    const { bad, ok } = await check(WEB01, [await prometheusWith(targets)]);
    expect([bad, ok]).toEqual(status === 'up' ? [[], true] : [[`web01:9090 ${status}`], false]);
  });

  it('is told apart from its namesake in another environment, unless the two share a machine', async () => {
    const fleetWith = (ip: string) => ({
      'a/prod': [application({ environment: 'prod' }), host('web01', { ip: '10.0.0.1' })],
      'a/dev': [application({ environment: 'dev' }), host('web01', { ip })],
    });
    const servers = [await prometheusWith([scraped('web01:9090', inEnvironment('dev'))])];
    const filter = ['environment=prod'];
    expect((await check(fleetWith('10.0.0.2'), servers)).text).toContain('2 declared: 1 up, 0 down, 1 absent.');
    expect((await check(fleetWith('10.0.0.2'), servers, { filter })).bad).toEqual(['web01:9090 absent']);
    expect((await check(fleetWith('10.0.0.1'), servers, { filter })).ok).toBe(true);
  });
});

describe('check', () => {
  it('finds each target in any shard, though the others dropped it, with two requests to each', async () => {
    const [one, two] = [scraped('web01:9090'), scraped('web02:9090')];
    const shards = [await prometheusWith([one], [two]), await prometheusWith([two], [one])];
    expect(await check(TWO, shards)).toMatchObject({ ok: true, text: '2 declared: 2 up, 0 down, 0 absent.\n' });
    expect(shards.map(({ requests }) => requests.length)).toEqual([2, 2]);
    expect((await check(TWO, shards.slice(1))).bad).toEqual(['web01:9090 dropped']);
  });

  it('calls nothing absent while a shard does not answer', async () => {
    const shard = await prometheusWith([scraped('web01:9090')], [scraped('web02:9090')]);
    expect(await check(TWO, [shard, refusing])).toMatchObject({
      ok: false,
      bad: ['web02:9090 unknown'],
      error: { message: expect.stringContaining('answered 401. Check the token') },
    });
  });

  it('lists a host in maintenance, and passes', async () => {
    const fleet = [application(), host('web01', { status: 'maintenance' })];
    expect(await check(fleet, [await prometheusWith([])])).toMatchObject({
      ok: true,
      text: expect.stringContaining('web01:9090  shop/web/api  absent, in maintenance'),
    });
  });

  it('fails if nothing is selected, or if hosts may be missing', async () => {
    const servers = [await prometheusWith([scraped('web01:9090')])];
    expect((await check(WEB01, servers, { filter: ['environment=prdo'] })).ok).toBe(false);
    expect((await check(WEB01, servers, { incomplete: ['lab/other'] })).ok).toBe(false);
  });
});

describe('the pages', () => {
  const pay = { project: 'pay' };
  const catalog = catalogOf([
    ...TWO,
    application({ ...pay, metrics: { app: 9090, own: 7000 } }, { name: 'pay' }),
    host('web01', pay, { name: 'pay' }),
  ]);

  async function get(url: string, servers: { url: string }[], fleet = catalog) {
    const { looks } = await lookAtAll(connectAll(servers.map((each) => each.url)));
    const app = await createServer({
      tokens: [{ name: 'pay', token: 'pay', scopes: ['discovery'], only: { project: ['pay'] } }],
    });
    coverageRoutes(
      app,
      () => fleet,
      () => looks,
    );
    return (await app.inject({ url, headers: { authorization: 'Bearer pay' } })).json();
  }

  it.each(['/api/ui/coverage', '/api/ui/health?host=web01&host=web02'])('%s', async (url) => {
    expect(await get(url, [])).toEqual({ servers: [] });

    const of = (project: string) => ({ ...down, labels: { job: project }, meta: { __meta_kabang_project: project } });
    const targets = [
      scraped('web01:9090', of('shop')),
      scraped('web02:9090', of('shop')),
      scraped('web01:7000', of('pay')),
    ];
    const confined = await get(url, [await prometheusWith(targets), refusing]);
    expect(confined.targets).toMatchObject([
      { target: 'web01:9090', status: 'down', job: null, last_error: null },
      { target: 'web01:7000', status: 'down', job: 'pay', last_error: 'connection refused' },
    ]);
    expect(JSON.stringify(confined)).not.toMatch(/shop|web02|127\.0\.0\.1/);
  });

  it.each(['/api/ui/coverage?', '/api/ui/health?host=web01&host=web02&'])(
    "%s gives a declaration neither a port that it lost nor another declaration's hosts",
    async (path) => {
      const worker = { ...pay, application: 'worker' };
      const fleet = catalogOf({
        'a/one': [
          application(pay),
          host('web01', pay),
          application({ ...worker, metrics: { queue: 9090, own: 9500 } }),
          host('web01', worker, { name: 'worker' }),
        ],
        'a/two': [application(worker), host('web02', worker)],
      });
      const link = 'id=pay/web/worker&state=a/one&address=kabang-resource_application.worker';
      const { targets } = await get(path + link, [await prometheusWith([])], fleet);
      expect(targets).toMatchObject([{ target: 'web01:9500', status: 'absent' }]);
    },
  );

  it("tell what else is scraped on a host, but not a probe of it, nor another team's", async () => {
    const of = (project: string) => ({ meta: { __meta_kabang_project: project } });
    const targets = [scraped('web01:9100', of('pay')), scraped('web01:8000', of('shop')), scraped('web01:8001')];
    targets.push(scraped('web01:22', { ...of('pay'), scrapeUrl: 'http://box:9115/probe?target=web01:22' }));
    const whole = await get('/api/ui/health?host=web01', [await prometheusWith(targets)]);
    const told = whole.targets.map(({ target, status }: any) => `${target} ${status}`);
    expect(told).toEqual(['web01:9090 absent', 'web01:7000 absent', 'web01:9100 up']);
  });
});

it('the configuration takes a password in the URL, and shows it nowhere', () => {
  const load = (server: object) => {
    const folder = tempFolder({ 'k.yaml': JSON.stringify({ prometheus: [server] }), token: 'abc' });
    return loadServeConfig({ config: `${folder}/k.yaml` }, [folder], {}).prometheus;
  };
  const url = 'http://me:hunter2@127.0.0.1:9090/prom/';
  expect(load({ url })).toMatchObject([{ url: 'http://127.0.0.1:9090/prom', intervalMs: 60_000 }]);
  expect(() => load({ url, 'token-file': 'token' })).toThrow(/^(?![^]*hunter2)[^]*either a token or a user/);
  expect(() => load({ url, 'ca-file': 'token' })).toThrow('holds no PEM certificate');
});
