// The ways in which a fleet could shrink by accident, tried with the real commands.
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../support/files.js';
import { kabang, startKabang } from '../support/kabang.js';
import { startMock } from '../support/mock-api.js';
import { freePort } from '../support/processes.js';
import { application, host, stateText } from '../support/states.js';

const fleet = (...names: string[]) => stateText([application(), ...names.map((name) => host(name))]);
const targets = async ({ get }: { get: (path: string) => Promise<any> }) =>
  (await get('/http-sd')).flatMap((group: any) => group.targets);

test('a deleted state keeps its hosts until somebody with the scope operate forgets it', async () => {
  const cwd = tempFolder({
    'lab/web.tfstate': fleet('a', 'b'),
    'k.yaml': `settle-timeout: 1ms
auth: { tokens: [{ name: ops, token: ops-token, scopes: [operate, read, sync] }, { name: ci, token: ci-token, scopes: [read, sync] }] }`,
  });
  const server = await startKabang(['serve', 'lab', '--config', 'k.yaml'], { cwd });
  const headers = { authorization: 'Bearer ops-token' };
  const get = (path: string, method = 'GET') => server.get(path, { headers, method });
  const forget = (token: string, ...args: string[]) =>
    kabang(['forget', ...args], { env: { TERRABOARD_URL: server.url, TERRABOARD_TOKEN: token } });

  rmSync(join(cwd, 'lab/web.tfstate'));
  for (const _ of [1, 2]) await get('/api/sync', 'POST');
  expect(await targets({ get })).toEqual(['a', 'b']);
  expect((await get('/api/findings?severity=error')).findings).toMatchObject([{ code: 'state-missing' }]);

  expect(await forget('ci-token', 'lab/web.tfstate')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('operate'),
  });
  const { stdout } = await forget('ops-token', 'lab/web.tfstate');
  expect(stdout).toMatch(/- host a\n.*- host b\n.*Forgot 2 hosts and 1 application in 1 state\./s);
  expect(await targets({ get })).toEqual([]);
  expect(server.output.stderr).toMatch(/forgot.*lab\/web\.tfstate/);
});

test('a restart serves a folder that is away, follows a rename, and drops a source only when told to', async () => {
  const cwd = tempFolder({
    'lab/web.tfstate': fleet('a', 'b'),
    'other/web.tfstate': fleet('c'),
    'k.yaml': 'sources: [{ name: renamed, type: local, path: lab }]',
  });
  const flags = ['--data-dir', 'data', '--listen', '127.0.0.1:0'];
  async function serving(...args: string[]) {
    const server = await startKabang(['serve', ...args, ...flags], { cwd });
    const seen = { targets: await targets(server), states: (await server.get('/api/resources')).states };
    await server.stop();
    return seen;
  }
  await serving('lab');

  renameSync(join(cwd, 'lab'), join(cwd, 'unmounted'));
  expect((await serving('lab')).targets).toEqual(['a', 'b']);
  expect(await kabang(['serve', 'lba', ...flags], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no file or folder "lba"'),
  });
  expect(await serving('--config', 'k.yaml')).toMatchObject({
    targets: ['a', 'b'],
    states: [{ id: 'renamed/web.tfstate', resources: [{}, {}, {}] }],
  });

  const refused = await kabang(['serve', 'other', ...flags], { cwd });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/renamed.*2 hosts.*--forget renamed/) });
  expect((await serving('other', '--forget', 'renamed')).targets).toEqual(['c']);
});

test('a new store on an empty folder gives no empty answer, and wipes nothing that the SD service has saved', async () => {
  const cwd = tempFolder({ 'lab/web.tfstate': fleet('a') });
  const serve = ['serve', 'lab', '--listen', `127.0.0.1:${await freePort()}`];
  const first = await startKabang(serve, { cwd });
  const sd = await startKabang(['http-sd', '--terraboard-url', first.url]);
  await first.stop();

  renameSync(join(cwd, 'lab'), join(cwd, 'unmounted'));
  mkdirSync(join(cwd, 'lab'));
  const second = await startKabang(serve, { cwd });
  for (const route of ['/http-sd', '/inventory']) expect((await fetch(second.url + route)).status).toBe(503);
  expect(await (await fetch(`${second.url}/http-sd`)).text()).toContain(join(cwd, 'lab'));
  await sd.until(() => sd.output.stderr.includes('has shown no state'));
  expect(await targets(sd)).toEqual(['a']);

  writeFiles(cwd, { 'lab/web.tfstate': fleet('a', 'b') });
  await expect.poll(() => targets(sd)).toEqual(['a', 'b']);
  await expect.poll(async () => (await fetch(`${second.url}/inventory`)).status).toBe(200);
});

test('wait returns only for a reading that began after it, and its callers share that reading', async () => {
  const machine = (id: string) => stateText([application(), host('a', { ip: '10.0.0.1', instance_id: id })]);
  let [text, downloads] = [machine('i-old') as string | undefined, 0];
  const backend = await startMock(
    (_request, response) => (downloads++, response.writeHead(text ? 200 : 403).end(text)),
  );
  const cwd = tempFolder({
    'k.yaml': `interval: 1h
sources: [{ name: lab, type: http, url: "${backend.url}/state" }]
auth: { tokens: [{ name: ci, token: ci-token, scopes: [discovery], only: { project: [shop] } }] }`,
  });
  const server = await startKabang(['serve', '--config', 'k.yaml'], { cwd });
  const headers = { authorization: 'Bearer ci-token', 'content-type': 'application/json' };
  const wait = (...args: string[]) =>
    kabang(['wait', '--host', 'a=10.0.0.1', ...args], {
      env: { TERRABOARD_URL: server.url, TERRABOARD_TOKEN: 'ci-token' },
    });

  text = machine('i-new');
  expect((await wait()).code).toBe(0);
  expect((await server.get('/api/hosts/a', { headers })).applications[0].declared.instance_id).toBe('i-new');

  downloads = 0;
  const body = JSON.stringify({ states: ['lab/state'] });
  const answers = await Promise.all(
    Array.from({ length: 50 }, () => server.get('/api/refresh', { method: 'POST', headers, body })),
  );
  expect(answers.flatMap(({ stale }) => stale)).toEqual([]);
  expect(downloads).toBeLessThanOrEqual(2);

  text = undefined;
  expect(await wait('--timeout', '3s')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('has not been read since'),
  });
});
