import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { stateFixture, tempFolder, writeFiles } from '../../support/files.js';
import { kabang, startKabang } from '../../support/kabang.js';
import { application, host, stateText } from '../../support/states.js';

type Server = Awaited<ReturnType<typeof startKabang>>;
const fleet = (...names: string[]) =>
  stateText([application(), ...names.map((name) => host(name, { ip: '127.0.0.1' }))]);
const ids = (answer) => answer.states.map(({ id }) => id);
const count = (answer) => answer.states.flatMap(({ resources }) => resources).length;

describe('the resource API', () => {
  let folder: string;
  let server: Server;

  beforeAll(async () => {
    folder = join(tempFolder(), 'lab');
    writeFiles(folder, {
      'odd.tfstate': stateFixture('odd-keys-sensitive.tfstate'),
      'deposed.tfstate': stateFixture('deposed-tainted.tfstate'),
      'empty.tfstate': '',
      'terraform.tfstate.d/dev/terraform.tfstate': fleet('a'),
    });
    // Only the watcher can bring a change within the tests' time.
    server = await startKabang(['serve', folder, '--interval', '1h']);
  });

  test('gives every instance once, with exact numbers', async () => {
    const text = await (await fetch(`${server.url}/api/resources`)).text();
    expect(text).toContain('"i":9007199254740993');
    const answer = JSON.parse(text);
    expect(answer).toMatchObject({ full: true, removed: [] });
    expect(ids(answer)).toEqual([
      'lab/deposed.tfstate',
      'lab/odd.tfstate',
      'lab/terraform.tfstate.d/dev/terraform.tfstate',
    ]);
    expect(answer.states.map(({ resources }) => resources.length)).toEqual([2, 59, 2]);
    expect(answer.states[2]).toMatchObject({ source: 'lab', workspace: 'dev', lineage: 'lineage-1', serial: 1 });
    expect(answer.states[2].resources[1]).toEqual({
      address: 'kabang-resource_host.a',
      module: '',
      mode: 'managed',
      type: 'kabang-resource_host',
      name: 'a',
      index: null,
      tainted: false,
      attributes: host('a', { ip: '127.0.0.1' }).attributes,
    });
  });

  test.each([
    ['mode=data', 1],
    ['mode=all', 64],
    ['type=kabang-resource_host&type=kabang-resource_application', 2],
    ['type=kabang-resource', 0],
    ['state=lab/deposed.tfstate', 2],
    ['source=other', 0],
    ['view=discovery', 2],
    ['view=discovery&type=kabang-resource_host', 1],
  ])('%s gives %i resources', async (query, expected) => {
    expect(count(await server.get(`/api/resources?${query}`))).toBe(expected);
  });

  test.each(['typ=x', 'mode=both', 'view=all', 'wait=5', 'wait=301&since=1', 'wait=soon&since=1'])(
    '%s is a 400 that names it',
    async (query) => {
      const response = await fetch(`${server.url}/api/resources?${query}`);
      expect([response.status, (await response.json()).details]).toEqual([
        400,
        expect.stringContaining(query.split('=')[0]),
      ]);
    },
  );

  test('a wait that runs out answers with no change, and an unknown revision with everything', async () => {
    const { revision } = await server.get('/api/resources');
    expect(await server.get(`/api/resources?since=${revision}&wait=0.05`)).toEqual({
      revision,
      full: false,
      removed: [],
      states: [],
    });
    expect(await server.get('/api/resources?since=1-other&wait=300')).toMatchObject({
      full: true,
      states: { length: 3 },
    });
  });

  test('a long poll ends with the state that changed, which the other routes then show', async () => {
    const { revision } = await server.get('/api/resources?view=discovery');
    const poll = server.get(`/api/resources?view=discovery&since=${revision}&wait=300`);
    writeFiles(folder, { 'terraform.tfstate.d/dev/terraform.tfstate': fleet('a', 'b') });
    expect(await poll).toMatchObject({ full: false, states: [{ workspace: 'dev', environment: 'dev', serial: 1 }] });
    expect((await server.get('/http-sd'))[0].targets).toEqual(['a', 'b']);
  });

  test('the status and the metrics tell each file apart', async () => {
    writeFiles(folder, { 'cut.tfstate': stateFixture('truncated.tfstate') });
    rmSync(join(folder, 'deposed.tfstate'));
    const outcomes = async () =>
      (await server.get('/api/status')).sources[0].states.map(({ path, status }) => `${path} ${status}`);
    await expect
      .poll(outcomes)
      .toEqual([
        'cut.tfstate failed',
        'deposed.tfstate missing',
        'empty.tfstate skipped',
        'odd.tfstate loaded',
        'terraform.tfstate.d/dev/terraform.tfstate loaded',
      ]);
    const metrics = await (await fetch(`${server.url}/metrics`)).text();
    expect(metrics).toContain('kabang_states{source="lab",status="failed"} 1\n');
    expect(metrics).toContain('kabang_source_up{source="lab"} 1\n');
  });

  test('POST /api/sync answers after a cycle, and names an unknown source', async () => {
    const lastSuccess = async () => (await server.get('/api/status')).sources[0].last_success;
    const before = await lastSuccess();
    const answers = await Promise.all(
      Array.from({ length: 10 }, () => server.get('/api/sync?source=lab', { method: 'POST' })),
    );
    for (const answer of answers) expect(answer.sources).toEqual([{ name: 'lab', done: true, error: null }]);
    expect((await lastSuccess()) > before).toBe(true);
    const unknown = await fetch(`${server.url}/api/sync?source=lap`, { method: 'POST' });
    expect([unknown.status, (await unknown.json()).details]).toEqual([404, expect.stringContaining('"lap"')]);
  });
});

test('until its folder exists, a source keeps the server unready; after a restart it no longer needs to', async () => {
  const root = tempFolder({ 'kabang.yaml': 'sources: [{ name: lab, type: local, path: ./lab, interval: 100ms }]' });
  const args = ['serve', '--config', join(root, 'kabang.yaml'), '--data-dir', join(root, 'data')];
  const first = await startKabang(args, { ready: false });
  for (const path of ['/api/resources', '/http-sd', '/inventory', '/readyz']) {
    const response = await fetch(first.url + path);
    expect([path, response.status, (await response.json()).details]).toEqual([
      path,
      503,
      expect.stringContaining('lab'),
    ]);
  }
  expect(await first.get('/healthz')).toEqual({ status: 'ok' });

  renameSync(tempFolder({ 'web.tfstate': fleet('a') }), join(root, 'lab'));
  await expect.poll(async () => (await fetch(`${first.url}/readyz`)).status).toBe(200);
  const targets = await first.get('/http-sd');
  expect(await kabang(args)).toMatchObject({ code: 1, stderr: expect.stringContaining('another Kabang process') });
  await first.stop('SIGKILL');

  rmSync(join(root, 'lab'), { recursive: true });
  const second = await startKabang(args, { ready: false });
  expect(await second.get('/http-sd')).toEqual(targets);
  const codes = async () => (await second.get('/api/resources?view=discovery')).findings.map(({ code }) => code);
  await expect.poll(codes).toEqual(['source-unreachable']);
  expect(await second.stop()).toBe(0);
});
