// Both services over TLS, under a base path and with tokens, as a bank would run them.
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { tempFolder } from '../support/files.js';
import { bearer, selfSigned, send } from '../support/http.js';
import { startKabang } from '../support/kabang.js';
import { describeWith, program } from '../support/programs.js';
import { application, host, stateText } from '../support/states.js';

const TOKEN = 'read-0123456789abcdef';
const { cert, key } = selfSigned();
const COMMON = `
tls: { cert-file: cert.pem, key-file: key.pem }
auth: { tokens: [{ name: reader, token-file: token, scopes: read }] }
`;
const folder = tempFolder({
  'states/a.tfstate': stateText([application(), host('web01', { ip: '10.0.0.1' })]),
  'cert.pem': cert,
  'key.pem': key,
  token: `${TOKEN}\n`,
  'serve.yaml': `${COMMON}limits: { max-long-polls: 2 }`,
  'http-sd.yaml': `${COMMON}terraboard-token-file: token\nterraboard-ca-file: cert.pem`,
});
const trusting = { ca: cert, headers: bearer(TOKEN) };

async function startSecure(command: string, args: string[]) {
  const config = ['--config', join(folder, `${command}.yaml`), '--listen', 'localhost:0'];
  const service = await startKabang([command, ...config, ...args], { ready: false });
  await service.until(async () => (await send(`${service.url}/readyz`, trusting)).status === 200);
  return service;
}

let serve: Awaited<ReturnType<typeof startSecure>>;

beforeAll(async () => {
  serve = await startSecure('serve', [join(folder, 'states'), '--base-url', '/ops/kabang/']);
});

test('it speaks only TLS, and only under its base path', async () => {
  expect(serve.url).toMatch(/^https:\/\/localhost:\d+\/ops\/kabang$/);
  expect((await send(`${serve.url}/http-sd`, trusting)).body).toContain('web01');
  expect((await send(`${new URL(serve.url).origin}/http-sd`, trusting)).status).toBe(404);
  await expect(send(`${serve.url}/healthz`)).rejects.toThrow('self-signed');
  await expect(send(`${serve.url.replace('https', 'http')}/healthz`)).rejects.toThrow(/hang up|ECONNRESET/);
});

test('every documented route has a summary', async () => {
  const { paths } = JSON.parse((await send(`${serve.url}/api/openapi.json`, trusting)).body);
  expect(Object.keys(paths)).toEqual(expect.arrayContaining(['/api/resources', '/http-sd', '/inventory']));
  const bare = Object.keys(paths).filter((path) => Object.values<any>(paths[path]).some(({ summary }) => !summary));
  expect(bare).toEqual([]);
});

describeWith(['chromium'], 'the OpenAPI viewer', () => {
  test('takes the token as a password, calls a route, and loads nothing from elsewhere', async () => {
    const browser = await chromium.launch({ executablePath: program('chromium') });
    try {
      const page = await browser.newPage({
        ignoreHTTPSErrors: true,
        httpCredentials: { username: 'me', password: TOKEN },
      });
      const elsewhere: string[] = [];
      await page.route(
        (url) => !url.href.startsWith(`${serve.url}/`),
        (route) => (elsewhere.push(route.request().url()), route.abort()),
      );
      page.setDefaultTimeout(120_000);
      await page.goto(`${serve.url}/api/docs`);
      await page.locator('[data-path="/http-sd"]').click();
      await page.getByRole('button', { name: 'Try it out' }).click();
      await page.getByRole('button', { name: 'Execute' }).click();
      await page.locator('.live-responses-table', { hasText: 'web01' }).waitFor();
      expect(elsewhere).toEqual([]);
    } finally {
      await browser.close();
    }
  });
});

test('http-sd follows it with its own token and authority, and stops cleanly', async () => {
  const sd = await startSecure('http-sd', ['--terraboard-url', serve.url, '--base-url', 'sd']);
  expect(sd.url).toMatch(/^https:.*\/sd$/);
  expect((await send(`${sd.url}/http-sd`, trusting)).body).toBe((await send(`${serve.url}/http-sd`, trusting)).body);
  expect(await sd.stop()).toBe(0);
});

test('SIGTERM answers the long polls that wait, and then exits 0', async () => {
  const path = `${serve.url}/api/resources?view=discovery`;
  const { revision } = JSON.parse((await send(path, trusting)).body);
  const polls = [1, 2, 3].map(() => send(`${path}&wait=300&since=${encodeURIComponent(revision)}`, trusting));
  // With room for two, the refusal of one shows that the others are waiting.
  expect((await Promise.race(polls)).status).toBe(429);
  expect(await serve.stop()).toBe(0);
  const answered = (await Promise.all(polls)).filter(({ status }) => status === 200);
  expect(answered.map(({ body }) => JSON.parse(body))).toMatchObject([1, 2].map(() => ({ revision, full: false })));
});
