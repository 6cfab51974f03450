// Automations and their runs in Chromium, with the stand-in for AWX as the runner.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { startAwx, type Awx } from '../../support/awx.js';
import { faultsInBothLooks, openTab, startBrowser } from '../../support/browser.js';
import { tempFolder, writeFiles } from '../../support/files.js';
import { bearer } from '../../support/http.js';
import { startKabang } from '../../support/kabang.js';
import { describeWith } from '../../support/programs.js';
import { application, host, stateText, type Instance } from '../../support/states.js';

const tokenOf = (name: string) => `${name}-0123456789abcdef`;
const tokens = [
  { name: 'admin', scopes: ['read', 'sync', 'operate'] },
  { name: 'cards-team', scopes: ['discovery'], only: { project: ['cards'] } },
].map((token) => ({ ...token, token: tokenOf(token.name) }));
const headers = bearer(tokenOf('admin'));

const MARKUP = '<img src=x> & <b>bold</b>';
const prod = (name: string, last: number, more = {}) =>
  host(name, { ip: `127.0.9.${last}`, environment: 'prod', ...more });
const OLD = [
  application({ environment: 'prod' }),
  application({ environment: 'prod', project: 'cards' }, { name: 'cards' }),
  prod('old01', 1),
];
const NEW = [prod('card01', 2, { project: 'cards' }), prod('web01', 3), prod('web02', 4, { status: 'maintenance' })];

describeWith(['chromium'], 'automations in the pages', () => {
  let server: Awaited<ReturnType<typeof startKabang>>;
  let tab: Awaited<ReturnType<typeof openTab>>;
  let [awx, browser, folder] = [] as unknown as [Awx, Browser, string];
  let whileRunning: string;

  const signIn = (name: string) =>
    openTab(browser, server.url, { httpCredentials: { username: 'anyone', password: tokenOf(name) } });
  const post = (path: string) => server.get(path, { method: 'POST', headers });
  const click = (name: string) => tab.page.getByRole('link', { name, exact: true }).first().click();
  const history = () => tab.page.locator('.events td:first-child').allInnerTexts();

  async function apply(serial: number, instances: Instance[]) {
    writeFiles(folder, { next: stateText(instances, { serial }) });
    renameSync(join(folder, 'next'), join(folder, 'lab/web.tfstate'));
    await post('/api/sync');
  }

  async function expectSound() {
    await tab.settled();
    expect(await faultsInBothLooks(tab.page)).toEqual([]);
    expect(tab.problems.splice(0)).toEqual([]);
  }

  beforeAll(async () => {
    const inventory = () => server.get('/inventory', { headers });
    awx = await startAwx({ inventory, decide: (name) => (name === 'web01' ? 'failed' : 'ok') });
    awx.addTemplate('Base');
    const runner = { url: awx.url, 'token-file': 'awx.token', 'job-template': 'Base', poll: '50ms' };
    const settings = {
      sources: [{ name: 'lab', type: 'local', path: 'lab' }],
      auth: { tokens },
      automations: [{ name: 'base', hosts: { environment: 'prod' }, awx: runner }],
    };
    const files = { 'kabang.yaml': JSON.stringify(settings), 'awx.token': awx.access.token };
    folder = tempFolder({ ...files, 'lab/web.tfstate': stateText(OLD) });
    [server, browser] = await Promise.all([
      startKabang(['serve', '--config', join(folder, 'kabang.yaml')]),
      startBrowser(),
    ]);
    tab = await signIn('admin');
  });

  test('the page follows a run and its output, as text, and then the counts, with no reload', async () => {
    await tab.visit('/automations');
    await expect.poll(tab.text).toMatch(/environment=prod.*1\s+assumed.*No run is recorded/s);
    awx.faults.hold = true;
    await apply(2, [...OLD, ...NEW]);
    await expect.poll(tab.text).toMatch(/1\s+running\s+2\s+due.*Run 1\s+running\s+card01/s);
    const { job } = await server.until(() => awx.launches[0]);
    awx.jobs.get(job)!.events.push({ event: 'verbose', stdout: MARKUP, event_data: {} });
    await expect.poll(() => tab.page.getByLabel('Output of run 1').textContent()).toContain(MARKUP);
    whileRunning = new Date().toISOString();
    await expectSound();

    awx.faults.hold = false;
    await expect.poll(tab.text).toMatch(/1\s+failed.*0\s+running\s+1\s+due\s+1\s+assumed\s+1\s+configured/s);
    await post('/api/automations/base/pause');
    await expect.poll(tab.text).toMatch(/Paused since .*the token admin.*kabang run base --resume/s);
  });

  test("a count opens its hosts, and a host says why it failed and leads to the run's output", async () => {
    await click('1 failed');
    await expect.poll(tab.text).toMatch(/web01\s+failed.*No package matching nginx.*\b1 host\b/s);
    await expectSound();
    await click('web01');
    await expect
      .poll(tab.text)
      .toMatch(
        /Declared\s+active.*Configured\s+base failed.*Up\s+not known.*Last change.*was added.*kabang run base --host web01/s,
      );
    await expect.poll(history).toEqual([expect.stringContaining('base failed'), expect.stringContaining('host added')]);
    await expectSound();
    await click('Run 2');
    await expect.poll(tab.text).toMatch(/Open in AWX.*it is new.*failed: \[web01\]/s);
    await expectSound();
    await click('Hosts');
    const statuses = () => tab.page.locator('[data-title=Automations]').allInnerTexts();
    await expect.poll(statuses).toEqual(['base configured', 'base assumed', 'base failed', 'base due']);
    await click('web02');
    await expect
      .poll(tab.text)
      .toMatch(/Nothing may run on it, because its machine is in maintenance.*Waiting: the automation is paused/s);
  });

  test("the past shows a run as it stood then, and none of today's statuses", async () => {
    await tab.visit(`/host?name=card01&at=${whileRunning}`);
    await expect.poll(history).toEqual([expect.stringContaining('base running'), expect.stringContaining('added')]);
    expect(await tab.text()).toContain('Past statuses are not kept');
    expect(await tab.text()).not.toContain('configured');
    await click('Hosts');
    await expect.poll(tab.text).toContain('web01');
    expect(await tab.text()).not.toContain('Automations');
    await click('Automations');
    await expect.poll(tab.text).toContain('This page shows the present');
  });

  test('a confined token sees its own hosts and runs, and no output', async () => {
    const own = await signIn('cards-team');
    const tour = {
      '/automations': /Paused since [^:]*:\d\d:\d\d UTC\..*0\s+failed.*1\s+configured.*Run 1/s,
      '/automation?id=base': /card01\s+configured.*\b1 host\b/s,
      '/run?id=1': /card01.*Output needs a token/s,
    };
    for (const [path, says] of Object.entries(tour)) {
      await own.open(path);
      await expect.poll(own.text).toMatch(says);
      expect(await own.text()).not.toMatch(/web0|old01|Run 2|RECAP|AWX/);
    }
    expect(own.problems).toEqual([]);
  });
});
