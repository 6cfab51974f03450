// The recipes of docs/operations.md, taken from the page and run against a server that is at work.
import { copyFileSync, cpSync, mkdirSync, readFileSync, realpathSync, renameSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import pg from 'pg';
import { expect, test } from 'vitest';
import { ROOT, tempFolder, writeFiles } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { startPostgres } from '../support/postgres.js';
import { succeed } from '../support/processes.js';
import { describeWith, program } from '../support/programs.js';
import { application, host, stateText } from '../support/states.js';
import { newDatabase } from '../support/stores.js';

const PAGE = readFileSync(join(ROOT, 'docs/operations.md'), 'utf8');
const recipe = (pattern: RegExp) => pattern.exec(PAGE)![0];

const VERSIONS = '/api/state/versions?id=lab/web.tfstate';

interface Store {
  flags: string[];
  backUp(): unknown;
  /** Gives the flags of the restored store. */
  restore(): Promise<string[]> | string[];
}

async function expectRoundTrip(store: Store) {
  const folder = join(tempFolder(), 'lab');
  const declare = (...names: string[]) =>
    writeFiles(folder, { 'web.tfstate': stateText([application(), ...names.map((name) => host(name))]) });
  const plan = { method: 'POST', body: JSON.stringify({ lineage: 'lineage-1', plan_json: { planned_values: {} } }) };

  declare('a');
  const first = await startKabang(['serve', folder, ...store.flags]);
  declare('a', 'b');
  await first.get('/api/sync', { method: 'POST' });
  expect(await first.get('/api/plans?return=id', plan)).toEqual({ id: 1 });
  const plans = await first.get('/api/plans');
  await store.backUp();
  declare('a', 'b', 'c');
  const { revision: lost } = await first.get('/api/sync', { method: 'POST' });
  await first.stop();

  // With the source away, or only its empty mount point there, the backup's smaller fleet must not be served.
  renameSync(folder, `${folder}-away`);
  const config = tempFolder({ 'k.yaml': `sources: [{ name: lab, type: local, path: ${folder} }]` });
  const flags = ['serve', '--config', join(config, 'k.yaml'), ...(await store.restore())];
  const second = await startKabang(flags, { ready: false });
  for (const prepare of [() => {}, () => mkdirSync(folder)]) {
    prepare();
    await second.get('/api/sync', { method: 'POST' });
    for (const route of ['/http-sd', '/inventory', '/readyz'])
      expect((await fetch(second.url + route)).status).toBe(503);
  }
  expect(await (await fetch(`${second.url}/http-sd`)).text()).toContain('restored or copied');
  expect(await second.get('/api/plans')).toEqual(plans);
  expect((await second.get(VERSIONS)).versions).toHaveLength(2);

  renameSync(`${folder}-away`, folder);
  await second.get('/api/sync', { method: 'POST' });
  expect((await second.get('/http-sd'))[0].targets).toEqual(['a', 'b', 'c']);
  expect(await second.get(`/api/resources?view=discovery&since=${lost}`)).toMatchObject({ full: true });
  expect(await second.get('/api/plans?return=id', plan)).toEqual({ id: 2 });

  // From here on it is the original, and an ordinary restart serves at once, even after a kill.
  await second.stop('SIGKILL');
  renameSync(folder, `${folder}-away`);
  expect((await (await startKabang(flags)).get('/http-sd'))[0].targets).toEqual(['a', 'b', 'c']);
}

test('a live SQLite store is saved whole by the recipe, and not by copying its file', async () => {
  const [live, restored, copies] = [tempFolder(), tempFolder(), tempFolder()];
  await expectRoundTrip({
    flags: ['--data-dir', live],
    backUp() {
      const store = new DatabaseSync(join(live, 'store.db'), { readOnly: true });
      store.exec(recipe(/vacuum into '[^']+'/).replace(/'.*'/, `'${copies}/backup.db'`));
      store.close();

      copyFileSync(join(live, 'store.db'), join(copies, 'copy.db'));
      const copy = new DatabaseSync(join(copies, 'copy.db'));
      expect(() => copy.prepare('select * from plans')).toThrow('no such table');
      copy.close();
    },
    restore() {
      copyFileSync(join(copies, 'backup.db'), join(restored, 'store.db'));
      return ['--data-dir', restored];
    },
  });
});

test.each([
  ['its file', (from: string, to: string) => copyFileSync(join(from, 'store.db'), join(to, 'store.db'))],
  ['its whole folder', (from: string, to: string) => cpSync(from, to, { recursive: true, preserveTimestamps: true })],
])('a SQLite store is known for a backup when %s is copied over the live one', async (_, copy) => {
  const [live, backup] = [tempFolder(), tempFolder()];
  await expectRoundTrip({
    flags: ['--data-dir', live],
    backUp() {
      const store = new DatabaseSync(join(live, 'store.db'));
      store.exec('pragma wal_checkpoint(truncate)');
      store.close();
      copy(live, backup);
    },
    restore: () => (copy(backup, live), ['--data-dir', live]),
  });
});

describeWith(['initdb'], 'a live PostgreSQL store', () => {
  test('is used, dumped and restored by a role that owns only its schema', async () => {
    const postgres = await startPostgres();
    await postgres.query(recipe(/^create role .*/m));

    async function emptyStore() {
      const url = new URL(await newDatabase(postgres));
      const administrator = new pg.Client(url.href);
      await administrator.connect();
      await administrator.query(recipe(/^create schema .*/m)).finally(() => administrator.end());
      return Object.assign(url, { username: 'kabang', password: 'PASSWORD' }).href;
    }

    const cwd = tempFolder();
    const PATH = [dirname(realpathSync(program('initdb'))), process.env.PATH].join(delimiter);
    const shell = (command: string, url: string) =>
      succeed('sh', ['-c', command], { cwd, env: { PATH, DATABASE_URL: url } });
    const live = await emptyStore();
    await expectRoundTrip({
      flags: ['--database-url', live],
      backUp: () => shell(recipe(/^pg_dump .*/m), live),
      async restore() {
        const restored = await emptyStore();
        await shell(recipe(/^pg_restore .*/m), restored);
        return ['--database-url', restored];
      },
    });
  });
});
