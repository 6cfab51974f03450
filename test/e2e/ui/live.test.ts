// One tab stays open while a fleet starts, changes, goes stale and loses its server.
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { faultsOf, openTab, startBrowser } from '../../support/browser.js';
import { tempFolder, writeFiles } from '../../support/files.js';
import { startKabang } from '../../support/kabang.js';
import { describeWith } from '../../support/programs.js';
import { PLAN } from '../../support/showcase.js';
import { application, host, stateText } from '../../support/states.js';

const MARKUP = '<img src=x onerror=alert(1)><b id=injected>bold</b>';

describeWith(['chromium'], 'an open tab', () => {
  const folder = join(tempFolder(), 'lab');
  let server: Awaited<ReturnType<typeof startKabang>>;
  let tab: Awaited<ReturnType<typeof openTab>>;

  const link = (name: string) => tab.page.getByRole('link', { name, exact: true }).first();
  const sidebar = () => tab.page.getByRole('banner').innerText();

  function apply(serial: number, hosts: number) {
    const labels = JSON.parse(`{"__proto__": "x", "a=b": "${MARKUP}"}`);
    const declared = Array.from({ length: hosts }, (_, at) => host(`web${at + 101}`, { ip: `127.0.9.${at + 1}` }));
    const state = stateText([application({ description: MARKUP, labels }), ...declared], { serial });
    writeFiles(folder, { 'web #1?.tfstate': state });
  }

  beforeAll(async () => {
    const config = tempFolder({
      'k.yaml': JSON.stringify({ sources: [{ name: 'lab', type: 'local', path: folder }] }),
    });
    const args = ['serve', '--config', join(config, 'k.yaml'), '--interval', '500ms'];
    const [started, browser] = await Promise.all([startKabang(args, { ready: false }), startBrowser()]);
    server = started;
    tab = await openTab(browser, server.url);
    await tab.visit('/hosts');
  });

  test('a fleet that cannot be read is not shown as an empty one', async () => {
    await expect.poll(tab.text).toMatch(/Not ready.*The source lab has not been read yet.*never read/s);
    expect(await faultsOf(tab.page)).toEqual([]);
  });

  test('an empty fleet shows how to declare a host', async () => {
    mkdirSync(folder);
    await expect.poll(tab.text).toContain('resource "kabang-resource_host"');
    expect(await tab.text()).toContain(folder);
    expect(await faultsOf(tab.page)).toEqual([]);
  });

  test('a state that cannot be read is not "nothing declared"', async () => {
    writeFiles(folder, { 'new.tfstate': '{"version": 4, "resources": [' });
    await expect.poll(tab.text).toContain('No host can be shown');
  });

  test('while the inventory is refused, no page says that hosts are in it, or that every state was read', async () => {
    writeFiles(folder, { '.new.tfstate.lock.info': '{}', 'new.tfstate': stateText([], { lineage: 'new' }) });
    apply(1, 1);
    await link('Overview').click();
    await expect.poll(tab.text).toMatch(/Hosts\s+1\s+the inventory is refused.*No findings in what has been read/s);
    await link('Connect').click();
    await link('Ansible and AWX').click();
    await expect.poll(tab.text).toContain('None: the fleet is incomplete');
    rmSync(join(folder, '.new.tfstate.lock.info'));
    await expect.poll(tab.text).toContain('web101');
    await link('Hosts').click();
    await expect.poll(tab.text).toMatch(/Each machine once.*web101/s);
    await tab.settled();
  });

  test('hosts appear without a reload, a page at a time, and only the list is fetched again', async () => {
    tab.requests.length = 0;
    apply(2, 60);
    await expect.poll(tab.text).toContain('1–50 of 60 hosts');
    expect(tab.requests.filter((path) => !/^\/api\/(?:ui\/pulse\?since=|hosts\?limit=50)/.test(path))).toEqual([]);
    await link('Next page').click();
    await expect.poll(tab.text).toMatch(/web160.*51–60 of 60 hosts/s);
  });

  test('markup in a state stays text, and an odd label is a filter like any other', async () => {
    await tab.page.getByRole('button', { name: 'More' }).click();
    await tab.page.getByRole('button', { name: 'Label' }).click();
    await tab.page.getByLabel(MARKUP).click();
    await expect.poll(() => new URL(tab.page.url()).searchParams.get('labels.a=b')).toBe(MARKUP);
    await expect.poll(tab.text).toContain('1–50 of 60 hosts');
    await tab.page.keyboard.press('Escape');
    await link('shop/web/api').click();
    await expect.poll(tab.text).toContain('__proto__=x');
    expect(await tab.page.locator('.page-lead').innerText()).toBe(MARKUP);
    await link('kabang-resource_application.api').click();
    await expect.poll(tab.text).toContain(`"${MARKUP}"`);
    expect(await tab.page.locator('#injected, main img').count()).toBe(0);
  });

  test('a lock comes and goes', async () => {
    writeFiles(folder, { '.web #1?.tfstate.lock.info': JSON.stringify({ Who: MARKUP }) });
    await expect.poll(tab.text).toContain(`Locked. Held by ${MARKUP}.`);
    rmSync(join(folder, '.web #1?.tfstate.lock.info'));
    await expect.poll(tab.text).not.toContain('Locked.');
  });

  test('only a web address in a plan is a link', async () => {
    const urls = ['javascript:alert(1)', 'data:text/html,x', '//ci.example.com/1', 'https://ci.example.com/2'];
    for (const url of urls) {
      const body = JSON.stringify({ ...PLAN, ci_url: url, source: MARKUP });
      await server.get('/api/plans?return=id', {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body,
      });
    }
    await link('Plans').click();
    await expect.poll(tab.text).toContain('javascript:alert(1)');
    expect(await tab.page.locator('td a:not([href^="/plan?"])').allInnerTexts()).toEqual(['https://ci.example.com/2']);
    expect(await tab.page.locator('#injected').count()).toBe(0);
  });

  test('a hidden tab drops its poll, and catches up when it is shown', async () => {
    const setHidden = (hidden: boolean) =>
      tab.page.evaluate(`Object.defineProperty(document, 'hidden', { value: ${hidden}, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'))`);
    await link('Hosts').click();
    await expect.poll(tab.text).toContain('60 hosts');
    await tab.settled();
    await setHidden(true);
    tab.requests.length = 0;
    apply(3, 61);
    await expect.poll(async () => (await server.get('/api/hosts')).total).toBe(61);
    expect(tab.requests.filter((path) => path.includes('pulse'))).toEqual([]);
    await setHidden(false);
    await expect.poll(tab.text).toContain('61 hosts');
  });

  test('it says so while a source cannot be read', async () => {
    renameSync(folder, `${folder}-away`);
    await expect.poll(tab.text).toMatch(/This may be out of date\..*lab.*61 hosts/s);
    expect(await sidebar()).toContain('Stale');
    await link('web101').click();
    await expect.poll(tab.text).toMatch(/Declared\s+active\s+As last read: a source cannot be read/);
    renameSync(`${folder}-away`, folder);
    await expect.poll(sidebar).toContain('Live');
    expect(tab.problems).toEqual([]);
  });

  test('it says so while a state is listed but cannot be read', async () => {
    await link('Overview').click();
    writeFiles(folder, { 'web #1?.tfstate': '{"version": 4, "resources": [' });
    await expect
      .poll(tab.text)
      .toMatch(/web #1\?\.tfstate cannot be read, so what was last read is shown.*1 state cannot be read\s+listed/s);
    expect(await sidebar()).toContain('Stale');
    apply(3, 61);
    await expect.poll(sidebar).toContain('Live');
    await link('Hosts').click();
  });

  test("a proxy's 403 and a frozen server are told, and the page outlasts both", async () => {
    const askAgain = () => tab.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    await expect.poll(tab.text).toContain('61 hosts');
    await tab.page.clock.install();
    await tab.page.route('**/pulse*', (route) => route.fulfill({ status: 403, body: 'Forbidden' }));
    await askAgain();
    await expect.poll(tab.text).toMatch(/refuses this browser.*61 hosts/s);
    await tab.page.unrouteAll();
    await tab.page.clock.fastForward(3000);
    await expect.poll(sidebar).toContain('Live');

    process.kill(server.child.pid!, 'SIGSTOP');
    try {
      await askAgain();
      await tab.page.clock.fastForward(15_000);
      await expect.poll(sidebar).toContain('Offline');
    } finally {
      process.kill(server.child.pid!, 'SIGCONT');
    }
    await expect.poll(sidebar).toContain('Live');
  });

  test('it says so while the server is gone, keeps what it had, and recovers', async () => {
    await tab.page.context().setOffline(true);
    apply(4, 62);
    await expect.poll(tab.text).toMatch(/The server does not answer\..*61 hosts/s);
    expect(await faultsOf(tab.page)).toEqual([]);
    await tab.page.context().setOffline(false);
    await expect.poll(tab.text).toContain('62 hosts');
    expect(await sidebar()).toContain('Live');
    await server.stop();
    await expect.poll(sidebar).toContain('Offline');
  });
});
