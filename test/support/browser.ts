// Debian's Chromium, which asks nothing of any host but the servers that a test starts.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { afterFile } from './cleanup.js';
import { program } from './programs.js';

const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
  '--disable-quic',
  '--disable-gpu',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

export const LAPTOP = { width: 1360, height: 860 };
export const PHONE = { width: 390, height: 800 };

export async function startBrowser() {
  const browser = await chromium.launch({ executablePath: program('chromium'), args: QUIET, timeout: 120_000 });
  afterFile(() => browser.close());
  return browser;
}

/** `problems` gathers what the console reports, and every request that leaves `url`. */
export async function openTab(browser: Browser, url: string, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ viewport: LAPTOP, reducedMotion: 'reduce', ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const problems: string[] = [];
  const requests: string[] = [];
  page.on('console', (message) => {
    if (['error', 'warning'].includes(message.type())) problems.push(`${message.text()} ${message.location().url}`);
  });
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('request', (request) => {
    if (request.url().startsWith(url)) requests.push(request.url().slice(url.length));
    else problems.push(`asked for ${request.url()}`);
  });

  /** Until nothing on the page is still loading. */
  async function settled() {
    await page.waitForSelector('.page:not(:has([aria-busy="true"]))');
  }

  async function visit(path: string) {
    await page.goto(url + path);
    await settled();
  }

  return { page, problems, requests, visit, settled, text: () => page.locator('main').innerText() };
}

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** What axe finds, of any impact, and whether the page is wider than the screen. */
export async function faultsOf(page: Page): Promise<string[]> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(AXE);
  const { violations } = await page.evaluate<any>('axe.run({ resultTypes: ["violations"], preload: false })');
  const overflows = await page.evaluate('document.documentElement.scrollWidth > innerWidth');
  return [
    ...violations.map(({ id, nodes }: any) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    ...(overflows ? ['wider than the screen'] : []),
  ];
}
