// The picture of who calls whom, in Chromium.
import { expect, test } from 'vitest';
import { faultsOf, LAPTOP, openTab, PHONE, startBrowser } from '../../support/browser.js';
import { app } from '../../support/calls.js';
import { tempFolder } from '../../support/files.js';
import { startKabang } from '../../support/kabang.js';
import { describeWith } from '../../support/programs.js';
import { stateText } from '../../support/states.js';

const outbounds = ['db1:5432', 'db1', 'https://clearing.example.net', '<b>mainframe</b>'];
const FLEET = [
  app('checkout-api', { domains: ['https://checkout.example'], outbounds }, { web1: '10.0.0.1' }),
  app('postgres', { ports: ['5432'] }, { db1: '10.0.1.1' }),
  app('pgbouncer', { ports: ['6432'] }, { db1: '10.0.1.1' }),
  ...Array.from({ length: 9 }, (_, n) => app(`storefront-${n}`, { outbounds: ['https://checkout.example'] })),
  app('test-client', { environment: 'dev', outbounds: ['checkout.example:443'] }),
].flat();

describeWith(['chromium'], "an application's page", () => {
  test('draws its callers and callees side by side on any screen, and leads to them', async () => {
    const states = tempFolder({ 'shop.tfstate': stateText(FLEET) });
    const [server, browser] = await Promise.all([startKabang(['serve', states]), startBrowser()]);
    const { page, visit, problems } = await openTab(browser, server.url);
    await visit('/application?id=shop/web/checkout-api');
    const names = async () => (await page.locator('.calls-name').allInnerTexts()).map((name) => name.trim());
    const storefronts = [0, 1, 2, 3, 4, 5].map((n) => `storefront-${n}`);
    await expect
      .poll(names)
      .toEqual([
        'checkout-api',
        'test-client',
        ...storefronts,
        '3 more',
        '<b>mainframe</b>',
        'db1',
        'postgres',
        'clearing.example.net',
      ]);
    await page.getByText('10 outbounds').click();
    await page.getByText('4 outbounds').click();
    await page.getByText('one of 2', { exact: true }).waitFor();

    for (const [size, colorScheme] of [
      [LAPTOP, 'light'],
      [PHONE, 'dark'],
    ] as const) {
      await page.setViewportSize(size);
      await page.emulateMedia({ colorScheme });
      const edges = `['test-client', 'checkout-api', 'postgres'].flatMap((name) => {
        const { left, right } = [...document.querySelectorAll('.calls-box')].find((box) => box.innerText.includes(name)).getBoundingClientRect();
        return [left, right];
      }).concat(innerWidth).every((edge, at, all) => edge > (all[at - 1] ?? 0))`;
      await expect.poll(() => page.evaluate(edges)).toBe(true);
      expect(await faultsOf(page)).toEqual([]);
    }

    await page.locator('.calls-box', { hasText: 'postgres' }).click();
    await expect.poll(names).toEqual(['postgres', 'checkout-api']);
    expect(problems).toEqual([]);
  });
});
