// Kabang, a real Prometheus with the shipped rules, and a real Alertmanager. The tests are steps of one story.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import { startAlertmanager } from '../support/alertmanager.js';
import { faultsOf, openTab, startBrowser } from '../support/browser.js';
import { ROOT, tempFolder } from '../support/files.js';
import { kabang, startKabang } from '../support/kabang.js';
import { startMock } from '../support/mock-api.js';
import { describeWith } from '../support/programs.js';
import { portLabelJob, sdJob, startExporters, startPrometheus } from '../support/prometheus.js';
import { application, host, stateText } from '../support/states.js';

const example = (name: string) => readFileSync(join(ROOT, 'examples/prometheus', name), 'utf8');
const SLOWLY = { interval: 250 };

async function startEverything() {
  const faults = { appIsBroken: false, gatewayTo: '' };
  const app = await startMock((_, response) =>
    response.writeHead(faults.appIsBroken ? 500 : 200, { 'content-type': 'text/plain' }).end(),
  );
  const broken = await startMock((_, response) => response.writeHead(500).end());
  const node = await startExporters(['127.0.0.2', '127.0.0.3']);
  // The server's way to Prometheus, which a test can cut.
  const gateway = await startMock((request, response) => {
    if (!faults.gatewayTo) return void response.writeHead(502).end();
    void fetch(faults.gatewayTo + request.url)
      .then((answer) => answer.text())
      .then(
        (text) => response.end(text),
        () => response.destroy(),
      );
  });

  const idle = (name: string, ip: string, status: string) =>
    host(name, { application: 'idle', ip, status, labels: { admin: ip } });
  const state = stateText([
    application({ metrics: { app: app.port, broken: broken.port, dropped: 1, forgotten: 2 } }),
    host('web01', { ip: '127.0.0.1', labels: { admin: '127.0.0.2' } }),
    application({ application: 'idle', metrics: { broken: broken.port, forgotten: 2 } }),
    idle('away01', '127.0.0.3', 'maintenance'),
    idle('new01', '127.0.0.4', 'provisioning'),
  ]);
  const config = JSON.stringify({ prometheus: [{ url: gateway.url, interval: '500ms' }] });
  const folder = tempFolder({ 'states/web.tfstate': state, 'kabang.yaml': config });
  const [browser, server, alertmanager] = await Promise.all([
    startBrowser(),
    startKabang(['serve', join(folder, 'states'), '--config', join(folder, 'kabang.yaml')]),
    startAlertmanager(parse(example('alertmanager.yml'))),
  ]);

  const { url } = server;
  const fleetJob = parse(example('prometheus.yml')).scrape_configs.at(-1);
  const own = { groups: [{ name: 'own', rules: [{ alert: 'Own', expr: 'up{job!="kabang-fleet"} == 0' }] }] };
  const prometheus = await startPrometheus(
    [
      portLabelJob('by-label', `${url}/http-sd?address=ip&metric=app`, '__meta_app'),
      sdJob('endpoints', `${url}/http-sd/endpoints?address=ip&metric=broken&metric=dropped`, {
        relabel_configs: [{ source_labels: ['job'], regex: 'dropped', action: 'drop' }],
      }),
      sdJob('node', `${url}/http-sd/hosts?address=labels.admin&port=${node.port}`),
      {
        ...fleetJob,
        scrape_interval: '1s',
        params: { address: ['ip'] },
        static_configs: [{ targets: [new URL(url).host] }],
      },
    ],
    {
      rules: [example('fleet.yml').replace(/for: \d+m/g, 'for: 0s'), example('inhibit.yml'), JSON.stringify(own)],
      alertmanager: alertmanager.address,
    },
  );
  const scraped = async () =>
    (await prometheus.api('targets')).activeTargets.filter(({ health }: any) => health !== 'unknown');
  await prometheus.until(async () => (await scraped()).length === 8);
  return { browser, faults, app, broken, node, server, prometheus, alertmanager };
}

// On a busy machine a scrape may time out, and the next one succeed, so whatever depends on one is polled.
describeWith(['prometheus', 'prometheus-alertmanager', 'chromium'], 'declared against actual', () => {
  let world: Awaited<ReturnType<typeof startEverything>>;
  beforeAll(async () => void (world = await startEverything()));

  const ask = (at: string, ...args: string[]) =>
    kabang([...args, '--terraboard-url', world.server.url, '--prometheus-url', at]);

  it('explain tells what became of each target', async () => {
    const { app, broken, node, prometheus } = world;
    await expect
      .poll(
        async () => JSON.parse((await ask(prometheus.url, 'explain', 'web01', '--json')).stdout).hosts[0].prometheus,
      )
      .toMatchObject([
        { target: `web01:${app.port}`, status: 'up', job: 'application_metrics', last_error: null },
        { target: `web01:${broken.port}`, status: 'down', last_error: expect.stringContaining('500') },
        { target: 'web01:1', status: 'dropped' },
        { target: 'web01:2', status: 'absent' },
        { status: 'up', job: 'kabang-fleet' },
        { target: `127.0.0.2:${node.port}`, status: 'up', job: 'node' },
      ]);
    expect((await ask(prometheus.url, 'explain', 'web01')).stdout).toMatch(
      /web01:\d+ {2}down {2}job broken .*\n +Last error: \w/,
    );
    expect(await ask(broken.url, 'explain', 'web01')).toEqual({
      code: 1,
      stdout: expect.stringContaining('It joins shop/web/api'),
      stderr: expect.stringContaining('answered 500. Check that the URL is that of Prometheus'),
    });
  });

  it('check counts them, lists the bad ones, and fails', async () => {
    await expect
      .poll(() => ask(world.prometheus.url, 'check'))
      .toMatchObject({
        code: 1,
        stdout: expect.stringMatching(
          /^Down\n {2}web01:\d+ .*\n.* 500 [^]*\n8 declared: 1 up, 3 down, 4 absent\. Excused by .*: 4\.\n$/,
        ),
      });
  });

  it('the pages show the same, and nothing but unknown while the server cannot ask', async () => {
    const { browser, faults, server, prometheus } = world;
    const tab = await openTab(browser, server.url);
    const card = (path: string) => async () => {
      await tab.visit(path);
      return (await tab.page.locator('.card', { hasText: 'Health in Prometheus' }).innerText()).replace(/\s+/g, ' ');
    };
    faults.gatewayTo = prometheus.url;
    await expect.poll(card('/')).toContain('8 declared 1 up 3 down 4 absent 4 excused');
    await expect.poll(card('/application?id=shop/web/api')).toContain('4 declared 1 up 1 down 2 absent');
    await expect.poll(card('/host?name=web01')).toMatch(/web01:\d+ down (just now|\d+m ago) broken .* 500 /);
    await expect.poll(tab.text).toMatch(/Up\s+1 of 6 down\s+Down: broken\. Up: application_metrics, .*node\./);
    expect(await faultsOf(tab.page)).toEqual([]);
    await tab.open('/hosts?q=web01');
    await expect.poll(() => tab.page.locator('[data-title=Health]').allInnerTexts()).toEqual(['1 of 6 down']);

    faults.gatewayTo = '';
    await expect.poll(card('/')).toMatch(/answered 502.* 8 declared 0 up 0 down 0 absent 8 unknown/);
    await tab.page.close();
    expect(await server.get('/http-sd/hosts')).toHaveLength(3);
  });

  const pagesOfWeb01 = () => [
    `KabangTargetDown 127.0.0.1:${world.broken.port}`,
    `Own 127.0.0.1:${world.broken.port}`,
    'KabangTargetAbsent 127.0.0.1:1',
    'KabangTargetAbsent 127.0.0.1:2',
  ];

  it('a host in maintenance or provisioning does not page, yet keeps its metrics', async () => {
    const { alertmanager, prometheus, broken, node } = world;
    const inhibited = [`127.0.0.3:${broken.port}`, `127.0.0.4:${broken.port}`, `127.0.0.4:${node.port}`];
    await expect.poll(alertmanager.inhibited, SLOWLY).toEqual(inhibited.map((each) => `Own ${each}`).sort());
    await expect.poll(alertmanager.paged, SLOWLY).toEqual(pagesOfWeb01().sort());
    await expect.poll(() => prometheus.query('exporter_info{address="127.0.0.3"}')).toHaveLength(1);
  });

  it('an outage of Kabang pages once, and hides no page, old or new', async () => {
    const { alertmanager, server, faults, app } = world;
    expect(await server.stop()).toBe(0);
    faults.appIsBroken = true;
    const more = ['KabangFleetUnknown fleet', `KabangTargetDown 127.0.0.1:${app.port}`, `Own 127.0.0.1:${app.port}`];
    await expect.poll(alertmanager.paged, SLOWLY).toEqual([...pagesOfWeb01(), ...more].sort());
  });
});
