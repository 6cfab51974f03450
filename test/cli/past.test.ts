// hosts, history and explain, as they are used after an incident.
import { beforeAll, describe, expect, it } from 'vitest';
import { createClient } from '../../core/client/index.js';
import { tempFolder, writeFiles } from '../support/files.js';
import { startIncident, WHO } from '../support/incident.js';
import { kabang, startKabang } from '../support/kabang.js';
import { application, host, stateText } from '../support/states.js';

let server: Awaited<ReturnType<typeof startIncident>>;
beforeAll(async () => void (server = await startIncident()));

const run = (...args: string[]) => kabang(args, { env: { TERRABOARD_URL: server.url, TZ: 'Asia/Seoul' } });
const cells = (table: string) =>
  table
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ {2,}/));
const failure = (code: number, text: string) => ({ code, stdout: '', stderr: expect.stringContaining(text) });

describe('hosts', () => {
  it('lists the present as a table, from a server or from states', async () => {
    const { stdout, stderr } = await run('hosts');
    expect(cells(stdout)).toEqual([
      ['HOST', 'IP', 'STATUS', 'ENVIRONMENT', 'ZONE', 'APPLICATION', 'STATE', 'NOTES'],
      ['db01', '10.0.0.20', 'active', '-', '-', 'shop/web/db', 'lab/web.tfstate', '-'],
      ['web01', '10.0.0.9', 'active', 'prod', '-', 'shop/web/api', 'lab/web.tfstate', '-'],
    ]);
    expect(stderr).toBe('2 hosts.\n');
    expect((await run('hosts', server.folder)).stdout).toBe(stdout);
  });

  it('lists the past for a local time, which it echoes', async () => {
    const local = new Date(Date.parse(server.before) + 9 * 3_600_000).toISOString().replace('T', ' ').slice(0, -1);
    const { stdout, stderr } = await run('hosts', '--at', local, '--filter', 'application=api', '--csv');
    expect(stdout.split('\n').slice(1)).toEqual([
      'web01,10.0.0.1,active,prod,,shop/web/api,lab/web.tfstate,',
      'web02,10.0.0.2,active,prod,,shop/web/api,lab/web.tfstate,',
      '',
    ]);
    expect(stderr).toContain(`+09:00 in Asia/Seoul, or ${server.before}`);
  });

  it('never passes off a time that it cannot answer as an empty fleet', async () => {
    expect(await run('hosts', '--at', '2d')).toMatchObject(failure(1, 'before the journal, which runs from'));
    expect(await run('hosts', '--at', 'Tuesday')).toMatchObject(failure(2, 'is not a time such as'));
    expect(await run('hosts', '--at', '1h', server.folder)).toMatchObject(failure(2, '--at needs a server'));
  });
});

describe('history', () => {
  it("tells of an application's hosts, with times that --at takes", async () => {
    const [, ...rows] = cells((await run('history', 'shop/web/api')).stdout);
    expect(rows.map((row) => row.slice(1))).toEqual([
      ['host.changed', 'web01', 'prod', 'lab/web.tfstate', '2', WHO, 'ip: 10.0.0.1 -> 10.0.0.9'],
      ['host.removed', 'web02', 'prod', 'lab/web.tfstate', '3', WHO, expect.stringContaining('ip: 10.0.0.2')],
    ]);
    const then = JSON.parse((await run('hosts', '--json', '--filter', 'application=api', '--at', rows[0]![0]!)).stdout);
    expect(then.hosts.map(({ ip }: any) => ip)).toEqual(['10.0.0.9', '10.0.0.2']);
  });

  it('keeps the newest, and says that there are more', async () => {
    const { stdout, stderr } = await run('history', 'api', '--limit', '1', '--json');
    expect(JSON.parse(stdout)).toMatchObject({ events: [{ host: 'web02' }], more: true });
    expect(stderr).toContain('There are earlier ones');
  });

  it('tells a host that went, one that never changed, and a slip apart', async () => {
    expect(await run('history', 'web02')).toMatchObject({ code: 0, stdout: expect.stringContaining('host.removed') });
    expect(await run('history', 'db01')).toMatchObject(failure(0, '0 changes of the host db01.\nChanges from before'));
    expect(await run('history', 'db02')).toMatchObject(failure(1, 'Near names: db01'));
    expect(await run('history', 'shop/web/apj')).toMatchObject(failure(1, 'There is no application'));
  });
});

describe('explain', () => {
  it('says when a host went, and traces it as it was', async () => {
    expect(await run('explain', 'web02')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(`It was removed at .*\\+09:00, with serial 3 of lab/web.tfstate, by ${WHO}`),
    });
    expect(await run('explain', 'web02', '--at', server.before)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/web02:9090.*As of .*, web02: 3 targets/s),
    });
  });

  it('follows an address to the host that had it last, and to all that had it then', async () => {
    const { code, stdout } = await run('explain', '10.0.0.1:9090');
    expect([code, stdout]).toEqual([0, expect.stringMatching(/10.0.0.1 was the address of web01, until.*10.0.0.9/s)]);
    const then = JSON.parse((await run('explain', '10.0.0.2', '--at', server.before, '--json')).stdout);
    expect(then.hosts.map(({ hostname }: any) => hostname)).toEqual(['orphan', 'web02']);
  });
});

it('hosts and history go on past the 10,000 rows of one answer', { timeout: 120_000 }, async () => {
  const folder = tempFolder({ 'big.tfstate': stateText([application()]) });
  const big = await startKabang(['serve', folder]);
  const names = Array.from({ length: 10_002 }, (_, at) => `h${10_000 + at}`);
  writeFiles(folder, { 'big.tfstate': stateText([application(), ...names.map((name) => host(name))], { serial: 2 }) });
  await big.get('/api/sync', { method: 'POST' });
  const { time } = await big.until(async () => (await big.get('/api/events?limit=1')).events[0]);
  async function column(at: number, ...args: string[]) {
    const { stdout } = await kabang([...args, '--csv'], { env: { TERRABOARD_URL: big.url } });
    return stdout
      .trimEnd()
      .split('\n')
      .slice(1)
      .map((line) => line.split(',')[at]);
  }
  expect(await column(0, 'hosts', '--at', time)).toEqual(names);
  expect(await column(2, 'history', 'api', '--limit', '10001')).toEqual(names.slice(1));
});

it('the client reads a past inventory, and follows events from a cursor', async () => {
  const client = createClient({ url: server.url });
  expect((await client.inventory({ at: server.before }))._meta.hostvars).toHaveProperty('web02');
  const { next: since } = await client.events({ order: 'desc', limit: 0 });
  const first = client.followEvents({ since, type: 'host.removed' })[Symbol.asyncIterator]().next();
  await server.apply(4, []);
  expect((await first).value).toMatchObject({ host: 'web01', serial: 4 });
});
