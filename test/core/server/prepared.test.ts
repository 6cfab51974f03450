import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { PreparedAnswers } from '../../../core/server/prepared.js';
import { createServer } from '../../../core/server/server.js';

async function service(maxBytes?: number) {
  const app = await createServer({
    tokens: [
      { name: 'all', token: 'all', scopes: ['discovery'] },
      { name: 'project', token: 'project', scopes: ['discovery'], only: { project: ['x'] } },
      { name: 'environment', token: 'environment', scopes: ['discovery'], only: { environment: ['x'] } },
    ],
  });
  const prepared = new PreparedAnswers(maxBytes);
  const state = { revision: '1', renders: 0, padding: 0, broken: false };
  app.get('/:view', { config: { scope: 'discovery' } }, ({ caller }, reply) =>
    prepared.send(reply, { revision: state.revision, only: caller.only }, () => {
      if (state.broken) throw new Error('broken');
      return JSON.stringify(++state.renders) + ' '.repeat(state.padding);
    }),
  );
  const get = (url: string, headers = {}) => app.inject({ url, headers: { authorization: 'Bearer all', ...headers } });
  /** Which rendering answered. */
  const rendering = async (url: string, headers = {}) => (await get(url, headers)).json();
  return { state, get, rendering };
}

it('renders once for each revision, route, query and confinement', async () => {
  const { state, rendering } = await service();
  expect([await rendering('/a?x=1&y=2'), await rendering('/a?y=2&x=1')]).toEqual([1, 1]);
  expect([await rendering('/b?x=1&y=2'), await rendering('/a?x=1&x=2'), await rendering('/a?x=2&x=1')]).toEqual([
    2, 3, 4,
  ]);
  expect(await rendering('/a?x=1&y=2', { authorization: 'Bearer project' })).toBe(5);
  expect(await rendering('/a?x=1&y=2', { authorization: 'Bearer environment' })).toBe(6);
  expect(await rendering('/a?x=1&y=2')).toBe(1);
  state.revision = '2';
  expect(await rendering('/a?x=1&y=2')).toBe(7);
});

it('answers exactly application/json, and never 304', async () => {
  const { get } = await service();
  const { statusCode, headers } = await get('/a', { 'if-none-match': '*' });
  expect([statusCode, headers['content-type'], headers.etag]).toEqual([200, 'application/json', undefined]);
});

it.each([
  ['gzip', true],
  ['br, GZip;q=0.5', true],
  ['gzip; q=1.0, identity', true],
  ['', false],
  ['br', false],
  ['gzip;q=0', false],
  ['gzip;q=0.000', false],
])('for Accept-Encoding %j compresses: %s', async (header, compressed) => {
  const { get } = await service();
  for (const answer of await Promise.all([1, 2].map(() => get('/a', { 'accept-encoding': header })))) {
    expect(answer.headers['content-encoding']).toBe(compressed ? 'gzip' : undefined);
    expect(String(compressed ? gunzipSync(answer.rawPayload) : answer.rawPayload)).toBe('1');
  }
  expect((await get('/a')).body).toBe('1');
});

it('drops the least recently used answer when full, and still serves one that cannot fit', async () => {
  const { state, rendering } = await service(25_000);
  state.padding = 10_000;
  const seen = [];
  for (const url of ['/a', '/b', '/a', '/c', '/a', '/b']) seen.push(await rendering(url));
  expect(seen).toEqual([1, 2, 1, 3, 1, 4]);
  state.padding = 30_000;
  expect([await rendering('/d'), await rendering('/d'), await rendering('/b')]).toEqual([5, 6, 4]);
});

it('keeps nothing of a rendering that failed', async () => {
  const { state, get, rendering } = await service();
  state.broken = true;
  expect((await get('/a')).statusCode).toBe(500);
  state.broken = false;
  expect(await rendering('/a')).toBe(1);
});

it('shares a slow rendering, and never serves it for a later revision', async () => {
  const app = await createServer();
  const prepared = new PreparedAnswers();
  const finishers: (() => void)[] = [];
  let [revision, asked] = ['1', 0];
  app.get('/slow', { config: { scope: 'discovery' } }, (_request, reply) => {
    const body = Buffer.from(revision);
    asked++;
    return prepared.send(
      reply,
      { revision, only: undefined },
      () => new Promise((resolve) => finishers.push(() => resolve(body))),
    );
  });
  const ask = async () => (await app.inject('/slow')).body;

  const early = [ask(), ask()];
  await expect.poll(() => asked).toBe(2);
  revision = '2';
  const late = ask();
  await expect.poll(() => asked).toBe(3);
  expect(finishers).toHaveLength(2);
  for (const finish of finishers.reverse()) finish();
  expect(await Promise.all([...early, late])).toEqual(['1', '1', '2']);
  expect(await ask()).toBe('2');
});
