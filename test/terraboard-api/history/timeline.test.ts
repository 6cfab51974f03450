// A state's timeline, from the sync through the store and its journal to the routes' answers.
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import type { MarkedVersion, TimelineEntry } from '../../../core/model/history.js';
import { nativeAnswers } from '../../../terraboard-api/history/answers.js';
import { QUERIES } from '../../../terraboard-api/history/queries.js';
import type { StoreLocation } from '../../../terraboard-api/store/database.js';
import { Backfill } from '../../../terraboard-api/sync/backfill.js';
import { forget } from '../../../terraboard-api/sync/forget.js';
import { activity } from '../../../terraboard-api/terraboard/lineages.js';
import { host, stateText } from '../../support/states.js';
import { describeStores } from '../../support/stores.js';
import { Backend, openSync } from '../../support/sync.js';

const PATH = 'web.tfstate';
const ID = `lab/${PATH}`;

afterEach(() => void vi.useRealTimers());

/** `2?` was seen only in the middle of an apply, and `2*` was not seen at all. */
const serialOf = ({ serial, settled }: MarkedVersion) => `${serial}${settled ? '' : settled === null ? '*' : '?'}`;

function describeEntry({ type, version, folded, authors }: TimelineEntry) {
  const way = folded.length > 0 && `via ${folded.map(serialOf).reverse().join(' ')}`;
  return [type, version && serialOf(version), way, authors.length > 0 && `by ${authors.join(' ')}`]
    .filter(Boolean)
    .join(' ');
}

async function open(location: StoreLocation) {
  vi.useFakeTimers({ toFake: ['Date'] });
  const backend = new Backend();
  const sync = await openSync(backend, { location, backfill: 20 });
  const { db } = sync.store['database'];
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= sync.close());
  onTestFinished(close);
  const answers = nativeAnswers(db);
  const ask = async (name: keyof typeof QUERIES, query: object = { id: ID }) =>
    JSON.parse(await answers[name](QUERIES[name].parse(query) as never));

  const tick = () => vi.setSystemTime(Date.now() + 1000);
  const cycle = () => (tick(), sync.cycle());
  /** Kabang does not look. */
  function put(
    serial: number,
    names: string,
    { path = PATH, time = undefined as Date | undefined, ...top } = {} as any,
  ) {
    tick();
    backend.write(
      path,
      stateText(
        names.split(' ').map((name) => host(name)),
        { serial, ...top },
      ),
      time,
    );
  }
  const write = (...args: Parameters<typeof put>) => (put(...args), cycle());
  function lock(who: string) {
    backend.locked.add(PATH);
    backend.lock = { id: `run of ${who}`, who, operation: 'OperationTypeApply' };
  }
  const unlock = () => (backend.locked.clear(), cycle());
  const remove = () => (backend.files.delete(PATH), cycle());
  async function backfill() {
    const fetching = new Backfill(sync, sync.sources[0]);
    fetching.resume();
    await fetching.finished();
  }
  const entries = async (): Promise<TimelineEntry[]> => (await ask('timeline')).entries.reverse();
  const timeline = async () => (await entries()).map(describeEntry);
  async function diff(query: object = { span: 'apply' }) {
    const { added, removed } = (await ask('diff', { id: ID, ...query })).counts;
    return `+${added} -${removed}`;
  }
  return {
    backend,
    sync: { ...sync, close },
    db,
    ask,
    cycle,
    put,
    write,
    lock,
    unlock,
    remove,
    backfill,
    entries,
    timeline,
    diff,
  };
}

describeStores("a state's timeline", (newLocation) => {
  test('a rollback is a new entry, and the earlier ones and their diffs stay as they were', async () => {
    const { db, ask, write, entries, timeline, diff } = await open(await newLocation());
    const time = new Date();
    await write(1, 'a', { time });
    await write(2, 'a b');
    const earlier = await entries();
    await write(1, 'a', { time });
    expect(await timeline()).toEqual(['version 1', 'version 2', 'restored 1']);
    const all = await entries();
    earlier[1].version!.current = false;
    expect(all.slice(0, 2)).toEqual(earlier);
    expect(all[2].time > all[1].time).toBe(true);
    const diffs = await Promise.all(all.map(({ version }) => diff({ to: String(version!.id) })));
    expect(diffs).toEqual(['+1 -0', '+1 -0', '+0 -1']);
    expect((await ask('versions')).versions.map(({ name }: MarkedVersion) => name)).toEqual(['v3', 'v2', 'v1']);
    // Terraboard's routes list a content once.
    const listed = await activity({ db, pathOf: () => PATH }, all[0].version!.lineage!);
    expect(listed.map(({ version_id }) => version_id)).toEqual(['v2', 'v3']);
  });

  test('a lower serial is a rollback, even to content that was never seen', async () => {
    const { write, timeline } = await open(await newLocation());
    await write(7, 'a b');
    await write(3, 'a');
    expect(await timeline()).toEqual(['version 7', 'restored 3']);
  });

  test('the order is that of publication, whatever the clocks say', async () => {
    const { write, timeline } = await open(await newLocation());
    await write(1, 'a', { time: new Date('2099-01-01') });
    await write(2, 'a b');
    vi.setSystemTime(Date.now() - 3_600_000);
    await write(3, 'a b c');
    await write(4, 'a');
    expect(await timeline()).toEqual(['version 1', 'version 2', 'version 3', 'version 4']);
  });

  test('an apply is one entry, from one settled version to the next', async () => {
    const { write, lock, unlock, timeline, diff } = await open(await newLocation());
    await write(1, 'a z');
    lock('kim');
    await write(2, 'a');
    await write(3, 'a b');
    expect(await timeline()).toEqual(['version 1', 'version 3? via 2? by kim']);
    await write(4, 'a b c');
    await unlock();
    expect(await timeline()).toEqual(['version 1', 'version 4 via 2? 3? by kim']);
    expect([await diff(), await diff({})]).toEqual(['+2 -1', '+1 -0']);
  });

  test('a later lock does not unsettle a version, and applies with no pause between them name both people', async () => {
    const { write, lock, unlock, cycle, timeline } = await open(await newLocation());
    await write(1, 'a');
    lock('kim');
    await write(1, 'a');
    await write(2, 'a b');
    lock('lee');
    await cycle();
    await write(3, 'a b c');
    await unlock();
    expect(await timeline()).toEqual(['version 1', 'version 3 via 2? by lee kim']);
  });

  test('a rollback does not hide the half-done apply that it undid, nor the next apply the rollback', async () => {
    const { write, lock, unlock, timeline, diff } = await open(await newLocation());
    await write(1, 'a');
    lock('kim');
    await write(2, 'a b');
    await write(1, 'a');
    expect(await diff()).toBe('+0 -1');
    await write(2, 'a c');
    await unlock();
    expect(await timeline()).toEqual(['version 1', 'version 2? by kim', 'restored 1? by kim', 'version 2 by kim']);
  });

  test('another lineage is an entry, also when it began in the middle of an apply', async () => {
    const { write, lock, unlock, timeline } = await open(await newLocation());
    await write(5, 'a');
    lock('kim');
    await write(1, 'b', { lineage: 'another' });
    await write(2, 'b c', { lineage: 'another' });
    await unlock();
    expect(await timeline()).toEqual(['version 5', 'lineage 2 via 1? by kim']);
  });

  test('a deletion and a return are entries; a failed read is none', async () => {
    const { backend, sync, write, cycle, remove, entries, timeline } = await open(await newLocation());
    const damage = () => (backend.write(PATH, '{"version": 4, "resou'), cycle());
    await write(1, 'a');
    await damage();
    await remove();
    const deletion = { time: new Date().toISOString(), reason: 'it is no longer listed' };
    await damage();
    expect(await timeline()).toEqual(['version 1', 'deleted']);
    await write(1, 'a');
    await remove();
    await forget(sync.published, { state: ID }, false);
    await cycle();
    await write(1, 'a');
    expect(await timeline()).toEqual(['version 1', 'deleted', 'restored 1', 'deleted', 'restored 1']);
    const all = await entries();
    expect(all[1]).toMatchObject(deletion);
    expect(new Set(all.map(({ time }) => time)).size).toBe(5);
  });

  test("the backend's older versions show with their authors, and its rollbacks too", async () => {
    const { backend, put, write, backfill, timeline } = await open(await newLocation());
    const read = backend.read.bind(backend);
    backend.read = async (...args) => ({ ...(await read(...args)), author: args[2] === 'v2' ? 'lee' : undefined });
    put(1, 'a');
    put(2, 'a b');
    put(1, 'a');
    put(1, 'a');
    await write(3, 'c');
    await backfill();
    expect(await timeline()).toEqual(['version 1*', 'version 2* by lee', 'restored 1*', 'version 3']);
  });

  test('what was written between two reads is folded when it is fetched, and changes no diff', async () => {
    const { put, write, backfill, timeline, diff } = await open(await newLocation());
    await write(1, 'a z');
    put(2, 'a');
    await write(3, 'a b');
    expect(await diff()).toBe('+1 -1');
    await backfill();
    expect(await timeline()).toEqual(['version 1', 'version 3 via 2*']);
    expect(await diff()).toBe('+1 -1');
  });

  test('versions and a deletion from before the journal show', async () => {
    const { sync, db, write, remove, cycle, timeline } = await open(await newLocation());
    await write(1, 'a');
    await write(2, 'a b');
    await remove();
    await forget(sync.published, { state: ID }, false);
    await cycle();
    await db.deleteFrom('journal').where('version', 'is not', null).execute();
    expect(await timeline()).toEqual(['version 1*', 'version 2*', 'deleted']);
    await write(1, 'a');
    expect(await timeline()).toEqual(['version 1*', 'version 2*', 'deleted', 'restored 1']);
  });

  test('retention removes the first period of content that returned, and keeps the rest as it was', async () => {
    const { sync, write, lock, unlock, timeline, diff } = await open(await newLocation());
    await write(1, 'a');
    lock('kim');
    await write(2, 'a b');
    await unlock();
    const cut = Date.now() + 1;
    await write(1, 'a');
    await sync.store.expire(sync.term, cut);
    expect(await timeline()).toEqual(['version 2 by kim', 'restored 1']);
    expect(await diff()).toBe('+0 -1');
  });

  test('it follows a source that is renamed', async () => {
    const location = await newLocation();
    const { backend, sync, write, lock, unlock } = await open(location);
    await write(1, 'a');
    lock('kim');
    await write(2, 'a b');
    await write(3, 'a b c');
    await unlock();
    await sync.close();
    const { store, close } = await openSync(backend, { location, name: 'new' });
    onTestFinished(close);
    const answer = await nativeAnswers(store['database'].db).timeline({ id: `new/${PATH}`, limit: 9, offset: 0 });
    expect(JSON.parse(answer).entries.map(describeEntry)).toEqual(['version 3 via 2? by kim', 'version 1']);
  });

  test('recent changes are the newest entries of all states', async () => {
    const { ask, write, lock, unlock, remove } = await open(await newLocation());
    const recent = async (limit: number) =>
      (await ask('changes', { limit: String(limit) })).changes.map((each: any) => [
        each.state,
        describeEntry(each),
        each.counts,
      ]);
    await write(1, 'a');
    lock('kim');
    await write(2, 'a b');
    await write(3, 'a b c');
    await unlock();
    await write(1, 'x', { path: 'other.tfstate' });
    expect(await recent(2)).toEqual([
      ['lab/other.tfstate', 'version 1', null],
      [ID, 'version 3 via 2? by kim', { added: 2, changed: 0, removed: 0 }],
    ]);
    await remove();
    expect(await recent(1)).toEqual([[ID, 'deleted', null]]);
  });
});
