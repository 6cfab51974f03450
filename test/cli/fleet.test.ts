// check, explain and wait as users run them, on states and on a server.
import { readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { discoveryState } from '../support/catalog.js';
import { tempFolder, writeFiles } from '../support/files.js';
import { kabang, startKabang } from '../support/kabang.js';
import { discoveryAnswer, sendJson, startMock } from '../support/mock-api.js';
import { application, host, stateText } from '../support/states.js';

const web = (ip: string) => stateText([application(), host('web01', { ip })]);
const root = tempFolder({
  'sound/web.tfstate': web('10.0.0.1'),
  'sound/vm.tfstate': stateText([
    { type: 'aws_instance', name: 'vm', attributes: { id: 'i-1', private_ip: '10.0.0.7', tags: { Name: 'stray' } } },
  ]),
  'faulty/web.tfstate': stateText([host('orphan', { ip: '10.0.0.2' })]),
  'live/web.tfstate': web('10.0.0.1'),
  'kabang.yaml': `
sources: [{ name: live, type: local, path: ./live }]
auth:
  tokens:
    - { name: reader, token: reader-token-0123456789, scopes: [read] }
    - { name: pipeline, token: pipeline-token-0123456789, scopes: [discovery] }`,
});
const run = (args: string, env = {}) => kabang(args.split(' '), { cwd: root, env });

describe('on states', () => {
  it('passes with warnings, fails with errors, and writes nothing', async () => {
    const before = readdirSync(root, { recursive: true });
    // A path beats the variable.
    const sound = await run('check sound', { TERRABOARD_URL: 'not a URL' });
    expect(sound).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('0 errors, 1 warning; 1 host and 1 application in 2 states.'),
    });
    const faulty = await run('check faulty --json');
    expect([faulty.code, JSON.parse(faulty.stdout).findings]).toMatchObject([
      1,
      [{ code: 'application-missing', state: 'faulty/web.tfstate' }],
    ]);
    expect(readdirSync(root, { recursive: true })).toEqual(before);
  });

  it('explains why a machine is no host, and what it would be if adopted', async () => {
    expect(await run('explain stray sound')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('aws_instance.vm in sound/vm.tfstate, which no host declares'),
    });
    const { code, stdout } = await run('explain 10.0.0.7 sound --adopt-machines --json');
    expect([code, JSON.parse(stdout).hosts]).toMatchObject([
      0,
      [{ hostname: 'stray', applications: [{ id: 'sound/vm/vm', adopted: true }] }],
    ]);
  });

  it('names the types that look like machines when nothing is adopted', async () => {
    const cwd = tempFolder({
      'a.tfstate': stateText([{ type: 'acme_server', name: 'a', attributes: { ip: '10.0.0.9' } }]),
    });
    const { url } = await startKabang(['serve', cwd, '--adopt-machines'], { cwd });
    const named = /look like machines, but were not adopted: acme_server\.[^]*machines\.types/;
    await expect.poll(async () => (await fetch(`${url}/inventory`)).status).toBe(409);
    expect(await (await fetch(`${url}/inventory`)).text()).toMatch(named);
    for (const args of [`check ${cwd} --adopt-machines`, `doctor --terraboard-url ${url}`]) {
      expect((await run(args)).stdout.replace(/\s+/g, ' ')).toMatch(named);
    }
  });

  it('takes a target of Prometheus for its host', async () => {
    expect(await run('explain web01:9090 sound')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('web01: '),
    });
  });

  it('passes no plan while a source cannot be listed', async () => {
    const cwd = tempFolder({
      'kabang.yaml': 'sources: [{ name: gone, type: local, path: ./gone }]',
      'plan.json': JSON.stringify({ format_version: '1.2', terraform_version: '1.11.4', planned_values: {} }),
    });
    expect(
      await kabang('check --config kabang.yaml --plan plan.json --state gone/new'.split(' '), { cwd }),
    ).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('cannot judge the plan against part of the fleet'),
    });
  });

  it('refuses a plan that is too large', async () => {
    const plan = join(tempFolder({ 'plan.json': '' }), 'plan.json');
    truncateSync(plan, 501 * 2 ** 20);
    expect(await kabang(['check', 'sound', '--plan', plan, '--state', 'sound/new'], { cwd: root })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('larger than 500 MiB'),
    });
  });

  it('waits on the sources of a configuration file', async () => {
    expect(await run('wait --config kabang.yaml --host WEB01')).toMatchObject({
      code: 0,
      stdout: 'Published: WEB01.\n',
    });
  });
});

it.each([
  ['check', 'say which fleet'],
  ['check sound --terraboard-url http://127.0.0.1:1', 'not both'],
  ['check sound --state a/b', '--state goes with --plan'],
  ['check sound --plan sound/web.tfstate --state a/b', 'not a plan'],
  ['explain web01 sound --prometheus-url localhost', '--prometheus-url'],
  ['wait sound --host web01=', 'not an IPv4 or IPv6 address'],
  ['wait sound --host web01 --timeout 5', '--timeout must be a duration'],
  ['wait sound --host web01 --filter env=prod', 'env is not a parameter'],
])('refuses "%s"', async (args, complaint) => {
  expect(await run(args, { TERRABOARD_URL: '' })).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(complaint),
  });
});

describe('on a server', async () => {
  const server = await startKabang(['serve', '--config', join(root, 'kabang.yaml'), '--interval', '200ms']);
  const as = (name: string) => ({ TERRABOARD_URL: server.url, TERRABOARD_TOKEN: `${name}-token-0123456789` });

  it('explains what /api/hosts/{name} does', async () => {
    const served = await server.get('/api/hosts/web01', {
      headers: { authorization: `Bearer ${as('pipeline').TERRABOARD_TOKEN}` },
    });
    expect(JSON.parse((await run('explain web01 --json', as('pipeline'))).stdout)).toEqual({ hosts: [served] });
  });

  it('gives up at once on a wrong token', async () => {
    expect(await run('wait --host web01 --timeout 1h', as('wrong'))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Unauthorized'),
    });
  });

  it('waits for the address of a replacement', async () => {
    const waiting = run('wait --host web01=10.0.0.9 --json', as('pipeline'));
    writeFiles(root, { 'live/web.tfstate': web('10.0.0.9') });
    expect(JSON.parse((await waiting).stdout)).toMatchObject({
      published: true,
      hosts: [{ hostname: 'web01', ip: '10.0.0.9' }],
    });
  });

  it('names the lock when time is up, if the token may see it', async () => {
    writeFiles(root, {
      'live/.web.tfstate.lock.info': JSON.stringify({ ID: '1', Who: 'runner@ci', Operation: 'OperationTypeApply' }),
    });
    const timeOut = async (name: string) => {
      const { code, stdout } = await run('wait --host web02 --timeout 1s', as(name));
      return `${code} ${stdout}`;
    };
    await expect
      .poll(() => timeOut('reader'))
      .toMatch(/^1 .*No state declares it.*live\/web.tfstate is locked by runner@ci.*Timed out after 1s/s);
    await expect.poll(() => timeOut('pipeline')).toContain('takes a token with the read scope');
  });
});

it('keeps waiting through a server that is not ready, and through changes that do not help', async () => {
  const answers = [
    undefined,
    discoveryAnswer(),
    discoveryAnswer({ revision: 'r2', full: false, states: [discoveryState('s/1', [host('web01')])] }),
  ];
  const mock = await startMock((request, response) => {
    if (request.method === 'POST') return sendJson(response, { revision: 'r2', stale: [] });
    const answer = answers.shift();
    sendJson(response, answer ?? { error: 'Not ready', details: 'reading' }, answer ? 200 : 503);
  });
  const { code } = await run(`wait --host web01 --terraboard-url ${mock.url}`);
  expect([code, answers]).toEqual([0, []]);
});
