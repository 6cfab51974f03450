// Every page in Chromium, against a server that has tokens and a path prefix.
import type { Browser } from 'playwright-core';
import { beforeAll, describe, expect, test } from 'vitest';
import { scrapeJob } from '../../../web/ui/pages/connect/snippets.js';
import { PAGE_PATHS } from '../../../core/model/pages.js';
import { faultsInBothLooks, faultsOf, openTab, startBrowser } from '../../support/browser.js';
import { describeWith } from '../../support/programs.js';
import { LEDGER_STATE, PAGES, startShowcase } from '../../support/showcase.js';

const tokenOf = (name: string) => `${name}-0123456789abcdef`;
const tokens = [
  { name: 'admin', scopes: ['read', 'plans', 'sync'] },
  { name: 'cards-team', scopes: ['discovery'], only: { project: ['cards'] } },
  { name: 'pipeline', scopes: ['plans'] },
].map((token) => ({ ...token, token: tokenOf(token.name) }));

describeWith(['chromium'], 'the pages', () => {
  let server: Awaited<ReturnType<typeof startShowcase>>;
  let browser: Browser;
  let tab: Awaited<ReturnType<typeof openTab>>;

  /** As a person does, by answering the browser's prompt. */
  const signIn = (name: string) =>
    openTab(browser, server.url, { httpCredentials: { username: 'anyone', password: tokenOf(name) } });
  const address = () => tab.page.url().slice(server.url.length);
  const link = (name: string) => tab.page.getByRole('link', { name, exact: true }).first();
  const firstCells = () => tab.page.locator('td:first-child').allInnerTexts();

  beforeAll(async () => {
    const auth = { tokens, 'logout-url': '/oauth2/sign_out' };
    [server, browser] = await Promise.all([startShowcase({ prefix: '/tools/kabang', auth }), startBrowser()]);
    tab = await signIn('admin');
  });

  test('the list below has every page but those of automations.test.ts', () => {
    expect(server.url).toMatch(/\/tools\/kabang$/);
    const listed = Object.values(PAGES).map(([path]) => path.split('?')[0]);
    expect(new Set([...listed, '/automation', '/run'])).toEqual(new Set(PAGE_PATHS));
  });

  test.each(Object.entries(PAGES))(
    '%s: opens from its address, sound in light and dark',
    async (_name, [path, says]) => {
      await tab.open(path);
      await expect.poll(tab.text).toContain(says);
      await tab.settled();
      expect(await faultsInBothLooks(tab.page)).toEqual([]);
      const cutTables = `[...document.querySelectorAll('.table-frame')].filter((each) => each.scrollWidth > each.clientWidth).length`;
      expect(await tab.page.evaluate(cutTables)).toBe(0);
      expect(await tab.page.content()).not.toContain('correct-horse');
      expect(tab.problems.splice(0)).toEqual([]);
    },
  );

  describe('in use', () => {
    test('the charts are drawn, and lead to a search and from there to the resource', async () => {
      await tab.open('/');
      const painted = `[...document.querySelectorAll('canvas')].map((canvas) =>
        canvas.getContext('2d').getImageData(0, 0, 104, 104).data.some(Boolean))`;
      await expect.poll(() => tab.page.evaluate(painted)).toEqual([true, true, true]);
      await link('aws_db_instance 1').click();
      await link('module.database.aws_db_instance.main').click();
      await expect.poll(tab.text).toMatch(/One resource.*engine_version\s+"16\.4"/s);
      await link('Overview').click();
      await link('locked 1').click();
      await expect.poll(firstCells).toEqual(['payments/fraud.tfstate']);
    });

    test('a search and a filter go into the address, which restores them', async () => {
      await tab.open('/hosts');
      await tab.page.getByRole('searchbox').fill('127.0.4.');
      await expect.poll(address).toBe('/hosts?q=127.0.4.');
      await tab.page.getByRole('button', { name: 'Zone' }).press('Enter');
      await tab.page.getByLabel('busan').press('Space');
      await expect.poll(firstCells).toEqual(['ledger-02', 'ledger-04', 'ledger-06']);
      expect(await faultsOf(tab.page)).toEqual([]);
      await tab.page.goBack();
      await expect.poll(firstCells).toHaveLength(7);
      await tab.visit('/hosts?q=127.0.4.&zone=busan');
      expect(await firstCells()).toHaveLength(3);
      expect(await tab.page.getByRole('searchbox').inputValue()).toBe('127.0.4.');
    });

    test('/ finds a host, an application or a state by keyboard alone', async () => {
      await tab.open('/findings');
      await tab.page.keyboard.press('/');
      await tab.page.getByRole('combobox').fill('fraud');
      await expect.poll(() => tab.page.getByRole('option').count()).toBe(5);
      expect(await faultsOf(tab.page)).toEqual([]);
      for (const key of ['ArrowUp', 'ArrowDown']) await tab.page.keyboard.press(key);
      await tab.page.keyboard.press('Enter');
      await expect.poll(address).toBe('/state?id=payments/fraud.tfstate');
      await expect.poll(() => tab.page.title()).toBe('fraud.tfstate · Kabang');
    });

    test('any two versions are compared from the timeline, either way round', async () => {
      await tab.open(`/state?id=${LEDGER_STATE}&tab=timeline`);
      const entry = (name: string) => tab.page.getByRole('listitem').filter({ hasText: name });
      await entry('serial 1').getByText('Compare from here').click();
      await entry('serial 4').getByText('Compare to here').click();
      await expect.poll(tab.text).toContain('+8 added');
      await link('Swap').click();
      await expect.poll(tab.text).toContain('−8 removed');
    });

    test('attribute search takes text as text, and pages on the server', async () => {
      await tab.open('/search?key=private_ip');
      expect(await tab.text()).toContain('8 attributes');
      await tab.open('/search?key=private%25');
      expect(await tab.text()).toContain('No attribute matches');
      await tab.open('/search?key=private_ip&history=true');
      await link('Next page').click();
      await expect.poll(tab.text).toContain('21–22 of 22 attributes');
    });

    test('Connect copies the job for what is chosen', async () => {
      await tab.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
      await tab.open('/connect?application=fraud-scoring');
      await link('By IP address').click();
      await expect.poll(firstCells).toEqual(['127.0.5.11:9102']);
      await tab.page.getByRole('button', { name: 'Copy' }).click();
      const filters = { application: ['fraud-scoring'] };
      const job = scrapeJob({ server: server.url, needsToken: true, view: 'endpoints', address: 'ip', filters });
      await expect.poll(() => tab.page.evaluate('navigator.clipboard.readText()')).toBe(job);
      expect(await link('Sign out').getAttribute('href')).toBe('/oauth2/sign_out');
      expect(tab.problems.splice(0)).toEqual([]);
    });

    test('what does not exist says so', async () => {
      await tab.open('/host?name=ledger-1');
      await expect.poll(tab.text).toMatch(/No such host.*Near names/s);
      await link('ledger-01').click();
      await expect
        .poll(tab.text)
        .toMatch(/Declared\s+active.*No automation is set up.*prometheus:.*heap_mb\s+8192\s+application/s);
      await link('payments').click();
      await expect.poll(firstCells).toContain('ledger-07');
      for (const path of ['/no/such/page', '/host']) {
        await tab.visit(path);
        expect(await tab.text()).toContain('No page has this address');
      }
    });
  });

  test.each([
    '/api/ui/summary?',
    '/api/ui/values?field=project&',
    '/api/ui/application?id=cards/ledger/ledger&',
    '/api/findings?severity=error&limit=5&',
  ])('%s gives a confined token the same part of the past as of the present', async (path) => {
    const ask = (query = '') =>
      server.get(path + query, { headers: { authorization: `Bearer ${tokenOf('cards-team')}` } });
    expect(await ask(`at=${new Date().toISOString()}`)).toEqual(await ask());
  });

  test('a confined token gets the pages of its own part, and no error', async () => {
    const team = await signIn('cards-team');
    for (const path of [
      '/',
      '/applications',
      PAGES.crowded![0],
      '/hosts',
      '/host?name=card-02',
      '/findings',
      '/activity',
      '/connect',
    ]) {
      await team.open(path);
      expect(await team.page.content(), path).not.toMatch(/openbanking|href="[^"]*\/(?:states?|search|plans?)\b/);
    }
    expect(await team.text()).toContain('ledger-01:9090');
    await team.page.keyboard.press('/');
    await team.page.getByRole('combobox').fill('fraud');
    await expect.poll(() => team.page.getByRole('option').count()).toBe(4);
    await team.open('/states');
    expect(await team.text()).toContain('This token cannot read states');
    expect(team.problems).toEqual([]);
  });

  test.each([
    ['unknown', 'This server needs a token'],
    ['pipeline', 'This needs the scope "discovery"'],
  ])('the token %s is told why it sees nothing', async (name, says) => {
    const stranger = await signIn(name);
    await stranger.page.goto(`${server.url}/hosts`);
    await expect.poll(stranger.text).toContain(says);
    expect(await faultsOf(stranger.page)).toEqual([]);
  });
});
