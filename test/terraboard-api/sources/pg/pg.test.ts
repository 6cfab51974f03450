import { once } from 'node:events';
import { chmodSync, chownSync, statSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { openDatabase } from '../../../../terraboard-api/store/database.js';
import { failureOf, openWith } from '../../../support/backends/backend.js';
import { startPg } from '../../../support/backends/pg.js';
import { afterFile } from '../../../support/cleanup.js';
import { tempFolder, writeFiles } from '../../../support/files.js';
import { selfSigned } from '../../../support/http.js';
import { describeWith } from '../../../support/programs.js';
import { conformance, FIRST } from '../conformance.js';
import { followsTerraform } from '../terraform.js';

it('closes while a server leaves its connection unanswered', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const url = `postgres://kim@127.0.0.1:${(silent.address() as AddressInfo).port}/states`;
  const source = await openWith({ type: 'pg', url, timeout: '1h' });
  const failure = failureOf(source.list());
  await once(silent, 'connection');
  await source.source.close!();
  expect((await failure).message).toMatch(/^cannot list/);
  await once(silent.close(), 'close');
});

/** Declines TLS, and notes what each connection sends first. 127.1 is loopback too, but Kabang takes it for a name. */
async function serverWithoutTls() {
  const greetings: string[] = [];
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .once('data', (first) => {
        greetings.push(first.length === 8 ? 'TLS' : 'clear');
        socket.end(first.length === 8 ? 'N' : '');
      }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterFile(() => server.close());
  return { greetings, port: (server.address() as AddressInfo).port };
}

it.each([
  ['127.1', '', ['TLS'], ['TLS']],
  ['127.1', '?sslmode=disable', ['clear'], ['clear']],
  ['127.0.0.1', '', ['TLS', 'clear'], ['clear']],
  ['127.0.0.1', '?sslmode=verify-full', ['TLS', 'TLS'], ['TLS']],
])('to %s%s, a source tries %j and the store %j', async (host, query, ofSource, ofStore) => {
  const { greetings, port } = await serverWithoutTls();
  const url = `postgres://kim@${host}:${port}/states${query}`;
  const failures = [await failureOf((await openWith({ type: 'pg', url })).list())];
  expect(greetings.splice(0)).toEqual(ofSource);
  failures.push(await failureOf(openDatabase({ type: 'postgresql', url }, 'read')));
  expect(greetings).toEqual(ofStore);
  for (const { message } of failures) expect(message.includes('put sslmode=disable in')).toBe(ofStore[0] === 'TLS');
});

describeWith(['initdb', 'terraform'], 'pg source, on PostgreSQL', () => {
  let server: Awaited<ReturnType<typeof startPg>>;
  beforeAll(async () => {
    server = await startPg();
  });

  conformance(() => server, { permission: 'credentials', versions: false, web: false, holder: 'postgres' });

  it('follows real Terraform with nothing but SELECT', async () => {
    const { settings, ownerUrl } = await server.area();
    const backend = `backend "pg" {\n conn_str = "${ownerUrl}"\n schema_name = "web"\n }`;
    await followsTerraform({ backend, settings, paths: ['web/default', 'web/staging'] });
  });

  it.each([
    ['may not read', 'REVOKE SELECT ON db.states FROM reader', /permission denied.*SELECT/],
    ['may not enter', 'REVOKE USAGE ON SCHEMA db FROM reader', /permission denied.*USAGE/],
    ['sees through row-level security', 'ALTER TABLE db.states ENABLE ROW LEVEL SECURITY', /row-level security/],
  ])('reports a schema that the role %s as a gap, until it is excluded', async (_, statement, cause) => {
    const area = await server.area();
    for (const schema of ['web', 'db']) await area.put(schema, FIRST);
    await area.query(statement);
    const states = [{ path: 'web/default' }];
    expect(await (await openWith(area.settings)).list()).toMatchObject({
      states,
      gaps: [expect.stringMatching(cause)],
    });
    expect(await (await openWith({ ...area.settings, exclude: 'db/' })).list()).toMatchObject({ states, gaps: [] });
  });

  it('keeps to the schemas that are named, and to tables that hold states', async () => {
    const area = await server.area();
    await area.query('CREATE TABLE public.states (code text, name text)');
    await expect((await openWith(area.settings)).list()).rejects.toThrow('no schema has a table "states"');
    for (const schema of ['web', 'db']) await area.put(schema, FIRST, 'a/b');
    expect(await (await openWith(area.settings)).paths()).toEqual(['db/a%2Fb', 'web/a%2Fb']);
    const source = await openWith({ ...area.settings, schemas: ['web', 'gone'] });
    expect(await source.list()).toMatchObject({
      states: [{ workspace: 'a/b' }],
      gaps: [expect.stringContaining('gone')],
    });
    expect(await source.text('web/a%2Fb')).toBe(FIRST);
  });

  it('reads a state of several pieces, which part inside a character', async () => {
    const area = await server.area();
    const text = Array.from({ length: 2 ** 17 }, (_, at) => `${at}${'한'.repeat(5)}`).join('');
    const path = await area.put('web', text);
    expect((await (await openWith(area.settings)).text(path)) === text).toBe(true);
  });

  it('sees the lock of a large id, and none of another database', async () => {
    const [area, other] = [await server.area(), await server.area()];
    await area.put('web', FIRST);
    await area.query('ALTER SEQUENCE global_states_id_seq RESTART 5000000000');
    await area.lock(await area.put('db', FIRST));
    await other.lock(await other.put('web', FIRST));
    const { states } = await (await openWith(area.settings)).list();
    expect(states.filter(({ lock }) => lock).map(({ path }) => path)).toEqual(['db/default']);
    expect(states.find(({ lock }) => lock)!.lock).toEqual({ who: 'postgres', info: expect.stringMatching(/pid \d+$/) });
  });

  it('gives up on a query when its signal aborts, and goes on afterwards', async () => {
    const area = await server.area();
    const path = await area.put('web', FIRST);
    const source = await openWith({ ...area.settings, concurrency: 1 });
    await area.query('BEGIN; LOCK TABLE web.states');
    const controller = new AbortController();
    const failure = failureOf(source.source.read(path, controller.signal));
    await expect.poll(async () => (await area.query('SELECT FROM pg_locks WHERE NOT granted')).rowCount).toBe(1);
    controller.abort();
    expect((await failure).message).toContain('timeout');
    await area.query('COMMIT');
    expect(await source.text(path)).toBe(FIRST);
  });

  it('trusts a private CA, and reads sslmode as Terraform does', async () => {
    const area = await server.area();
    const path = await area.put('web', FIRST);
    const unsaid = { type: 'pg', url: area.settings.url.replace('?sslmode=disable', '') };
    expect(await (await openWith(unsaid)).paths()).toEqual([path]);
    const { key, cert } = selfSigned();
    const data: string = (await area.query('SHOW data_directory')).rows[0].data_directory;
    writeFiles(data, { 'server.key': key, 'server.crt': cert });
    for (const file of ['server.key', 'server.crt']) {
      chownSync(join(data, file), statSync(data).uid, statSync(data).gid);
      chmodSync(join(data, file), 0o600);
    }
    await area.query('ALTER SYSTEM SET ssl = on');
    const resume = await area.stop();
    await resume();

    expect(await (await openWith(unsaid)).paths()).toEqual([path]);
    const sessions = `SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'reader'`;
    expect((await area.query(sessions)).rows).toEqual([{ ssl: true }]);

    const folder = tempFolder({ 'ca.pem': cert, 'other.pem': selfSigned().cert });
    const withMode = async (mode: string, more = {}) => {
      const url = area.settings.url.replace('127.0.0.1', 'localhost').replace('disable', mode);
      return (await openWith({ type: 'pg', url, ...more }, { folder })).paths();
    };
    expect(await withMode('require')).toEqual([path]);
    expect(await withMode('verify-full', { 'ca-file': 'ca.pem' })).toEqual([path]);
    await expect(withMode('verify-full')).rejects.toThrow('set ca-file');

    const url = area.settings.url.replace('127.0.0.1', 'localhost');
    const mistrusting = await openWith({ type: 'pg', url, 'ca-file': 'other.pem' }, { folder });
    await expect(mistrusting.paths()).rejects.toThrow('certificate');
    writeFiles(folder, { 'other.pem': cert });
    mistrusting.credentials[0].renew();
    expect(await mistrusting.paths()).toEqual([path]);
  });

  it('refuses a standby, where every state would look unlocked', async () => {
    const area = await server.area();
    const path = await area.put('web', FIRST);
    const data: string = (await area.query('SHOW data_directory')).rows[0].data_directory;
    const resume = await area.stop();
    writeFiles(data, { 'standby.signal': '' });
    await resume();
    await expect((await openWith(area.settings)).list()).rejects.toThrow('a standby does not show locks');
    expect(await (await openWith({ ...area.settings, locks: false })).paths()).toEqual([path]);
    await area.query('SELECT pg_promote()');
  });
});
