import { sql } from 'kysely';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SourceError } from '../../../terraboard-api/sources/source.js';
import { parseExact, stringifyExact } from '../../../terraboard-api/state/json.js';
import { headOfVersion, readLines } from '../../../terraboard-api/store/contents.js';
import { describeLocation, openDatabase, type StoreLocation } from '../../../terraboard-api/store/database.js';
import { inspectStore } from '../../../terraboard-api/store/inspect.js';
import { FORMAT } from '../../../terraboard-api/store/migrations.js';
import { compress, countHashes } from '../../../terraboard-api/store/packing.js';
import { openStore } from '../../../terraboard-api/store/store.js';
import { Backfill } from '../../../terraboard-api/sync/backfill.js';
import { stateFixture, tempFolder } from '../../support/files.js';
import { host, stateText } from '../../support/states.js';
import { storedText } from '../../support/stored-text.js';
import { describeStores } from '../../support/stores.js';
import { Backend, openSync, type SyncOptions } from '../../support/sync.js';

const PATH = 'web.tfstate';
const fleet = (...names: string[]) => stateText(names.map((name) => host(name)));

async function readState(db, version: number) {
  const resources: any[] = [];
  for await (const line of readLines(db, version)) resources.push(parseExact(line));
  return { ...(await headOfVersion(db, version)), resources };
}

async function open(backend: Backend, options: SyncOptions) {
  const sync = await openSync(backend, options);
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= sync.close());
  onTestFinished(close);
  const apply = (text: string, modifiedAt?: Date) => (backend.write(PATH, text, modifiedAt), sync.cycle());
  return { ...sync, close, apply };
}

async function look(location: StoreLocation) {
  const { db, close } = await openDatabase(location, 'read');
  onTestFinished(close);
  const versions = () => db.selectFrom('versions').selectAll().orderBy('modified_at').orderBy('id').execute();
  return {
    db,
    versions,
    /** The names in each version, oldest first. */
    async history() {
      const states = await Promise.all((await versions()).map(({ id }) => readState(db, id)));
      return states.map(({ resources }) => resources.map(({ name }) => name).join(''));
    },
    async instances() {
      return (await db.selectFrom('packs').select('hashes').execute()).reduce(
        (sum, row) => sum + countHashes(row.hashes),
        0,
      );
    },
    everything: () => storedText(location),
  };
}

describeStores('the store', (newLocation) => {
  test('keeps a version for each change of content, and shares unchanged instances between versions', async () => {
    const location = await newLocation();
    const { apply } = await open(new Backend(), { location });
    for (const [at, names] of ['ab', 'abc', 'abc', '', 'ac', 'ab'].entries())
      await apply(fleet(...names.split('')), new Date(1000 * at));
    const stored = await look(location);
    expect(await stored.history()).toEqual(['ab', 'abc', '', 'ac', 'ab']);
    expect(await stored.instances()).toBe(3);
    expect((await stored.versions()).map((row) => [row.name, row.superseded_at === null])).toEqual([
      ['v1', false],
      ['v2', false],
      ['v4', false],
      ['v5', false],
      ['v6', true],
    ]);
  });

  test('tells two contents with one lineage and serial apart, and orders an old copy by its return', async () => {
    const location = await newLocation();
    const { apply } = await open(new Backend(), { location });
    await apply(stateFixture('same-serial-a.tfstate').toString(), new Date(2000));
    await apply(stateFixture('same-serial-b.tfstate').toString(), new Date(1000));
    const [a, b] = await (await look(location)).versions();
    expect([a.name, b.name, b.lineage, b.serial]).toEqual(['v1', 'v2', a.lineage, a.serial]);
  });

  test('gives back exact numbers and any text', async () => {
    const location = await newLocation();
    const { apply } = await open(new Backend(), { location });
    const attributes = '{"big":9007199254740993,"__proto__":"\\u0000\\ud800\\n한글"}';
    const text = stateText([{ type: 't', name: 'n', attributes: {} }], {
      lineage: `\0${'x'.repeat(9000)}`,
      serial: 2 ** 40,
    });
    expect((await apply(text.replace('"attributes": {}', `"attributes": ${attributes}`))).codes).toEqual([]);
    const { db, versions } = await look(location);
    const state = await readState(db, (await versions())[0].id);
    expect([state.serial, stringifyExact(state.resources[0].attributes)]).toEqual([2 ** 40, attributes]);
  });

  test('fetches the older versions of a backend once, up to the limit', async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    for (const [at, text] of [fleet('a'), fleet('b'), '{"cut', fleet('c'), fleet('d')].entries())
      backend.write(PATH, text, new Date(1000 * at));
    const sync = await open(backend, { location, backfill: 4 });
    const { revision } = await sync.cycle();
    for (const calls of [
      { read: 3, versions: 1 },
      { read: 0, versions: 0 },
    ]) {
      backend.calls = { list: 0, read: 0, versions: 0 };
      const backfill = new Backfill(sync, sync.sources[0]);
      backfill.resume();
      await backfill.finished();
      expect(backend.calls).toMatchObject(calls);
    }
    expect(await (await look(location)).history()).toEqual(['b', 'c', 'd']);
    expect(await sync.cycle()).toMatchObject({ revision, hosts: ['d'] });
  });

  test('counts the age of an older version from when it was replaced, and gets past one that is archived', async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);
    for (const [name, days] of Object.entries({ a: 400, b: 300, c: 1 }))
      backend.write(PATH, fleet(name), daysAgo(days));
    const read = backend.read.bind(backend);
    backend.read = async (...args) => (args[2] === 'v1' ? Promise.reject(new SourceError('archived')) : read(...args));
    const sync = await open(backend, { location, backfill: 20 });
    await sync.cycle();
    const stopping = new AbortController();
    const log = Object.assign(Object.create(sync.log), { warn: () => stopping.abort() });
    const backfill = new Backfill({ ...sync, log, signal: stopping.signal }, sync.sources[0]);
    backfill.resume();
    await backfill.finished();

    const stored = await look(location);
    await sync.store.expire(sync.term, daysAgo(2).getTime());
    expect(await stored.history()).toEqual(['b', 'c']);
    await sync.store.expire(sync.term, Date.now());
    expect(await stored.history()).toEqual(['c']);
  });

  test('expires superseded versions and whatever only they used, never the current one', async () => {
    const location = await newLocation();
    const { apply, store, term } = await open(new Backend(), { location });
    await apply(stateText([host('a'), host('b')], { lineage: 'old' }), new Date(1000));
    await apply(fleet('a', 'c'), new Date(2000));
    const stored = await look(location);
    await store.expire(term, Date.now() - 60_000);
    expect(await stored.history()).toEqual(['ab', 'ac']);
    await store.expire(term, Date.now() + 1);
    expect([await stored.history(), await stored.instances()]).toEqual([['ac'], 2]);
    expect(await stored.db.selectFrom('lineages').select('lineage').execute()).toEqual([{ lineage: 'lineage-1' }]);
  });

  test('applies changed redaction rules to history, held declarations and plans, with the backend down', async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    const licensed = (name: string) =>
      stateText([host(name, { labels: { licence: `SECRET-${name}` } })], {
        outputs: { licence: { value: 'SECRET-output' } },
      });
    const first = await open(backend, { location });
    await first.apply(licensed('a'));
    backend.locked.add(PATH);
    const before = await first.apply(licensed('b'));
    const plan = compress(JSON.stringify({ format_version: '1.2', variables: { licence: { value: 'SECRET-plan' } } }));
    await first.store.addPlan({
      lineage: 'l',
      details: '{}',
      summary: '{}',
      secrets: null,
      data: plan,
      redaction: 'old',
    });
    const stored = await look(location);
    expect(new Set((await stored.everything()).match(/SECRET-\w+/g)).size).toBe(4);
    await first.close();

    backend.down = true;
    const after = (await open(backend, { location, redaction: { names: ['licence'] } })).view(before.revision);
    expect(after.hosts).toEqual(['b', '(a)']);
    expect(JSON.stringify(after)).not.toContain('SECRET');
    expect(await stored.everything()).not.toContain('SECRET');
    expect(await stored.history()).toEqual(['a', 'b']);
  });

  test('reads a state again when a rule is lifted', async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    const first = await open(backend, { location });
    expect(
      JSON.stringify(await first.apply(stateText([host('a', { labels: { password: 'policy-7' } })]))),
    ).not.toContain('policy-7');
    await first.close();
    const second = await open(backend, { location, redaction: { exempt: { names: ['password'] } } });
    expect(JSON.stringify(await second.cycle())).toContain('policy-7');
  });

  test('refuses a write from an earlier term', async () => {
    const { store, term } = await open(new Backend(), { location: await newLocation() });
    await store.lead(undefined);
    await expect(store.commit(term, { states: [], sources: [], advance: true }, 0)).rejects.toThrow('taken over');
  });

  test('is refused untouched if a newer release wrote it', async () => {
    const location = await newLocation();
    const database = await openDatabase(location, 'write');
    await sql`update head set format = 99`.execute(database.db);
    await database.close();
    const bytes = () =>
      location.type === 'sqlite' ? readFileSync(join(location.folder!, 'store.db')).toString('hex') : '';
    const before = bytes();
    await expect(openStore(location)).rejects.toThrow(/newer release.*format 99/);
    await expect(inspectStore(location)).rejects.toThrow(/newer release.*format 99/);
    expect(bytes()).toBe(before);
  });

  test('can be inspected before it exists, and while it is in use', async () => {
    const location = await newLocation();
    expect(await inspectStore(location)).toMatchObject({ format: 0, states: [] });
    await (await open(new Backend(), { location })).apply(fleet('a'));
    expect(await inspectStore(location)).toMatchObject({ format: FORMAT, states: ['lab/web.tfstate'] });
  });
});

test('a second process on one SQLite folder is refused until the first has gone', async () => {
  const location = { type: 'sqlite', folder: tempFolder() } as const;
  const first = await openStore(location);
  await expect(openStore(location)).rejects.toThrow('another Kabang process is using it');
  await first.close();
  await (await openStore(location)).close();
});

test('after a backup is restored, a revision whose number came again gets a full answer', async () => {
  const [folder, backup, backend] = [tempFolder(), tempFolder(), new Backend()];
  async function run(at: string, text: string) {
    const sync = await open(backend, { location: { type: 'sqlite', folder: at } });
    await sync.apply(text);
    await sync.close();
    return sync;
  }
  await run(folder, fleet('a'));
  cpSync(folder, backup, { recursive: true });
  const lost = (await run(folder, fleet('b'))).view().revision;
  const restored = (await run(backup, fleet('c'))).view(lost);
  expect(parseInt(restored.revision)).toBeGreaterThanOrEqual(parseInt(lost));
  expect(restored).toMatchObject({ full: true, hosts: ['c'] });
});

test.each([
  ['postgres://kim:hunter2@db:5432/kabang?password=hunter2', 'the PostgreSQL store at db:5432/kabang'],
  ['postgres://kim:123/hunter2@db/kabang', 'the PostgreSQL store'],
  ['postgres://kim:123#hunter2@db/kabang', 'the PostgreSQL store'],
])('%s is described without its password', (url, description) => {
  expect(describeLocation({ type: 'postgresql', url })).toBe(description);
});
