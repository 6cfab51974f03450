import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Catalog } from '../../fleet/catalog.js';
import { ApiError } from '../../core/model/errors.js';
import { createServer } from '../../core/server/server.js';
import { registerFleetMetrics } from '../../http-sd/metrics.js';
import { readSdQuery, VIEW_PATHS } from '../../http-sd/query.js';
import { httpSdRoutes } from '../../http-sd/routes.js';
import { catalogOf } from '../support/catalog.js';
import { application, host } from '../support/states.js';

const PATHS = Object.values(VIEW_PATHS);
const FLEET = catalogOf([
  application({ ports: ['80'], accounts: ['shop-account'], domains: ['shop.example'] }),
  application({ project: 'zpay', ports: ['80'], accounts: ['pay-account'] }, { name: 'pay' }),
  host('shared'),
  host('shared', { project: 'zpay' }, { name: 'pay' }),
  host('shop-only'),
  host('orphan', { application: 'gone' }),
]);

async function service(catalog?: Catalog) {
  const app = await createServer({
    tokens: [
      { name: 'all', token: 'all', scopes: ['discovery'] },
      { name: 'pay', token: 'pay', scopes: ['discovery'], only: { project: ['zpay'] } },
      { name: 'ci', token: 'ci', scopes: ['plans'] },
    ],
  });
  const state = { catalog };
  function current() {
    if (!state.catalog) throw new ApiError(503, 'Not ready', 'The source "lab" has not been read.');
    return state.catalog;
  }
  httpSdRoutes(app, { catalog: current });
  registerFleetMetrics(app.metrics, current);
  const get = (url: string, token = 'all') => app.inject({ url, headers: { authorization: `Bearer ${token}` } });
  return { state, get };
}

const { get } = await service(FLEET);

it.each(PATHS)('%s answers 503 until ready, and then follows the catalog', async (path) => {
  const { state, get: ask } = await service();
  expect(await ask(path)).toMatchObject({ statusCode: 503, body: expect.stringContaining('lab') });
  state.catalog = FLEET;
  expect((await ask(path)).body).toContain('"shop-only');
  state.catalog = catalogOf([], { revision: '2' });
  expect(await ask(path)).toMatchObject({
    statusCode: 200,
    body: '[]',
    headers: { 'content-type': 'application/json' },
  });
});

it.each(PATHS)('%s needs the discovery scope, and shows a confined token only its own part', async (path) => {
  expect([(await get(path, 'wrong')).statusCode, (await get(path, 'ci')).statusCode]).toEqual([401, 403]);
  expect((await get(path)).body).toContain('shop');
  const { body } = await get(path, 'pay');
  expect(body).toContain('"shared');
  expect(body).not.toMatch(/shop|orphan/);
  expect((await get(`${path}?project=shop`, 'pay')).body).toBe('[]');
});

it.each([
  ['/http-sd?projct=shop', 'projct'],
  ['/http-sd?__proto__=x', '__proto__'],
  ['/http-sd?port=9100', 'port'],
  ['/http-sd?project=', 'project'],
  ['/http-sd?address=name', 'address'],
  ['/http-sd?per_host=yes', 'per_host'],
  ['/http-sd?metric', 'metric'],
  ...['3/3', '0/0', '1', '-1/2', '0/2/3', '0.5/2', '', '0/2&shard=1/2'].map((text) => [
    `/http-sd?shard=${text}`,
    'shard',
  ]),
  ...['0', '65536', 'http', ''].map((text) => [`/http-sd/hosts?port=${text}`, 'port']),
])('%s is a 400 that names %s', async (url, name) => {
  const answer = await get(url);
  expect([answer.statusCode, answer.json().details]).toEqual([400, expect.stringContaining(`"${name}"`)]);
});

it('reads any text as a shard, or refuses it by name', () => {
  const text = fc.oneof(fc.string(), fc.stringMatching(/^\d{1,2}\/\d{1,2}$/));
  const property = fc.property(text, (shard) => {
    const [index, count] = /^\d+\/\d+$/.test(shard.trim()) ? shard.split('/').map(Number) : [];
    const use = () => readSdQuery('default', { shard }).inShard('web01');
    if (index! < count!) expect(use()).toBeTypeOf('boolean');
    else expect(use).toThrow('shard must be I/N');
  });
  fc.assert(property);
});

it('gives queries one key only if they ask the same', () => {
  const keyOf = (query: string) => readSdQuery('hosts', new URLSearchParams(query)).key;
  expect(keyOf('zone=b&port=1&zone=a')).toBe(keyOf('port=1&zone=a&zone=b&address=hostname'));
  const different = ['', 'zone=a', 'port=1', 'address=ip', 'per_host=true', 'metric=jmx', 'shard=0/2', 'shard=1/2'];
  expect(new Set(different.map(keyOf)).size).toBe(different.length);
});

it('documents its parameters', async () => {
  const { paths } = (await get('/api/openapi.json')).json();
  const names = (path: string) => paths[path].get.parameters.map(({ name }: any) => name);
  expect(names('/http-sd')).toEqual(expect.arrayContaining(['address', 'per_host', 'metric', 'shard', 'account']));
  expect(PATHS.filter((path) => names(path).includes('port'))).toEqual(['/http-sd/hosts']);
});

it('counts the fleet and its findings, but reports no zeros before there is a fleet', async () => {
  const { state, get: ask } = await service();
  const series = async () => (await ask('/metrics')).body.match(/^kabang_(hosts|applications|findings).*/gm);
  expect(await series()).toBeNull();
  state.catalog = FLEET;
  expect(await series()).toEqual(
    expect.arrayContaining([
      'kabang_hosts 3',
      'kabang_applications 2',
      'kabang_findings{severity="error",code="application-missing"} 1',
      'kabang_findings{severity="error",code="host-conflict"} 0',
    ]),
  );
});
