import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { tempFolder } from '../../support/files.js';
import { host, stateText } from '../../support/states.js';
import { Backend, openSync, SETTLE_MS, type SyncOptions } from '../../support/sync.js';

const PATH = 'web.tfstate';
const ID = 'lab/web.tfstate';
const fleet = (...names: string[]) => stateText(names.map((name) => host(name)));
const later = (milliseconds: number) => vi.setSystemTime(Date.now() + milliseconds);

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());

/** A source that has published the hosts a and b. */
async function started(options?: SyncOptions) {
  const backend = new Backend();
  backend.write(PATH, fleet('a', 'b'));
  const sync = await openSync(backend, options);
  expect(await sync.cycle()).toMatchObject({ hosts: ['a', 'b'], codes: [], incomplete: [] });
  return { backend, ...sync };
}

describe('a removal', () => {
  test('from a valid, unlocked state is published at once, in one revision', async () => {
    const { backend, cycle, view } = await started();
    const before = view().revision;
    backend.write(PATH, fleet('a'));
    const after = await cycle();
    expect(after).toMatchObject({ hosts: ['a'], codes: [] });
    expect(parseInt(after.revision)).toBe(parseInt(before) + 1);
  });

  test('waits for the lock to go, however long, while additions do not', async () => {
    const { backend, cycle } = await started();
    backend.locked.add(PATH);
    backend.write(PATH, fleet('c'));
    expect(await cycle()).toMatchObject({ hosts: ['c', '(a)', '(b)'], codes: [] });
    later(SETTLE_MS - 1);
    expect((await cycle()).codes).toEqual([]);
    later(1);
    expect(await cycle()).toMatchObject({ hosts: ['c', '(a)', '(b)'], codes: ['lock-stale'] });
    backend.locked.clear();
    expect(await cycle()).toMatchObject({ hosts: ['c'], codes: [] });
  });

  test('is not believed if a whole apply ran between the two looks at the lock', async () => {
    const { backend, cycle, published } = await started();
    const seen: unknown[] = [];
    const commit = published.commit.bind(published);
    published.commit = (term, decide) => (
      seen.push(...decide().states.map(({ record }) => record.held)),
      commit(term, decide)
    );
    backend.write(PATH, fleet('a', 'b', 'c'));
    backend.duringRead = (read) => {
      backend.write(PATH, fleet());
      const halfDone = read();
      backend.write(PATH, fleet('a', 'b', 'd'));
      return halfDone;
    };
    expect((await cycle()).hosts).toEqual(['a', 'b', 'd']);
    expect(seen).toEqual([2, 0]);
  });

  test('is not believed if the lock came during the read', async () => {
    const { backend, cycle } = await started();
    backend.write(PATH, fleet('a'));
    backend.duringRead = (read) => (backend.locked.add(PATH), read());
    expect((await cycle()).hosts).toEqual(['a', '(b)']);
  });

  test('of a name whose address stays is held too', async () => {
    const { backend, cycle } = await started();
    backend.locked.add(PATH);
    backend.write(PATH, stateText([host('b', {}, { name: 'a' }), host('b')]));
    expect((await cycle()).hosts).toEqual(['b', 'b', '(a)']);
  });

  test('waits for the quiet time where locks cannot be seen', async () => {
    const { backend, cycle } = await started({ quietMs: 60_000 });
    backend.write(PATH, fleet('a'));
    expect((await cycle()).hosts).toEqual(['a', '(b)']);
    later(59_999);
    expect((await cycle()).hosts).toEqual(['a', '(b)']);
    later(1);
    expect((await cycle()).hosts).toEqual(['a']);
  });

  test('by a failed apply stays until the next version, also when the taint first showed under the lock', async () => {
    const { backend, cycle } = await started();
    const failed = [host('a'), { type: 'terraform_data', name: 'vm', attributes: { id: '1' }, tainted: true }];
    backend.locked.add(PATH);
    backend.write(PATH, stateText(failed));
    expect((await cycle()).codes).toEqual([]);
    backend.locked.clear();
    expect(await cycle()).toMatchObject({ hosts: ['a', '(b)'], codes: ['removal-held'] });
    backend.write(PATH, stateText(failed));
    expect(await cycle()).toMatchObject({ hosts: ['a', '(b)'], codes: ['removal-held'] });
    backend.write(PATH, stateText(failed, { serial: 2 }));
    expect(await cycle()).toMatchObject({ hosts: ['a'], codes: [] });
  });
});

describe('a state that is not there', () => {
  test.each([
    ['is no longer listed', (backend: Backend) => backend.files.clear()],
    ['is empty', (backend: Backend) => backend.write(PATH, '')],
  ])('keeps its hosts for the settle timeout if it %s', async (_, lose) => {
    const { backend, cycle, view } = await started();
    lose(backend);
    expect(await cycle()).toMatchObject({ hosts: ['a', 'b'], codes: ['state-missing'] });
    later(SETTLE_MS - 1);
    const { revision, hosts } = await cycle();
    expect(hosts).toEqual(['a', 'b']);
    later(1);
    expect(await cycle()).toMatchObject({ states: [], codes: [] });
    expect(view(revision)).toMatchObject({ full: false, removed: [ID] });
    backend.write(PATH, fleet('c'));
    expect((await cycle()).hosts).toEqual(['c']);
  });

  test('is not missing while it is empty under a lock', async () => {
    const { backend, cycle } = await started();
    backend.locked.add(PATH);
    backend.write(PATH, '');
    expect((await cycle()).codes).toEqual([]);
    later(SETTLE_MS * 2);
    expect(await cycle()).toMatchObject({ hosts: ['a', 'b'], codes: ['lock-stale'] });
  });

  test.each([
    ['fails', (backend: Backend) => (backend.down = true)],
    ['has a gap', (backend: Backend) => backend.gaps.push('cannot list team/')],
  ])('keeps its hosts for ever while the listing %s', async (_, breakIt) => {
    const { backend, cycle } = await started();
    backend.files.clear();
    breakIt(backend);
    await cycle();
    later(SETTLE_MS * 2);
    expect(await cycle()).toMatchObject({ hosts: ['a', 'b'], codes: ['source-unreachable'] });
  });
});

describe('a state that cannot be read', () => {
  test.each([
    ['cut off', (backend: Backend) => backend.write(PATH, fleet('a').slice(0, 90))],
    ['something else', (backend: Backend) => backend.write(PATH, '{"hello":1}')],
    ['forbidden', (backend: Backend) => (backend.write(PATH, fleet('a')), backend.forbidden.add(PATH))],
  ])('keeps its hosts and costs no other state if it is %s', async (_, breakIt) => {
    const { backend, cycle } = await started();
    breakIt(backend);
    backend.write('z.tfstate', fleet('z'));
    later(SETTLE_MS * 2);
    expect(await cycle()).toMatchObject({ hosts: ['a', 'b', 'z'], codes: ['state-unreadable'], incomplete: [] });
    backend.forbidden.clear();
    backend.write(PATH, fleet('a'));
    expect(await cycle()).toMatchObject({ hosts: ['a', 'z'], codes: [] });
  });

  test('raises nothing if it was only caught in the middle of a write', async () => {
    const { backend, cycle, view } = await started();
    const before = view().revision;
    backend.write(PATH, '{"vers');
    backend.duringRead = (read) => [read(), backend.write(PATH, fleet('a', 'b'))][0];
    expect(await cycle()).toMatchObject({ revision: before, codes: [] });
  });

  test('is skipped if it never looked like a state', async () => {
    const { backend, cycle, published } = await started();
    backend.write('README.md', '# states');
    expect((await cycle()).codes).toEqual([]);
    expect(published.states.get('lab/README.md')!.record.status).toBe('skipped');
  });
});

describe('the first pass', () => {
  test('is not ready, and names the source, until it has been listed', async () => {
    const backend = Object.assign(new Backend(), { down: true });
    const { cycle, published } = await openSync(backend);
    await cycle();
    expect(() => published.requireReady()).toThrow(/lab.*connection refused/);
    backend.down = false;
    await cycle();
    expect(published.ready).toBe(true);
  });

  test('leaves the fleet incomplete until each locked or unreadable state is read unlocked, or gone', async () => {
    const backend = new Backend();
    for (const [path, text] of Object.entries({ bad: '{"ver', doomed: '{"ver', empty: '', locked: fleet('a') })) {
      backend.write(`${path}.tfstate`, text);
    }
    backend.locked.add('locked.tfstate');
    const { cycle } = await openSync(backend);
    const incomplete = ['lab/bad.tfstate', 'lab/doomed.tfstate', 'lab/locked.tfstate'];
    expect(await cycle()).toMatchObject({ hosts: ['a'], incomplete });
    backend.locked.clear();
    backend.files.delete('doomed.tfstate');
    backend.write('new.tfstate', '{"ver');
    expect((await cycle()).incomplete).toEqual(['lab/bad.tfstate']);
    backend.write('bad.tfstate', fleet('b'));
    expect((await cycle()).incomplete).toEqual([]);
  });
});

describe('a restart', () => {
  async function restarted(options: SyncOptions, prepare?: (backend: Backend) => void) {
    const location = { type: 'sqlite', folder: tempFolder() } as const;
    const { backend, cycle, close } = await started({ location });
    prepare?.(backend);
    const before = await cycle();
    await close();
    const sync = await openSync(backend, { location, ...options });
    await sync.close();
    return { before, after: sync.view(before.revision), whole: sync.view(), ready: sync.published.ready };
  }

  test('serves the same revision from the store, held hosts included', async () => {
    const { before, whole, ready } = await restarted({}, (backend) => {
      backend.locked.add(PATH);
      backend.write(PATH, fleet('a'));
    });
    expect(whole).toEqual(before);
    expect([ready, whole.hosts]).toEqual([true, ['a', '(b)']]);
  });

  test('under other redaction rules does not pass for the version after a failed apply', async () => {
    const location = { type: 'sqlite', folder: tempFolder() } as const;
    const { backend, cycle, close } = await started({ location });
    const attributes = { id: '1', password: 'not-so-secret' };
    const failed = [host('a'), { type: 'terraform_data', name: 'vm', attributes, tainted: true }];
    backend.write(PATH, stateText(failed));
    await cycle();
    await close();

    const sync = await openSync(backend, { location, redaction: { exempt: { names: ['password'] } } });
    const digest = () => sync.published.states.get(ID)!.record.current!.digest;
    const before = digest();
    expect(await sync.cycle()).toMatchObject({ hosts: ['a', '(b)'], codes: ['removal-held'] });
    expect(digest()).not.toBe(before);
    backend.write(PATH, stateText(failed, { serial: 2 }));
    expect(await sync.cycle()).toMatchObject({ hosts: ['a'], codes: [] });
    await sync.close();
  });

  test('drops a source that is no longer configured, and waits for a new one', async () => {
    expect(await restarted({ name: 'other' })).toMatchObject({ ready: false, after: { removed: [ID] } });
  });

  test('drops a state that is now excluded', async () => {
    expect(await restarted({ accepts: () => false })).toMatchObject({ ready: true, after: { removed: [ID] } });
  });

  test("applies the source's new environment", async () => {
    expect((await restarted({ environment: 'prod' })).after.states).toMatchObject([{ environment: 'prod' }]);
  });
});

test("the source's environment comes before the workspace", async () => {
  const backend = new Backend();
  backend.write(PATH, fleet('a'));
  backend.workspaces.set(PATH, 'staging');
  expect((await (await openSync(backend)).cycle()).states[0].environment).toBe('staging');
  expect((await (await openSync(backend, { environment: 'prod' })).cycle()).states[0].environment).toBe('prod');
});

test('an idle cycle costs one listing and makes no revision, and neither does a plan', async () => {
  const { backend, cycle, view } = await started();
  const { revision } = view();
  backend.calls = { list: 0, read: 0, versions: 0 };
  await cycle();
  backend.locked.add(PATH);
  await cycle();
  backend.locked.clear();
  expect((await cycle()).revision).toBe(revision);
  expect(backend.calls).toEqual({ list: 3, read: 0, versions: 0 });
});

test('whatever happens, a follower of changes has what a full answer has, and no declared host is ever lost', async () => {
  const names = fc.subarray(['a', 'b', 'c']);
  const event = fc.record({
    path: fc.constantFrom('x.tfstate', 'y.tfstate'),
    what: fc.constantFrom('apply', 'half-done', 'cut', 'truncate', 'outage', 'wait'),
    names,
  });
  await fc.assert(
    fc.asyncProperty(fc.array(event, { maxLength: 12 }), async (events) => {
      const backend = new Backend();
      const { cycle, view, close } = await openSync(backend);
      const applied = new Map<string, string[]>();
      const copy = new Map<string, unknown>();
      let { revision } = await cycle();
      for (const { path, what, names: written } of events) {
        backend.down = what === 'outage';
        if (what === 'wait') later(SETTLE_MS);
        if (what === 'half-done' || what === 'truncate') backend.locked.add(path);
        if (what === 'apply') backend.locked.delete(path);
        if (what === 'apply') applied.set(path, written);
        const text = { apply: fleet(...written), 'half-done': fleet(...written), cut: '{"v', truncate: '' }[what];
        if (text !== undefined) backend.write(path, text);

        const whole = await cycle();
        const changes = view(revision);
        revision = changes.revision;
        for (const id of changes.removed) copy.delete(id);
        for (const state of changes.states) copy.set(state.id, state);
        expect(copy).toEqual(new Map(whole.states.map((state) => [state.id, state])));
        for (const [appliedPath, declared] of applied) {
          const served = whole.states.find((state) => state.path === appliedPath)!.resources.map(({ name }) => name);
          expect(served).toEqual(
            what === 'apply' && appliedPath === path ? declared : expect.arrayContaining(declared),
          );
        }
      }
      await close();
    }),
    { numRuns: 40 },
  );
});
