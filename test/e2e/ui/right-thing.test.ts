// A link, a search or a count leads to what it names, in a fleet full of look-alikes.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { faultsOf, openTab, PHONE, startBrowser } from '../../support/browser.js';
import { tempFolder } from '../../support/files.js';
import { startKabang } from '../../support/kabang.js';
import { describeWith } from '../../support/programs.js';
import { application, host, stateText } from '../../support/states.js';

const [prod, dev] = [{ environment: 'prod' }, { environment: 'dev' }];
const worker = { ...prod, application: 'worker' };
const bulk = { ...prod, project: 'bulk', service: 'a-service-with-a-long-name', application: 'reconciliation-batch' };
const count = <Item>(length: number, make: (at: number) => Item) => Array.from({ length }, (_, at) => make(at));

const STATES = {
  'states/dev.tfstate': stateText(
    [application({ ...dev, description: 'A sandbox' }), host('web01', { ...dev, ip: '10.9.0.1' })],
    { lineage: 'dev' },
  ),
  'states/prod.tfstate': stateText([
    application({ ...prod, description: 'The real one' }),
    application({ project: 'loans', environment: 'qa' }, { name: 'unused' }),
    host('web01', { ...prod, ip: '10.1.0.1' }),
    ...count(6, (at) => host(`analytics${at}-db1`, { ...prod, ip: `10.7.0.11${at}` })),
    host('db1', { ...prod, ip: '10.7.0.11' }),
    application({ ...worker, metrics: { queue: 9090, own: 9500 } }),
    host('db1', { ...worker, ip: '10.7.0.11' }, { name: 'worker' }),
    host('refused', { ...prod, ip: '10.7.0.1', service: '' }),
    { type: 'aws_instance', name: 'stray', attributes: { id: 'i-0f9e8d7c6b5a', private_ip: '10.1.0.10' } },
  ]),
  'states/bulk.tfstate': stateText([application(bulk), ...count(35, (at) => host(`bulk${at + 10}`, bulk))], {
    lineage: 'bulk',
  }),
};

const tokens = [
  { name: 'admin', scopes: ['read'] },
  { name: 'team', scopes: ['discovery'], only: { project: ['shop'], environment: ['prod'] } },
  { name: 'newcomer', scopes: ['discovery'], only: { project: ['loans'], environment: ['qa'] } },
].map((token) => ({ ...token, token: `${token.name}-0123456789abcdef` }));

describeWith(['chromium'], 'among look-alikes', () => {
  let server: Awaited<ReturnType<typeof startKabang>>;
  let signIn: (name: string) => ReturnType<typeof openTab>;
  let tab: Awaited<ReturnType<typeof openTab>>;
  const link = (name: string | RegExp) => tab.page.getByRole('link', { name, exact: true }).first();
  const address = () => tab.page.url().slice(server.url.length);
  const rows = () => tab.page.locator('tbody tr:has(td)').allInnerTexts();

  beforeAll(async () => {
    const config = JSON.stringify({ sources: [{ name: 'lab', type: 'local', path: 'states' }], auth: { tokens } });
    const folder = tempFolder({ ...STATES, 'kabang.yaml': config });
    const [started, browser] = await Promise.all([
      startKabang(['serve', '--config', join(folder, 'kabang.yaml')]),
      startBrowser(),
    ]);
    server = started;
    signIn = (name) =>
      openTab(browser, server.url, { httpCredentials: { username: name, password: `${name}-0123456789abcdef` } });
    tab = await signIn('admin');
    await tab.visit('/');
  });

  describe('the jump box', () => {
    async function type(text: string) {
      await tab.page.keyboard.press('/');
      await tab.page.getByRole('combobox').fill(text);
    }

    test.each([
      ['10.7.0.11', '/host?name=db1', /10\.7\.0\.11 · prod/],
      ['DB1', '/host?name=db1', /10\.7\.0\.11 · prod/],
      ['db1:9100', '/host?name=db1', /10\.7\.0\.11 · prod/],
      ['10.7.0.1', '/host?name=10.7.0.1', /kabang-resource_host\.refused .* is invalid/s],
      ['10.1.0.10:9100', '/host?name=10.1.0.10', /aws_instance\.stray .* no host declares/s],
    ])('%s and Enter opens %s', async (text, path, says) => {
      await tab.open('/automations');
      await type(text);
      await tab.page.keyboard.press('Enter');
      await expect.poll(address).toBe(path);
      await expect.poll(tab.text).toMatch(says);
    });

    test('a cut list says so, and the whole list has the same order', async () => {
      await type('db1');
      await tab.page.getByRole('option', { name: '2 more hosts' }).click();
      await expect.poll(address).toBe('/hosts?q=db1');
      await expect
        .poll(async () => (await rows()).map((row) => row.split(/\s/)[0]))
        .toEqual(['db1', ...count(6, (at) => `analytics${at}-db1`)]);
    });
  });

  describe('one name in two environments', () => {
    test('has each address beside its environment, and each link opens its own, with its own target', async () => {
      await tab.open('/hosts?q=web01');
      await expect.poll(rows).toEqual([expect.stringMatching(/10\.9\.0\.1 dev\s+10\.1\.0\.1 prod/)]);
      await link('shop/web/api prod').click();
      await expect.poll(tab.text).toMatch(/application\.api in lab\/prod\.tfstate.*8 hosts/s);
      expect(await tab.page.getByLabel('Prometheus jobs').innerText()).toMatch(/^app\s+8$/);
      await link(/^dev/).click();
      await expect.poll(() => tab.page.getByLabel('Prometheus jobs').innerText()).toMatch(/^app\s+1$/);
    });

    test('has a finding that says what the inventories really hold', async () => {
      expect(await tab.text()).toMatch(
        /inventory that has them all it is disabled.*address=ip.*each environment works/s,
      );
      const headers = { authorization: `Bearer ${tokens[0]!.token}` };
      const web01 = async (query: string) => (await server.get(`/inventory${query}`, { headers }))._meta.hostvars.web01;
      expect(await web01('')).toMatchObject({ kabang_enabled: false });
      expect(await web01('?environment=prod')).toMatchObject({ kabang_enabled: true, ansible_host: '10.1.0.1' });
    });
  });

  describe('an application', () => {
    test("is not listed under one environment's description", async () => {
      await tab.open('/applications?q=shop/web/api');
      expect(await rows()).toEqual([expect.stringMatching(/^api\s+dev/)]);
    });

    test.each([
      ['environment=prod&state=lab/old.tfstate&address=x', /not what the link names.* in lab\/prod\.tfstate\./s],
      ['state=lab/old.tfstate&address=x', /Choose a declaration\. .*lab\/old\.tfstate/],
      ['environment=qa', /Choose a declaration\. It is not declared for environment "qa"/],
      ['host=web01', /Choose a declaration\. .*joins several/],
    ])('is not guessed from the link %s', async (query, says) => {
      await tab.open(`/application?id=shop/web/api&${query}`);
      await expect.poll(tab.text).toMatch(says);
      expect(await tab.text()).not.toContain('lab/dev.tfstate\ndeclares');
    });

    test("that lost a port does not show the winner's target as its own", async () => {
      await tab.open('/application?id=shop/web/worker');
      await expect
        .poll(rows)
        .toEqual([expect.stringMatching(/db1:9500\s+not scraped db1:9090 goes to shop\/web\/api in prod/)]);
      expect(await tab.page.getByLabel('Prometheus jobs').innerText()).toMatch(/^own\s+1$/);
    });

    test('says how many findings it has, and its diagram cuts off no word at 1280 px', async () => {
      await tab.open(`/application?id=bulk/${bulk.service}/${bulk.application}`);
      await expect.poll(tab.text).toContain('the first 5 of 35');
      await tab.page.getByRole('button', { name: 'Show more' }).click();
      await expect.poll(() => tab.page.locator('.findings > li').count()).toBe(35);
      const cut = `[...document.querySelectorAll('.path *')].filter((each) => each.scrollWidth > each.clientWidth + 1).length`;
      expect(await tab.page.evaluate(cut)).toBe(0);
    });
  });

  describe('counts', () => {
    test.each([
      ['Applications 4', '4 applications'],
      ['Hosts 43', '43 hosts'],
      ['Targets 45', '1–20 of 45 targets'],
    ])('the tile %s opens a list of as many', async (tile, says) => {
      await tab.open('/');
      await link(new RegExp(`^${tile} `)).click();
      await expect.poll(() => tab.page.locator('.pager').innerText()).toBe(says);
    });

    test('Connect goes on to the last target', async () => {
      await link('Next page').click();
      await expect.poll(tab.text).toContain('21–40');
      await link('Next page').click();
      await expect.poll(rows).toHaveLength(5);
    });

    test('the tabs of findings count what they would open', async () => {
      await tab.open('/findings?code=host-conflict');
      await expect
        .poll(() => tab.page.getByLabel('Severity').innerText())
        .toMatch(/^All\s+2\s+Errors\s+2\s+Warnings\s+0$/);
    });
  });

  describe('an address', () => {
    test.each([
      '/hosts',
      '/applications',
      '/findings',
      '/activity',
      '/connect',
      '/states',
      '/search',
      '/plans',
      '/runs',
    ])('%s lists nothing under a filter that it does not know', async (path) => {
      await tab.open(`${path}?env=dev`);
      await expect.poll(tab.text).toContain('This page has no filter “env”');
    });

    test('with a short name of a filter is one click from the right one', async () => {
      await tab.open('/hosts?env=dev');
      expect(await faultsOf(tab.page)).toEqual([]);
      await link('Use environment').click();
      await expect.poll(rows).toHaveLength(1);
    });

    test.each([
      '/hosts?',
      '/applications?',
      '/application?id=shop/web/api&',
      '/findings?',
      '/connect?',
      '/connect?to=ansible&',
      '/states?',
      '/state?id=lab/dev.tfstate&',
      '/state?id=lab/dev.tfstate&tab=timeline&',
      '/search?key=ip&',
    ])('%spage=999 leads back to the last page', async (path) => {
      await tab.open(`${path}page=999`);
      await link('Go to the last page').click();
      await expect.poll(() => tab.page.locator('.pager').count()).toBe(1);
    });

    test('that Back returns to is scrolled as it was', async () => {
      await tab.open('/hosts');
      await link('web01').click();
      await expect.poll(tab.text).toContain('10.9.0.1 · dev');
      await tab.page.goBack();
      await expect.poll(() => tab.page.evaluate('scrollY')).toBeGreaterThan(800);
    });
  });

  describe('Connect', () => {
    test('offers no job with a port that the server refuses', async () => {
      await tab.open('/connect?view=hosts&port=91OO');
      await expect.poll(tab.text).toContain('The server would refuse this. port must be a whole number');
      expect(await tab.page.getByRole('button', { name: 'Copy' }).count()).toBe(0);
    });

    test('gives a confined token snippets that yield the same under any other', async () => {
      tab = await signIn('team');
      await tab.visit('/connect?view=hosts');
      const [job] = parse(await tab.page.locator('pre').innerText()).scrape_configs;
      const groups = await server.get(job.http_sd_configs[0].url.slice(server.url.length), {
        headers: { authorization: `Bearer ${tokens[0]!.token}` },
      });
      expect([groups.flatMap(({ targets }: any) => targets).length, (await rows()).length]).toEqual([8, 8]);
      await link('Ansible and AWX').click();
      await expect
        .poll(tab.text)
        .toMatch(/project: \["shop"\]\s+environment: \["prod"\].*TERRABOARD_TOKEN=.*--playbook-dir/s);
      await tab.open('/connect?project=bulk');
      await expect.poll(tab.text).toContain('This token cannot see that part');
    });
  });

  test('a confined team with no host is told to declare one that it will see, under a header of two rows', async () => {
    tab = await signIn('newcomer');
    await tab.page.setViewportSize(PHONE);
    await tab.visit('/hosts');
    await expect
      .poll(tab.text)
      .toMatch(
        /1 application, but no host, is declared in project loans, environment qa.*"loans".*environment = "qa"/s,
      );
    expect((await tab.page.getByRole('banner').boundingBox())!.height).toBeLessThan(110);
  });
});
