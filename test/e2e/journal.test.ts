// The past and the events, as a user of the running server gets them.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { application, host, stateText } from '../support/states.js';

const TOKENS = { all: 'a'.repeat(32), shop: 's'.repeat(32) };
const LOCK = 'fleet/.web.tfstate.lock.info';
const VIEWS = [
  '/http-sd',
  '/http-sd/endpoints?address=ip',
  '/http-sd/hosts?port=9100&per_host=true',
  '/http-sd/probes',
  '/inventory?group_by=project',
  '/api/hosts?q=web',
  '/api/hosts/web01',
  '/api/hosts/10.0.0.9',
  '/api/applications',
];

const web = (serial: number, ...hosts: [string, string][]) =>
  stateText([application({ ports: ['80'] }), ...hosts.map(([name, ip]) => host(name, { ip }))], { serial });

let server: Awaited<ReturnType<typeof startKabang>>;
let folder: string;
let before: { time: string; answers: unknown };

async function ask(path: string, token = TOKENS.all, method = 'GET') {
  const response = await fetch(server.url + path, { method, headers: { authorization: `Bearer ${token}` } });
  return { status: response.status, text: await response.text() };
}

const json = async (path: string, token?: string) => JSON.parse((await ask(path, token)).text);
const withAt = (path: string, time: string) => `${path}${path.includes('?') ? '&' : '?'}at=${time}`;
const sync = () => ask('/api/sync', TOKENS.all, 'POST');

async function everyView(time?: string) {
  const answers = [];
  for (const token of Object.values(TOKENS)) {
    for (const path of VIEWS) answers.push(await ask(time ? withAt(path, time) : path, token));
  }
  return answers;
}

beforeAll(async () => {
  const tokens = [
    { name: 'all', token: TOKENS.all, scopes: ['read', 'sync'] },
    { name: 'shop', token: TOKENS.shop, scopes: ['discovery'], only: { project: ['shop'] } },
  ];
  folder = tempFolder({
    'kabang.yaml': JSON.stringify({ sources: [{ name: 'lab', type: 'local', path: 'fleet' }], auth: { tokens } }),
    'fleet/web.tfstate': web(1, ['web01', '10.0.0.1'], ['web02', '10.0.0.2']),
    'fleet/bank.tfstate': stateText([host('vault', { project: 'bank', ip: '10.0.0.9' })]),
  });
  server = await startKabang(['serve', '--config', join(folder, 'kabang.yaml')]);
  before = { answers: await everyView(), time: new Date().toISOString() };

  writeFiles(folder, { [LOCK]: '{"ID":"run","Who":"ana@laptop"}' });
  writeFiles(folder, { 'fleet/web.tfstate': web(2, ['web01', '10.0.0.3']) });
  await sync();
  rmSync(join(folder, LOCK));
  writeFiles(folder, { 'fleet/bank.tfstate': stateText([], { serial: 2 }) });
  await server.until(async () => (await sync()) && (await json('/api/hosts')).total === 1);
});

test('every view gives the bytes that it gave then, to each token', async () => {
  expect(await everyView()).not.toEqual(before.answers);
  expect(await everyView(before.time)).toEqual(before.answers);
});

test('a time outside the journal is refused with its range, and one that is no time with the form', async () => {
  for (const time of ['2001-01-01T00:00:00+09:00', '2999-01-01T00:00:00Z']) {
    const { status, text } = await ask(withAt('/http-sd', time));
    expect([status, text]).toEqual([400, expect.stringMatching(/runs from 20\S+Z to now/)]);
  }
  expect(await json('/inventory?at=2026-12-22')).toMatchObject({ details: expect.stringMatching(/must be an RFC/) });
});

test('the events tell what changed, in which write and by whom, and a confined token only its part', async () => {
  const cause = { state: 'lab/web.tfstate', serial: 2, who: 'ana@laptop', environment: null };
  expect((await json('/api/events', TOKENS.shop)).events).toMatchObject([
    {
      type: 'host.changed',
      host: 'web01',
      ...cause,
      changes: [{ field: 'ip', before: '10.0.0.1', after: '10.0.0.3' }],
    },
    { type: 'host.removed', host: 'web02', ...cause },
  ]);
  expect((await json('/api/events?project=bank')).events).toMatchObject([{ host: 'vault', who: null }]);
});

test('the answer for a missing host says when it went, or whose the address was', async () => {
  const why = async (name: string, token?: string) => (await json(`/api/hosts/${name}`, token)).details;
  expect(await why('WEB02')).toMatch(/It was removed at 20\S+Z, with serial 2 of lab\/web.tfstate, by ana@laptop\./);
  expect(await why('10.0.0.1')).toMatch(/It was the address of web01 until that changed at 20/);
  expect(await why('10.0.0.9')).toContain('vault');
  expect(await why('10.0.0.9', TOKENS.shop)).not.toContain('vault');
});

test('a request that waits returns with the next event that it asks for', async () => {
  const { next } = await json('/api/events?order=desc&limit=0');
  const waiting = json(`/api/events?since=${next}&wait=60&type=host.added`);
  writeFiles(folder, { 'fleet/web.tfstate': web(3, ['web01', '10.0.0.4']) });
  await sync();
  writeFiles(folder, { 'fleet/web.tfstate': web(4, ['web01', '10.0.0.4'], ['web03', '10.0.0.5']) });
  expect((await waiting).events).toMatchObject([{ type: 'host.added', host: 'web03', serial: 4 }]);
});

test.each([
  ['since=yesterday', 400, 'must be the `next` of an answer'],
  ['since=1-000000000000', 410, 'restored from an earlier backup'],
  ['wait=5&order=desc', 400, 'wait is for new events'],
  ['from=2026-02-01T00:00:00Z&to=2026-01-01T00:00:00Z', 400, 'from must not be after to'],
  ['type=host.renamed', 400, 'must be one of host.added'],
])('the query %s is refused', async (query, status, words) => {
  expect(await ask(`/api/events?${query}`)).toEqual({ status, text: expect.stringContaining(words) });
});

test('past queries beyond the bound are refused, and their places come free again', async () => {
  const answers = await Promise.all(Array.from({ length: 100 }, () => ask(withAt('/inventory', before.time))));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200, 429]));
  expect(await everyView(before.time)).toEqual(before.answers);
});
