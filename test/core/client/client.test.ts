import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quoteInexactNumbers } from '../../../core/model/exact-numbers.js';
import * as exported from '../../../core/client/index.js';
import { ROOT, tempFolder } from '../../support/files.js';
import { sendJson, startMock } from '../../support/mock-api.js';
import { run } from '../../support/processes.js';

const { ApiError, createClient } = exported;

test('it exports two values, and bundles for a browser with no package', async () => {
  expect(Object.keys(exported).sort()).toEqual(['ApiError', 'createClient']);
  const entryPoints = [join(ROOT, 'dist/core/client/index.js')];
  const { metafile } = await build({ entryPoints, bundle: true, platform: 'browser', write: false, metafile: true });
  expect(Object.keys(metafile.inputs).filter((path) => path.includes('node_modules'))).toEqual([]);
});

test('its declarations compile in a project that has no other package', async () => {
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', lib: ['es2022', 'dom'], types: [] };
  const project = tempFolder({
    'package.json': '{"type":"module"}',
    'tsconfig.json': JSON.stringify({ compilerOptions, files: ['main.ts'] }),
    'main.ts': `import { createClient } from './core/client/index.js';
      const client = createClient({ url: 'http://localhost', fetch });
      export const name: string | undefined = (await client.hosts({ 'labels.tier': 'web' })).hosts[0]?.hostname;
      // @ts-expect-error A filter is misspelt.
      await client.hosts({ projet: 'shop' });`,
  });
  cpSync(join(ROOT, 'dist/core'), join(project, 'core'), { recursive: true });
  expect(await run(join(ROOT, 'node_modules/.bin/tsc'), ['-p', project])).toMatchObject({ code: 0, stdout: '' });
});

test('only a number that a double cannot hold becomes a string', () => {
  const exact = '9007199254740991,-1.5,1e+21,0.30000000000000004,"\\"9007199254740993\\\\"';
  const inexact = ['9007199254740992', '-9007199254740993', '0.12345678901234567890', '1e999'];
  const parsed = JSON.parse(quoteInexactNumbers(`[${exact},${inexact.join()}]`));
  expect(parsed).toEqual([...JSON.parse(`[${exact}]`), ...inexact]);
});

test('beside any text, an integer keeps its digits', () => {
  const text = fc.string({ unit: fc.constantFrom('"', '\\', '12345678901234567', ',', 'e') });
  fc.assert(
    fc.property(text, fc.bigInt(), (key, integer) => {
      const [left, number, right] = JSON.parse(
        quoteInexactNumbers(`[${JSON.stringify(key)},${integer},${JSON.stringify(key)}]`),
      );
      expect([left, BigInt(number), right]).toEqual([key, integer, key]);
    }),
  );
});

test("neither somebody else's JSON nor an empty filter passes for an answer", async () => {
  const mock = await startMock((_request, response) => sendJson(response, { message: 'welcome' }));
  const client = createClient({ url: mock.url });
  await expect(client.hosts()).rejects.toThrow('has no "hosts"');
  await expect(client.hosts({ project: [] })).rejects.toThrow('"project" is an empty list');
  await expect(client.submitPlan({ plan_json: '{},"lineage":"other"' })).rejects.toThrow('plan_json is not');
  expect(mock.requests).toHaveLength(1);
});

test('a follower outlasts a failure, skips what tells nothing, and gives up when it is refused', async () => {
  const answer = (revision: string, more = {}) => [200, { revision, full: false, removed: [], states: [], ...more }];
  const script = [
    answer('r1', { full: true }),
    [503, { error: 'Not ready', details: 'soon' }],
    answer('r2'),
    answer('r3', { removed: ['lab/a'] }),
    [401, { error: 'Unauthorized', details: 'revoked' }],
  ];
  const mock = await startMock((_request, response) => {
    const [status, body] = script.shift()!;
    sendJson(response, body, status as number);
  });
  const heard: string[] = [];
  async function follow() {
    const onError = (error: Error) => heard.push(error.message);
    const answers = createClient({ url: mock.url }).followResources({ type: 'vm' }, { onError });
    for await (const { revision } of answers) heard.push(revision);
  }
  await expect(follow()).rejects.toEqual(new ApiError(401, 'Unauthorized', 'revoked'));
  expect(heard).toEqual(['r1', 'Not ready: soon', 'r3']);
  expect(mock.requests.map(({ url }) => url!.split('?')[1])).toEqual([
    'type=vm',
    ...['r1', 'r1', 'r2', 'r3'].map((since) => `type=vm&since=${since}&wait=25`),
  ]);
});

test('a signal ends a follower that is waiting, without an error', async () => {
  const stop = new AbortController();
  const mock = await startMock(() => stop.abort());
  const answers = createClient({ url: mock.url }).followResources({ since: 'r1' }, { signal: stop.signal });
  expect((await answers[Symbol.asyncIterator]().next()).done).toBe(true);
});

test('events are followed one by one, from the cursor of each page, until the cursor is gone', async () => {
  const page = (next: string, ...ids: string[]) => [200, { events: ids.map((id) => ({ id })), next }];
  const script = [
    page('c1', 'a', 'b'),
    [503, { error: 'Not ready', details: 'soon' }],
    page('c2'),
    page('c3', 'c'),
    [410, { error: 'Cursor gone', details: 'restored' }],
  ];
  const mock = await startMock((_request, response) => {
    const [status, body] = script.shift()!;
    sendJson(response, body, status as number);
  });
  const heard: string[] = [];
  async function follow() {
    for await (const { id } of createClient({ url: mock.url }).followEvents({ host: 'web01' })) heard.push(id);
  }
  await expect(follow()).rejects.toMatchObject({ status: 410 });
  expect(heard).toEqual(['a', 'b', 'c']);
  expect(mock.requests.map(({ url }) => url!.split('?')[1])).toEqual([
    'host=web01',
    ...['c1', 'c1', 'c2', 'c3'].map((since) => `host=web01&since=${since}&wait=25`),
  ]);
});

test('a Date is sent as RFC 3339, and forgetting is a POST', async () => {
  const mock = await startMock((_request, response) => sendJson(response, { hostname: '', _meta: {}, states: [] }));
  const client = createClient({ url: mock.url });
  const at = new Date('2026-12-22T03:00:00+09:00');
  await client.host('web01', { at });
  await client.inventory({ at, allow_empty: true });
  await client.forget({ source: 'old', dry_run: true });
  expect(mock.requests.map(({ method, url }) => `${method} ${decodeURIComponent(url!)}`)).toEqual([
    'GET /api/hosts/web01?at=2026-12-21T18:00:00.000Z',
    'GET /inventory?at=2026-12-21T18:00:00.000Z&allow_empty=true',
    'POST /api/forget?source=old&dry_run=true',
  ]);
});
