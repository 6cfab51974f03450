// Activity, histories and "as of" in Chromium.
import { beforeAll, expect, test } from 'vitest';
import { faultsOf, LAPTOP, openTab, PHONE, startBrowser } from '../../support/browser.js';
import { startIncident, WHO } from '../../support/incident.js';
import { describeWith } from '../../support/programs.js';
import { application, host } from '../../support/states.js';

describeWith(['chromium'], 'the past in the pages', () => {
  let server: Awaited<ReturnType<typeof startIncident>>;
  let tab: Awaited<ReturnType<typeof openTab>>;
  const link = (name: string) => tab.page.getByRole('link', { name, exact: true }).first();
  const names = () => tab.page.locator('td:first-child a').allInnerTexts();
  const bar = () => tab.page.locator('.as-of-bar').allInnerTexts();

  beforeAll(async () => {
    const [started, browser] = await Promise.all([startIncident(), startBrowser()]);
    server = started;
    tab = await openTab(browser, server.url, { timezoneId: 'Asia/Seoul' });
  });

  test("a host's page leads with what changed last", async () => {
    await tab.open('/host?name=web01');
    expect(await tab.page.locator('.answers').innerText()).toContain(`ip 10.0.0.1 → 10.0.0.9, by ${WHO}`);
  });

  test('a host that went keeps its history, which leads to how it was', async () => {
    await tab.open('/host?name=web02');
    await expect.poll(tab.text).toMatch(new RegExp(`No such host.*host removed.*serial 3\\s+${WHO}`, 's'));
    await link('Before').click();
    await expect.poll(tab.text).toMatch(/As of .*10\.0\.0\.2.*No change is recorded/s);
    tab.problems.splice(0);
  });

  test('a typed time goes into the address, and one that the journal lacks is refused in place', async () => {
    await tab.open('/hosts');
    await tab.page.getByRole('button', { name: 'As of now' }).click();
    const box = tab.page.getByLabel('Show the fleet as of');
    await box.fill('2d');
    await box.press('Enter');
    await expect.poll(() => tab.page.getByRole('alert').innerText()).toContain('before the journal');
    expect(await faultsOf(tab.page)).toEqual([]);
    await box.fill(server.before.replace('T', ' ').replace('Z', ''));
    await box.press('Enter');
    await expect.poll(names).toEqual(['db01', 'orphan', 'web01', 'web02']);
    expect(tab.page.url()).toBe(`${server.url}/hosts?at=${server.before}`);
    await link('Back to now').click();
    await expect.poll(names).toEqual(['db01', 'web01']);
    expect(await bar()).toEqual([]);
    tab.problems.splice(0);
  });

  test('while a time is set, a page asks only about that time, or says that it shows the present', async () => {
    await tab.visit(`/hosts?at=${server.before}`);
    tab.requests.splice(0);
    await tab.page.getByRole('button', { name: 'Zone' }).click();
    await tab.page.getByLabel('old-zone').press('Escape');
    await tab.page.keyboard.press('/');
    await tab.page.getByRole('combobox').fill('web02');
    await tab.page.getByRole('option').click();
    const tour = {
      'shop/web/api': /10\.0\.0\.1.*web02.*No change is recorded/s,
      Applications: /prod\s+2 hosts/,
      Activity: /No change is recorded/,
      Findings: /Errors\s*[1-9].*application-missing/s,
      Overview: /Hosts\s+4.*application-missing/s,
    };
    for (const [name, says] of Object.entries(tour)) {
      await link(name).click();
      await expect.poll(tab.text).toMatch(says);
      await tab.settled();
      expect(await bar()).toEqual([expect.stringContaining('As of')]);
    }
    const asked = tab.requests.filter((path) => /^\/api\/(?!ui\/pulse)/.test(path)).map(decodeURIComponent);
    expect(asked.length).toBeGreaterThan(8);
    expect(asked.filter((path) => !path.includes(server.before))).toEqual([]);
    await tab.page.setViewportSize(PHONE);
    await tab.page.emulateMedia({ colorScheme: 'dark' });
    expect(await faultsOf(tab.page)).toEqual([]);
    await tab.page.setViewportSize(LAPTOP);

    for (const name of ['Connect', 'States']) {
      await link(name).click();
      await expect.poll(bar).toEqual([expect.stringContaining('This page shows the present')]);
    }
    expect(tab.problems.splice(0)).toEqual([]);
  });

  test('Activity follows the fleet, goes back a page at a time, and finds an old address', async () => {
    await tab.open('/activity');
    // While it was held, orphan lost the address that web02 has too.
    const earlier = ['web02', 'orphan', 'web01', 'orphan'];
    expect(await names()).toEqual(earlier);
    const many = Array.from({ length: 50 }, (_, at) => host(`new${at}`, { ip: `10.0.1.${at}`, environment: 'prod' }));
    await server.apply(4, [
      application({ environment: 'prod' }),
      host('web01', { ip: '10.0.0.9', environment: 'prod' }),
      ...many,
    ]);
    await link('Older').click();
    await expect.poll(names).toEqual(earlier);
    await tab.page.getByRole('searchbox').fill('10.0.0.1');
    await expect.poll(names).toEqual(['web01']);
    expect(tab.page.url()).toBe(`${server.url}/activity?host=10.0.0.1`);
  });

  test('the jump box opens a host that went, and not another whose name holds its own', async () => {
    await server.apply(5, [application({ environment: 'prod' }), host('web02-new', { environment: 'prod' })]);
    await tab.open('/automations');
    await tab.page.keyboard.press('/');
    await tab.page.getByRole('combobox').fill('web02');
    await expect
      .poll(() => tab.page.getByRole('option').allInnerTexts())
      .toEqual([expect.stringMatching(/^web02\s+a host that was removed/), expect.stringContaining('web02-new')]);
    await tab.page.keyboard.press('Enter');
    await expect.poll(tab.text).toContain('It was removed at');
  });
});
