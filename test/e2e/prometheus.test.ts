// States, `kabang serve`, `kabang http-sd`, and real scrapers. The tests are steps of one story, and run in order.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { SECRET, startReceiver } from '../automation/webhooks/harness.js';
import { ROOT, tempFolder, writeFiles } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { freePort, run, start, succeed } from '../support/processes.js';
import { describeWith, program } from '../support/programs.js';
import {
  portLabelJob,
  sdJob,
  startExporters,
  startPrometheus,
  startVmagent,
  type ScrapeConfig,
} from '../support/prometheus.js';
import { application, host, stateText } from '../support/states.js';

const EXAMPLES = join(ROOT, 'examples/prometheus');
// Hostnames that are loopback addresses need no resolver.
const [ONE, TWO, SIX] = ['127.0.0.2', '127.0.0.3', '127.0.0.4'];
const SHARDS = [0, 1, 2];

async function startBlackbox() {
  const modules = { http_2xx: { prober: 'http' }, tcp_connect: { prober: 'tcp' } };
  const config = join(tempFolder({ 'blackbox.yml': JSON.stringify({ modules }) }), 'blackbox.yml');
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [`--config.file=${config}`, `--web.listen-address=${address}`];
  await start(program('prometheus-blackbox-exporter'), flags).until(async () => (await fetch(`http://${address}`)).ok);
  return address;
}

/** The jobs of the example file, pointed at this test's ports. */
function exampleJobs(sd: string, nodePort: number, blackbox: string): ScrapeConfig[] {
  const places: Record<string, string> = { '127.0.0.1:8080': new URL(sd).host, '127.0.0.1:9115': blackbox };
  const text = readFileSync(join(EXAMPLES, 'prometheus.yml'), 'utf8').replace(
    /127\.0\.0\.1:\d+|port=9100/g,
    (found) => places[found] ?? `port=${nodePort}`,
  );
  return parse(text)
    .scrape_configs.filter((job: any) => job.http_sd_configs)
    .map(({ job_name: name, http_sd_configs: [{ url }], ...rest }: any) =>
      sdJob(name, `${url}${url.includes('?') ? '&' : '?'}project=shop`, rest),
    );
}

/** Each shard twice: as Kabang cuts it, and as the scraper does. All are scraped at one exporter. */
function shardJobs(sd: string, exporter: string): ScrapeConfig[] {
  const url = `${sd}/http-sd?project=many&address=ip`;
  const redirect = [
    { source_labels: ['__address__'], target_label: 'instance' },
    { target_label: '__address__', replacement: exporter },
  ];
  const keep = (index: number) => [
    { source_labels: ['__address__'], modulus: SHARDS.length, target_label: '__tmp_shard', action: 'hashmod' },
    { source_labels: ['__tmp_shard'], regex: String(index), action: 'keep' },
  ];
  const rarely = { scrape_interval: '1h' };
  return SHARDS.flatMap((index) => [
    sdJob(`shard-${index}`, `${url}&shard=${index}/${SHARDS.length}`, { ...rarely, relabel_configs: redirect }),
    sdJob(`hashmod-${index}`, url, { ...rarely, relabel_configs: [...keep(index), ...redirect] }),
  ]);
}

async function startEverything() {
  const exporters = () => startExporters([ONE, TWO, SIX, '::1']).then(({ port }) => port);
  const [api, admin, node, blackbox] = await Promise.all([exporters(), exporters(), exporters(), startBlackbox()]);
  const shared = { metrics: { node }, scrape: { node: { job: 'shared' } } };
  const shop = [
    application({
      metrics: { __meta_application_metrics_0: api, ...shared.metrics },
      scrape: shared.scrape,
      domains: [`http://${ONE}:${api}/health`],
      ports: [`${api}:api`, '53/udp'],
      labels: { 'cost-center': '결제 "1"\n', 팀: 'web' },
      environment: 'prod',
    }),
    application({
      application: 'backoffice',
      metrics: { __meta_application_metrics_0: admin, ...shared.metrics },
      scrape: { ...shared.scrape, __meta_application_metrics_0: { job: 'admin', path: '/v1/metrics?format=text' } },
    }),
    host(ONE, { ip: ONE }),
    host(ONE, { ip: ONE, application: 'backoffice' }, { name: 'backoffice' }),
    host(TWO),
    host(SIX, { ip: '::1' }),
  ];
  const many = Array.from({ length: 40 }, (_, index) =>
    host(`many${index}`, { project: 'many', ip: index === 0 ? '::1' : `127.0.1.${index}` }),
  );
  const states = tempFolder({
    'shop.tfstate': stateText(shop),
    'many.tfstate': stateText([application({ project: 'many' }), ...many], { lineage: 'many' }),
    'brief.tfstate': stateText(
      [application({ project: 'brief', metrics: { brief: api } }), host(TWO, { project: 'brief' })],
      { lineage: 'brief' },
    ),
  });

  const serve = await startKabang(['serve', states, '--interval', '1s']);
  const output = join(tempFolder(), 'targets.json');
  const sdArgs = ['http-sd', '--terraboard-url', serve.url, '--data-dir', tempFolder()];
  const sd = await startKabang([...sdArgs, '--output', output, '--output-view', '/http-sd/endpoints?metric=node']);
  const jobsAt = (url: string) => [
    ...exampleJobs(url, node, blackbox),
    ...shardJobs(url, `${ONE}:${api}`),
    portLabelJob('by-ip', `${url}/http-sd?project=shop&address=ip&per_host=true`),
    sdJob('brief', `${url}/http-sd/endpoints?project=brief`),
  ];
  const fileJob = { job_name: 'file', file_sd_configs: [{ files: [output], refresh_interval: '1s' }] };
  const [prometheus, vmagent] = await Promise.all([
    startPrometheus([...jobsAt(sd.url), fileJob]),
    startVmagent(jobsAt(serve.url)),
  ]);
  return { ports: { api, admin, node }, states, serve, sd, sdArgs, jobsAt, prometheus, vmagent };
}

const PROGRAMS = ['prometheus', 'promtool', 'vmagent', 'prometheus-blackbox-exporter'] as const;

describeWith([...PROGRAMS], 'real scrapers', () => {
  let world: Awaited<ReturnType<typeof startEverything>>;
  beforeAll(async () => void (world = await startEverything()));

  const everyHost = (port: number) => [ONE, TWO, SIX].map((address) => `${address}:${port}`);

  describe.each(['prometheus', 'vmagent'] as const)('%s', (name) => {
    /** `job url` of each target that was scraped with success. */
    async function scraped(config: string) {
      const targets = await world[name].targets(config);
      return targets
        .map(({ labels, scrapeUrl, health }) => `${health === 'up' ? labels.job : health} ${scrapeUrl}`)
        .sort();
    }

    it('joins bare hosts to their port labels, and keeps the ports of two applications on one host', async () => {
      const { api, admin } = world.ports;
      const expected = [...everyHost(api), `${ONE}:${admin}`].map(
        (at) => `application_metrics http://${at}/actuator/prometheus`,
      );
      await expect.poll(() => scraped('application_metrics_0')).toEqual(expected.sort());
    });

    it('scrapes IPv6, and leaves out a host without an IP address', async () => {
      const { api, admin } = world.ports;
      await expect
        .poll(() => world[name].healthy('by-ip'))
        .toEqual([`${ONE}:${api}`, `${ONE}:${admin}`, `[::1]:${api}`].sort());
    });

    it('scrapes endpoints with no rules, and a port that two applications claim once', async () => {
      const { api, admin, node } = world.ports;
      await expect
        .poll(() => scraped('endpoints'))
        .toEqual([
          `admin http://${ONE}:${admin}/v1/metrics?format=text`,
          ...everyHost(api).map((at) => `application_metrics http://${at}/metrics`),
          ...everyHost(node).map((at) => `shared http://${at}/metrics`),
        ]);
    });

    it('scrapes each machine once', async () => {
      await expect.poll(() => world[name].healthy('node')).toEqual(everyHost(world.ports.node));
    });
  });

  it('gives the shards that hashmod gives', async () => {
    const shards = (kind: string) =>
      Promise.all(
        SHARDS.map(async (index) =>
          (await world.prometheus.targets(`${kind}-${index}`)).map(({ labels }) => labels.instance!).sort(),
        ),
      );
    await expect.poll(async () => [...(await shards('shard')), ...(await shards('hashmod'))].flat()).toHaveLength(80);
    expect(await shards('shard')).toEqual(await shards('hashmod'));
  });

  it('stores series under the labels of their application', async () => {
    const selector = 'job="application_metrics", project="shop", service="web", application="api", environment="prod"';
    await expect.poll(() => world.prometheus.up(selector)).toEqual(everyHost(world.ports.api));
  });

  it('probes domains and TCP ports through the blackbox exporter', async () => {
    const { api } = world.ports;
    const passing = async (expression: string) =>
      (await world.prometheus.query(expression)).map(({ labels }) => labels.instance!).sort();
    await expect.poll(() => passing('probe_success == 1')).toEqual([...everyHost(api), `http://${ONE}:${api}/health`]);
    await expect.poll(() => passing('probe_http_status_code == 200')).toEqual([`http://${ONE}:${api}/health`]);
    await expect.poll(() => world.vmagent.healthy('blackbox')).toHaveLength(4);
  });

  it('is read through file SD', async () => {
    await expect.poll(() => world.prometheus.healthy('file')).toEqual(everyHost(world.ports.node));
  });

  it('exposes sound metrics, among them all that the alert rules use', async () => {
    const config = {
      sources: [{ name: 'empty', type: 'local', path: '.', 'allow-empty': true }],
      automations: [{ name: 'base', playbook: { path: 'base.yml' } }],
      webhooks: [{ name: 'cmdb', url: (await startReceiver()).url, 'secret-file': 'secret' }],
    };
    const folder = tempFolder({ 'kabang.yaml': JSON.stringify(config), 'base.yml': '[]', secret: SECRET });
    const automated = await startKabang(['serve', '--config', join(folder, 'kabang.yaml')]);
    const page = async ({ url }: { url: string }) => (await fetch(`${url}/metrics`)).text();
    const allPages = async () => (await Promise.all([world.serve, world.sd, automated].map(page))).join('');
    // Those of tokens and certificates are read in auth-renewal.test.ts, from a server that has some.
    const used = /kabang_(?!reload_up|certificate_expiry_timestamp_seconds)\w+/g;
    for (const name of readFileSync(join(EXAMPLES, 'alerts.yml'), 'utf8').match(used)!) {
      await expect.poll(allPages).toMatch(new RegExp(`^${name}[{ ]`, 'm'));
    }
    const check = start(program('promtool'), ['check', 'metrics'], { stdio: 'pipe' });
    check.child.stdin!.end(await page(world.sd));
    expect(await check.exited).toMatchObject({ code: 0 });
  });

  it('shrinks to no targets when the last host is destroyed', async () => {
    const counts = () =>
      Promise.all([world.prometheus, world.vmagent].map(async (each) => (await each.targets('brief')).length));
    await expect.poll(counts).toEqual([1, 1]);
    writeFiles(world.states, { 'brief.tfstate': stateText([], { lineage: 'brief', serial: 2 }) });
    await expect.poll(counts).toEqual([0, 0]);
  });

  it('has every target after Prometheus and the SD service restart while the API is down', async () => {
    const names = world.jobsAt(world.sd.url).map((job) => job.job_name);
    const everything = ({ targets }: typeof world.prometheus) =>
      Promise.all(
        names.map(async (job) => (await targets(job)).map(({ scrapeUrl, labels }) => ({ scrapeUrl, labels }))),
      );
    const before = await everything(world.prometheus);
    await Promise.all([world.prometheus, world.vmagent, world.serve].map((each) => each.stop('SIGKILL')));
    await world.sd.stop();

    const sd = await startKabang(world.sdArgs);
    const prometheus = await startPrometheus(world.jobsAt(sd.url));
    await expect.poll(() => prometheus.healthy('endpoints')).toHaveLength(7);
    await expect.poll(() => everything(prometheus), { interval: 500 }).toEqual(before);
  });
});

describeWith(['promtool'], 'the examples', () => {
  it('are a valid configuration', async () => {
    expect(await succeed(program('promtool'), ['check', 'config', 'prometheus.yml'], { cwd: EXAMPLES })).toContain(
      'SUCCESS',
    );
  });

  it('have alert rules that pass their tests, and a test for each', async () => {
    expect(
      await run(program('promtool'), ['test', 'rules', 'alerts.test.yml', 'fleet.test.yml'], { cwd: EXAMPLES }),
    ).toMatchObject({
      code: 0,
    });
    const named = (file: string, pattern: RegExp) => new Set(readFileSync(join(EXAMPLES, file), 'utf8').match(pattern));
    expect(named('alerts.test.yml', /(?<=alertname: )\w+/g)).toEqual(named('alerts.yml', /(?<=alert: )\w+/g));
  });
});
