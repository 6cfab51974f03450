// The journal through an upgrade, a restore, retention, a redaction and several replicas.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { beforeEach, expect, test, vi } from 'vitest';
import type { Catalog } from '../../../fleet/catalog.js';
import { hostKeysOf } from '../../../fleet/hosts.js';
import { unpackHappening } from '../../../terraboard-api/journal/happenings.js';
import { unpackPatch } from '../../../terraboard-api/journal/patches.js';
import { Replay } from '../../../terraboard-api/journal/replay.js';
import { unpackDeclarations } from '../../../terraboard-api/store/declarations.js';
import { openStore } from '../../../terraboard-api/store/store.js';
import { ROOT, tempFolder, writeFiles } from '../../support/files.js';
import { openJournal, stopClock, tick } from '../../support/journal.js';
import { application, host } from '../../support/states.js';
import { describeStores } from '../../support/stores.js';
import { Backend } from '../../support/sync.js';

beforeEach(stopClock);

const names = (catalog: Catalog) => hostKeysOf(catalog).join(' ');
const refusal = (status: number, words: RegExp) => ({ status, details: expect.stringMatching(words) });
/** Enough for a change to be stored as a patch. */
const STEADY = Array.from({ length: 60 }, (_, at) => application({ application: `app-${at * 7919}` }));

/** All that the journal and the events hold, decompressed. */
async function everything({ db }: Awaited<ReturnType<typeof openJournal>>) {
  const entries = await db.selectFrom('journal').selectAll().execute();
  const events = await db.selectFrom('events').selectAll().execute();
  return JSON.stringify([
    entries.map(({ declarations: bytes, ...row }) => [
      row,
      bytes && (row.whole ? unpackDeclarations : unpackPatch)(bytes),
    ]),
    events.map(({ data, ...row }) => [row, unpackHappening(data)]),
  ]);
}

test('a time at which the server answered 503 answers so again', async () => {
  const backend = new Backend();
  const { apply, at } = await openJournal(backend);
  backend.down = true;
  const early = await apply({ web: [host('a')] });
  backend.down = false;
  const later = await apply({});
  expect(names(await at(later))).toBe('a');
  await expect(at(early)).rejects.toMatchObject(refusal(503, /lab has not been read yet: connection refused/));
});

test('after a restore no id comes again, a lost cursor is refused, and the lost time is not answered', async () => {
  const [backend, folder, backup] = [new Backend(), tempFolder(), tempFolder()];
  const open = (where: string) => openJournal(backend, { location: { type: 'sqlite', folder: where } });
  let journal = await open(folder);
  await journal.apply({ web: [host('a')] });
  const saved = await journal.apply({ web: [host('a'), host('b')] });
  const kept = await journal.page();
  await journal.close();
  cpSync(folder, backup, { recursive: true });

  journal = await open(folder);
  const lostTime = await journal.apply({ other: [host('c')] });
  const lost = await journal.page({ since: kept.next });
  await journal.close();

  tick();
  journal = await open(backup);
  await journal.cycle();
  const again = await journal.events({ since: kept.next });
  expect([lost.events, again]).toMatchObject([[{ host: 'c' }], [{ type: 'host.added', host: 'c' }]]);
  expect(again[0].id).not.toBe(lost.events[0].id);
  await expect(journal.page({ since: lost.next })).rejects.toMatchObject(refusal(410, /restored/));
  await expect(journal.at(lostTime)).rejects.toMatchObject(refusal(400, /has no record between/));
  expect(names(await journal.at(saved))).toBe('a b');
});

describeStores('the journal', (newLocation) => {
  test('of a released store starts at the upgrade, with what was served then', async () => {
    const fixture = (name: string) => readFileSync(join(ROOT, 'test/fixtures/stores/1', name));
    const location = await newLocation();
    if (location.type === 'sqlite') writeFiles(location.folder!, { 'store.db': fixture('store.db') });
    else {
      const client = new pg.Client(location.url);
      await client.connect();
      await client.query(fixture('store.sql').toString()).finally(() => client.end());
    }
    vi.setSystemTime('2030-01-01');
    const upgrade = Date.now();
    await (await openStore(location)).close();
    tick();
    const { at, apply, lines } = await openJournal(new Backend(), { location });
    await apply({ 'new.tfstate': [host('c')] });
    expect(names(await at(upgrade))).toBe('a b');
    await expect(at(upgrade - 1)).rejects.toMatchObject(refusal(400, /before the journal, which runs from 2030-01-01/));
    expect(await lines()).toEqual(['host.added c']);
  });

  test('answers from the cut of its retention onwards, and keeps nothing from before', async () => {
    const journal = await openJournal(new Backend(), { location: await newLocation() });
    const { apply, at, page, store, term } = journal;
    const first = await apply({ web: [...STEADY, host('ancient')], other: [host('x')] });
    await apply({ web: [...STEADY, host('old')] });
    const early = await page();
    const cut = (await apply({ web: [...STEADY, host('a')] })) + 500;
    const current = await page();
    const last = await apply({ web: [...STEADY, host('a'), host('b')] });
    await page();
    await store.expire(term, cut);

    expect([names(await at(cut)), names(await at(last))]).toEqual(['a x', 'a b x']);
    await expect(at(first)).rejects.toMatchObject(refusal(400, /before the journal/));
    expect(await journal.lines({ since: current.next })).toEqual(['host.added b']);
    await expect(page({ since: early.next })).rejects.toMatchObject(refusal(410, /its events begin after/));
    expect(await everything(journal)).not.toMatch(/ancient|"old"/);
  });

  test('is not cut where it has yet to be replayed', async () => {
    const { apply, lines, store, term } = await openJournal(new Backend(), { location: await newLocation() });
    await apply({ web: [] });
    await apply({ web: [host('a')] });
    await store.expire(term, tick());
    expect(await lines()).toEqual(['host.added a']);
  });

  test('loses a secret that new rules redact, and its events keep their ids', async () => {
    const [backend, location] = [new Backend(), await newLocation()];
    const fleet = (door: string | undefined, ip: string) => [...STEADY, host('a', { ip, labels: { door } })];
    const plain = await openJournal(backend, { location });
    await plain.apply({ web: fleet(undefined, '10.0.0.1') });
    const then = await plain.apply({ web: fleet('opensesame', '10.0.0.2') });
    await plain.apply({ web: fleet(undefined, '10.0.0.3') });
    const before = await plain.events();
    expect(await everything(plain)).toContain('opensesame');
    await plain.close();

    tick();
    const strict = await openJournal(backend, { location, redaction: { names: ['door'] } });
    expect(await everything(strict)).not.toContain('opensesame');
    const after = await strict.events();
    expect(after.map(({ id, changes }) => [id, changes[0]])).toEqual(before.map(({ id, changes }) => [id, changes[0]]));
    expect((await strict.at(then)).membersNamed('a')).toMatchObject([{ ip: '10.0.0.2' }]);
    expect(await everything(strict)).not.toContain('opensesame');
  });

  test('gives each event once when replicas replay it at the same time', async () => {
    const location = await newLocation();
    const { apply, live, lines, store } = await openJournal(new Backend(), { location });
    const other = location.type === 'postgresql' ? await openStore(location) : store;
    await apply({ web: [] });
    for (const name of ['a', 'b', 'c']) await apply({ [name]: [host(name)] });
    const catalog = live();
    await Promise.all([store, other].map((each) => new Replay(each as any).catchUp(catalog)));
    expect(await lines()).toEqual(['host.added a', 'host.added b', 'host.added c']);
    if (other !== store) await other.close();
  });
});
