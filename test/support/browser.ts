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

export const LAPTOP = { width: 1280, height: 800 };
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

  /** As a link does, without loading the pages anew, which takes far longer. */
  async function open(path: string) {
    if (!page.url().startsWith(url)) return visit(path);
    await page.evaluate(`history.pushState(null, '', ${JSON.stringify(url + path)});
      dispatchEvent(new Event('popstate'));
      new Promise(requestAnimationFrame)`);
    await settled();
  }

  return { page, problems, requests, visit, open, settled, text: () => page.locator('main').innerText() };
}

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** What axe finds, of any impact, and whether the page is wider than the screen. */
export async function faultsOf(page: Page, rules?: string[]): Promise<string[]> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(AXE);
  // What draws itself to its size learns of a new one in the next frame, and is drawn by the one after.
  await page.evaluate('new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame))');
  const options = JSON.stringify({ runOnly: rules, resultTypes: ['violations'], preload: false });
  // The whole result is large, and would cross to this process a value at a time.
  const violations = JSON.parse(
    await page.evaluate(`axe.run(${options}).then((all) => JSON.stringify(all.violations))`),
  );
  const overflows = await page.evaluate('document.documentElement.scrollWidth > innerWidth');
  return [
    ...violations.map(({ id, nodes }: any) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    ...(overflows ? ['wider than the screen'] : []),
  ];
}

/** The other rules judge the markup alone, which is the same at any width and in any theme. */
const RULES_OF_LOOKS = [
  'color-contrast',
  'link-in-text-block',
  'scrollable-region-focusable',
  'link-name',
  'button-name',
];

/** On a laptop in the light theme, and on a phone in the dark one. It leaves the page as the first. */
export async function faultsInBothLooks(page: Page): Promise<string[]> {
  await Promise.all([page.setViewportSize(PHONE), page.emulateMedia({ colorScheme: 'dark' })]);
  const onPhone = await faultsOf(page, RULES_OF_LOOKS);
  await Promise.all([page.setViewportSize(LAPTOP), page.emulateMedia({ colorScheme: 'light' })]);
  return [...(await faultsOf(page)), ...onPhone.map((fault) => `on a dark phone, ${fault}`)];
}
