import { expect, onTestFinished, test } from 'vitest';
import { SourceError } from '../../../terraboard-api/sources/source.js';
import { openDatabase } from '../../../terraboard-api/store/database.js';
import { followFleet } from '../../../terraboard-api/sync/live-fleet.js';
import { compress } from '../../../terraboard-api/store/packing.js';
import { Replica } from '../../../terraboard-api/sync/replica.js';
import { withRetries } from '../../../terraboard-api/sync/retry.js';
import { tempFolder } from '../../support/files.js';
import { host, stateText } from '../../support/states.js';
import { Backend, openParts, viewOf, type SyncOptions } from '../../support/sync.js';

const never = new AbortController().signal;

async function running(
  backend: Backend,
  adjust: (parts: Awaited<ReturnType<typeof openParts>>) => void,
  options?: SyncOptions,
) {
  const parts = await openParts(backend, options);
  adjust(parts);
  await parts.published.refresh();
  const fleet = followFleet(parts.published, parts.log);
  const replica = new Replica(parts, fleet, false);
  onTestFinished(() => replica.stop().then(fleet.stop));
  await replica.start();
  return parts;
}

test('a source that never answers delays no other', async () => {
  const backend = new Backend();
  backend.write('web.tfstate', stateText([host('a')]));
  const dead = Object.assign(new Backend(), { list: () => new Promise<never>(() => {}) });
  const { published } = await running(backend, ({ sources }) => {
    sources.unshift({ ...sources[0], source: dead, settings: { ...sources[0].settings, name: 'dead' } });
  });
  await expect.poll(() => viewOf(published).hosts).toEqual(['a']);
  backend.write('web.tfstate', stateText([host('b')]));
  await expect.poll(() => viewOf(published).hosts).toEqual(['b']);
  expect(() => published.requireReady()).toThrow(/dead/);
});

test('reads are bounded, and one that hangs keeps no other state unpublished', async () => {
  const backend = new Backend();
  for (let at = 0; at < 30; at++) backend.write(`${at}.tfstate`, stateText([host(`h${at}`)]));
  let [reading, most] = [0, 0];
  const read = backend.read.bind(backend);
  backend.read = async (path) => {
    most = Math.max(most, ++reading);
    await new Promise((resolve) => path !== '0.tfstate' && setImmediate(resolve));
    reading--;
    return read(path);
  };
  const { published } = await running(backend, () => {});
  await expect.poll(() => viewOf(published).hosts.length).toBe(29);
  expect([most, published.ready]).toEqual([8, false]);
});

test('requests that come during a cycle share the next one', async () => {
  const backend = new Backend();
  let release = () => {};
  const gate = new Promise<void>((resolve) => (release = resolve));
  const list = backend.list.bind(backend);
  backend.list = async () => [await list(), await gate][0]!;
  const { published, store } = await running(backend, ({ settings }) => (settings.intervalMs = 3_600_000));
  await expect.poll(() => backend.calls.list).toBe(1);
  for (let request = 0; request < 5; request++) await store.requestSync(['lab']);
  release();
  await expect.poll(() => published.sources.get('lab')!.record.answered).toBe(5);
  expect(backend.calls.list).toBe(2);
});

test('a commit that fails publishes nothing, shows in the status, and is made again', async () => {
  const backend = new Backend();
  backend.write('web.tfstate', stateText([host('a')]));
  const { published, store } = await running(backend, () => {});
  await expect.poll(() => published.ready).toBe(true);
  const commit = store.commit.bind(store);
  store.commit = () => Promise.reject(new Error('disk full'));
  backend.write('web.tfstate', stateText([host('b')]));
  await expect.poll(() => published.storeError).toBe('disk full');
  expect(viewOf(published)).toMatchObject({ hosts: ['a'], codes: [] });
  store.commit = commit;
  await expect.poll(() => [viewOf(published).hosts, published.storeError]).toEqual([['b'], null]);
});

test.each([
  ['a passing fault', new SourceError('busy', { afterMs: 1 }), 3],
  ['a refusal', new SourceError('forbidden'), 1],
  ['a long Retry-After, which is left to the next cycle', new SourceError('slow down', { afterMs: 120_000 }), 1],
])('attempts after %s', async (_, error, expected) => {
  let attempts = 0;
  await expect(withRetries(() => (attempts++, Promise.reject(error)), 60_000, never)).rejects.toBe(error);
  expect(attempts).toBe(expected);
});

test('an operation that ignores its signal still times out', async () => {
  await expect(withRetries(() => new Promise(() => {}), 5, never)).rejects.toThrow('no answer within 5ms');
});

test('the running loop removes versions as they expire', async () => {
  const backend = new Backend();
  backend.write('web.tfstate', stateText([host('a')]));
  const location = { type: 'sqlite', folder: tempFolder() } as const;
  const { published } = await running(backend, ({ settings }) => Object.assign(settings, { retentionMs: 1 }), {
    location,
  });
  await expect.poll(() => viewOf(published).hosts).toEqual(['a']);
  backend.write('web.tfstate', stateText([host('b')]));
  await expect.poll(() => viewOf(published).hosts).toEqual(['b']);

  const { db, close } = await openDatabase(location, 'read');
  onTestFinished(close);
  const current = published.states.get('lab/web.tfstate')!.record.current!.digest;
  await expect.poll(() => db.selectFrom('versions').select('digest').execute()).toEqual([{ digest: current }]);
});

test('a change that a watch reports during a cycle is not lost, and one that it misses shows at the next', async () => {
  let report = (_paths?: string[]) => {};
  const backend = Object.assign(new Backend(), { watch: (changed: typeof report) => void (report = changed) });
  backend.write('web.tfstate', stateText([host('a')]));
  backend.duringRead = (read) => (backend.write('new.tfstate', stateText([host('b')])), report(), read());
  const { published, store } = await running(backend, ({ settings }) => (settings.intervalMs = 3_600_000));
  await expect.poll(() => viewOf(published).hosts).toEqual(['b', 'a']);

  backend.files.delete('new.tfstate');
  report(['new.tfstate']);
  await expect.poll(() => viewOf(published).codes).toEqual(['state-missing']);

  backend.write('web.tfstate', stateText([host('c')]));
  await store.requestSync(['lab']);
  await published.refresh();
  await expect.poll(() => viewOf(published).hosts).toEqual(['(b)', 'c']);
});

test.each([true, false])('the retention covers plans only on request: %s', async (expirePlans) => {
  const location = { type: 'sqlite', folder: tempFolder() } as const;
  let passes = 0;
  const { store } = await running(
    new Backend(),
    ({ settings, store }) => {
      Object.assign(settings, { retentionMs: 1, expirePlans });
      const expire = store.expire.bind(store);
      store.expire = (...given) => (passes++, expire(...given));
    },
    { location },
  );
  const id = await store.addPlan({
    lineage: 'l',
    details: '{}',
    summary: '{}',
    secrets: null,
    data: compress('{}'),
    redaction: '',
  });
  // A whole pass lies between the next two beginnings.
  const enough = passes + 2;
  await expect.poll(() => passes).toBeGreaterThanOrEqual(enough);
  expect(await store.deletePlan(id)).toBe(!expirePlans);
});
