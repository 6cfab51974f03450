import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { fileRoutes } from '../../../web/routes/files.js';
import { compressAnswers } from '../../../core/server/compression.js';
import { createServer } from '../../../core/server/server.js';
import { ROOT } from '../../support/files.js';

const app = await createServer({ tokens: [{ name: 'a', token: '0123456789abcdef', scopes: ['read'] }] });
await compressAnswers(app);
fileRoutes(app, join(ROOT, 'dist/web/ui'));

const browse = (url: string) => app.inject({ url, headers: { accept: 'text/html', 'accept-encoding': 'gzip' } });

test('a page needs no token, allows nothing inline or foreign, and names assets that are kept for good', async () => {
  const { statusCode, headers, body } = await browse('/hosts?q=web');
  expect(statusCode).toBe(200);
  expect(headers['cache-control']).toBe('no-store');
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
  const assets = [...body.matchAll(/(?:src|href)="([^"]*)"/g)].map(([, path]) => path!.slice(1));
  expect(assets).toHaveLength(3);
  for (const path of assets) {
    const asset = await browse(path);
    expect(asset.headers['cache-control'], path).toContain('immutable');
    expect(gunzipSync(asset.rawPayload).toString()).toBe((await app.inject(path)).body);
  }
});

test('the bundle has no schema library in it', async () => {
  const [, script] = /src="\.([^"]*)"/.exec((await browse('/')).body)!;
  expect((await app.inject(script!)).body).not.toMatch(/ZodError|\$ZodType/);
});

test.each(['/api/nothing', '/api', '/http-sd/endpoint', '/http-sd/', '//http-sd', '/inventory/x', '/assets/old.js'])(
  '%s is a JSON 404, even to a browser',
  async (path) => {
    const answer = await browse(path);
    expect([answer.statusCode, answer.json().error]).toEqual([404, 'Not found']);
  },
);

test('an asset has its type and the usual safeguards, also when only its head is asked for', async () => {
  const [, url] = /href="\.([^"]*css)"/.exec((await browse('/')).body)!;
  const { headers, rawPayload } = await app.inject(url!);
  const expected = { 'content-type': 'text/css; charset=utf-8', 'x-content-type-options': 'nosniff' };
  expect(headers).toMatchObject(expected);
  const head = await app.inject({ method: 'HEAD', url, headers: { 'accept-encoding': 'gzip' } });
  expect([head.statusCode, head.body]).toEqual([200, '']);
  expect(head.headers).toMatchObject({ ...expected, 'content-length': String(rawPayload.length) });
});

test.each(['', '..%2Findex.html', '%2e%2e%2f', '%00'])('/assets/%s names no asset', async (name) => {
  const { statusCode, headers } = await browse(`/assets/${name}`);
  expect([statusCode, headers['cache-control']]).toEqual([404, 'no-store']);
});

test('any other unknown path is a 404 too, and a page only for a browser', async () => {
  const page = await browse('/a/b/c');
  expect(page.statusCode).toBe(404);
  expect(page.body).toContain('src="./../../assets/');
  expect((await app.inject('/httpsd')).json().error).toBe('Not found');
});

test("Terraboard's address of a lineage leads to its states", async () => {
  expect((await browse('/lineage/5c1e-aa01/states?versionid=1')).headers.location).toBe('/states?q=5c1e-aa01');
});
