import { join } from 'node:path';
import pg from 'pg';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { tempFolder, writeFiles } from '../support/files.js';
import { KABANG, startKabang } from '../support/kabang.js';
import { startLink } from '../support/link.js';
import { startPostgres } from '../support/postgres.js';
import { start } from '../support/processes.js';
import { describeWith } from '../support/programs.js';
import { application, host, stateText } from '../support/states.js';
import type { Postgres } from '../support/stores.js';

describeWith(['initdb'], 'replicas on one PostgreSQL', () => {
  let postgres: Postgres;
  let replicas: Awaited<ReturnType<typeof startReplica>>[];

  /** Each has its own copy of the source, which shows whose writes reach the store. */
  async function startReplica(...hosts: string[]) {
    const folder = join(tempFolder(), 'lab');
    const declare = (...names: string[]) =>
      writeFiles(folder, { 'web.tfstate': stateText([application(), ...names.map((name) => host(name))]) });
    declare(...hosts);
    const url = new URL(postgres.url);
    const link = await startLink(Number(url.port));
    url.port = String(link.port);
    const server = await startKabang(['serve', folder, '--database-url', url.href, '--interval', '200ms']);
    const store = async () => (await server.get('/api/status')).store;
    const targets = async () => (await server.get('/http-sd'))[0].targets;
    return { ...server, link, declare, store, targets };
  }

  const all = <T>(ask: (replica: (typeof replicas)[number]) => Promise<T>) => Promise.all(replicas.map(ask));
  const syncing = () => all(async ({ store }) => (await store()).syncing);

  beforeAll(async () => {
    postgres = await startPostgres();
    replicas = [await startReplica('a'), await startReplica('a')];
  });

  test('one syncs, and all serve the same revision and bytes', async () => {
    expect(await syncing()).toEqual([true, false]);
    replicas[0].declare('a', 'b');
    const { revision, sources } = await replicas[1].get('/api/sync', { method: 'POST' });
    expect(sources).toEqual([{ name: 'lab', done: true, error: null }]);
    expect(await all(({ targets }) => targets())).toEqual([
      ['a', 'b'],
      ['a', 'b'],
    ]);
    for (const path of [
      '/http-sd',
      '/inventory',
      '/api/resources',
      '/api/events',
      `/http-sd?at=${new Date().toISOString()}`,
      `/api/resources?view=discovery&since=${revision}`,
    ]) {
      const [first, second] = await all(async ({ url }) => (await fetch(url + path)).text());
      expect(second).toBe(first);
    }
    expect(await postgres.query("select distinct schemaname from pg_tables where tablename = 'states'")).toEqual([
      { schemaname: 'kabang' },
    ]);
  });

  test('when it is cut off another takes over, and the old one can no longer write', async () => {
    const [old, next] = replicas;
    old.link.setSilent(true);
    old.declare('a', 'stale');
    next.declare('a', 'fresh');
    await expect.poll(next.targets).toEqual(['a', 'fresh']);
    expect(await old.targets()).toEqual(['a', 'b']);
    await expect.poll(old.store).toMatchObject({ syncing: false, error: expect.stringMatching(/timeout/) });

    const { revision } = await next.get('/api/status');
    old.link.setSilent(false);
    await expect.poll(old.targets).toEqual(['a', 'fresh']);
    await expect.poll(syncing).toEqual([false, true]);
    expect(await all(async ({ get }) => (await get('/api/status')).revision)).toEqual([revision, revision]);
    const [events, others] = await all(({ get }) => get('/api/events'));
    expect(others).toEqual(events);
    expect(events.events.map(({ type, host }: any) => `${type} ${host}`)).toEqual([
      'host.added b',
      'host.removed b',
      'host.added fresh',
    ]);
  });

  test('while the database is away, SD and the inventory answer from memory', async () => {
    replicas[0].declare('a', 'fresh');
    await postgres.stop();
    await expect.poll(() => all(async ({ store }) => (await store()).error !== null)).toEqual([true, true]);
    for (const { targets, get, url, declare } of replicas) {
      declare('a', 'later');
      expect(await targets()).toEqual(['a', 'fresh']);
      expect(Object.keys((await get('/inventory'))._meta.hostvars)).toEqual(['a', 'fresh']);
      for (const path of ['/api/resources', '/api/events', `/http-sd?at=${new Date().toISOString()}`]) {
        expect((await fetch(url + path)).status, path).toBe(503);
      }
      expect((await fetch(`${url}/api/hosts/b`)).status).toBe(404);
    }
    await postgres.start();
    await expect
      .poll(() => all(({ targets }) => targets()))
      .toEqual([
        ['a', 'later'],
        ['a', 'later'],
      ]);
    await expect.poll(() => all(async ({ store }) => (await store()).error)).toEqual([null, null]);
  });

  test('once a newer release has migrated the store, they leave the lock to it', async () => {
    await postgres.query('update kabang.head set format = format + 1');
    const newer = new pg.Client(postgres.url);
    await newer.connect();
    await newer.query("set lock_timeout = '60s'; select pg_advisory_lock(x'6b626e67'::int, 1)");
    await expect.poll(syncing).toEqual([false, false]);
    await newer.query('update kabang.head set format = format - 1');
    await newer.end();
    await expect.poll(syncing).toContain(true);
  });

  test('SIGTERM ends one that is still waiting for the database', async () => {
    const other = new pg.Client(postgres.url);
    await other.connect();
    onTestFinished(() => other.end());
    await other.query("select pg_advisory_lock(x'6b626e67'::int, 2)");
    const args = ['serve', tempFolder(), '--listen', '127.0.0.1:0', '--database-url', postgres.url];
    const starting = start(process.execPath, [KABANG, ...args]);
    await starting.until(
      async () => (await postgres.query('select 1 from pg_locks where objid = 2 and not granted')).length,
    );
    expect(await starting.stop()).toBe(0);
  });

  test('when it is killed another takes over', async () => {
    const [leader, follower] = (await syncing())[0] ? replicas : replicas.toReversed();
    await leader.stop('SIGKILL');
    follower.declare('a', 'last');
    await expect.poll(follower.targets).toEqual(['a', 'last']);
    expect(follower.output.stderr).not.toContain('postgres-password');
    expect(await follower.stop()).toBe(0);
  });
});
