// The recipes of docs/operations.md, taken from the page and run against a server that is at work.
import { copyFileSync, readFileSync, realpathSync, renameSync } from 'node:fs';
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
  const plan = { method: 'POST', body: JSON.stringify({ lineage: 'lineage-1', plan_json: { format_version: '1.2' } }) };
  const kept = ['/http-sd', '/inventory', '/api/state/versions?id=lab/web.tfstate', '/api/plans'];

  declare('a');
  const first = await startKabang(['serve', folder, ...store.flags]);
  declare('a', 'b');
  await first.get('/api/sync', { method: 'POST' });
  expect(await first.get('/api/plans?return=id', plan)).toEqual({ id: 1 });
  const saved = await Promise.all(kept.map((path) => first.get(path)));
  await store.backUp();
  declare('a', 'b', 'c');
  const { revision: lost } = await first.get('/api/sync', { method: 'POST' });
  await first.stop();

  // With the source away, the answers can come only from the backup.
  renameSync(folder, `${folder}-away`);
  const config = tempFolder({ 'k.yaml': `sources: [{ name: lab, type: local, path: ${folder} }]` });
  const second = await startKabang(['serve', '--config', join(config, 'k.yaml'), ...(await store.restore())]);
  await expect.poll(async () => (await second.get('/api/status')).sources[0].last_error).toBeTruthy();
  expect(await Promise.all(kept.map((path) => second.get(path)))).toEqual(saved);
  expect(saved[0][0].targets).toEqual(['a', 'b']);

  renameSync(`${folder}-away`, folder);
  await second.get('/api/sync', { method: 'POST' });
  expect((await second.get('/http-sd'))[0].targets).toEqual(['a', 'b', 'c']);
  expect(await second.get(`/api/resources?view=discovery&since=${lost}`)).toMatchObject({ full: true });
  expect(await second.get('/api/plans?return=id', plan)).toEqual({ id: 2 });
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
