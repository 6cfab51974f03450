import { cpSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import type { Lock } from '../../../core/model/status.js';
import { findHost } from '../../../fleet/hosts.js';
import { buildCatalog } from '../../../fleet/snapshot.js';
import { discoveryOf } from '../../../terraboard-api/sync/discovery.js';
import { refuseLostSources } from '../../../terraboard-api/sync/configure.js';
import { forget } from '../../../terraboard-api/sync/forget.js';
import { tempFolder } from '../../support/files.js';
import { application, host, stateText } from '../../support/states.js';
import { Backend, openParts, openSync, SETTLE_MS, type SyncOptions } from '../../support/sync.js';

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
    backend.write(PATH, stateText([host('c')], { serial: 2 }));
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

  test('waits for the settle timeout where no lock has ever shown, and no longer once one has', async () => {
    const { backend, cycle } = await started({ locksOptional: true });
    backend.write(PATH, fleet('a'));
    expect((await cycle()).hosts).toEqual(['a', '(b)']);
    later(SETTLE_MS - 1);
    expect((await cycle()).hosts).toEqual(['a', '(b)']);
    later(1);
    expect((await cycle()).hosts).toEqual(['a']);

    backend.locked.add(PATH);
    await cycle();
    backend.locked.clear();
    backend.write(PATH, fleet());
    expect((await cycle()).hosts).toEqual([]);
  });

  test('waits for the settle timeout in a source that cannot show locks', async () => {
    const { backend, cycle } = await started();
    backend.showsLocks = false;
    backend.write(PATH, fleet('a'));
    expect((await cycle()).hosts).toEqual(['a', '(b)']);
    later(SETTLE_MS);
    expect((await cycle()).hosts).toEqual(['a']);
  });

  test('is never published before the addition that it is a move to', async () => {
    const { backend, cycle, published, view } = await started();
    const served: unknown[][] = [];
    const watching = new AbortController();
    void published.until(() => (served.push(view().hosts), false), watching.signal);
    backend.write(PATH, fleet('a'));
    // The listing has passed the other state by when it is written.
    backend.duringRead = (read) => (backend.write('other.tfstate', fleet('b')), read());
    expect((await cycle()).hosts).toEqual(['b', 'a']);
    watching.abort();
    expect(served.length).toBeGreaterThan(2);
    for (const hosts of served) expect(hosts.join()).toContain('b');
  });

  test('is not held up by a neighbour that never stops changing', async () => {
    const { backend, cycle } = await started();
    const list = backend.list.bind(backend);
    backend.list = () => (backend.write('busy.tfstate', fleet()), list());
    backend.write(PATH, fleet('a'));
    expect((await cycle()).hosts).toEqual(['a']);
  });
});

describe('what a failed apply removed', () => {
  const HELD = { hosts: ['a', '(b)'], codes: ['removal-held'] };
  const vm = { type: 'terraform_data', name: 'vm', attributes: { id: '1' } };
  const check = (status: string, object_kind = 'resource') => ({
    check_results: [{ object_kind, config_addr: 'terraform_data.vm', status }],
  });
  const tainted = (serial: number) => stateText([host('a'), { ...vm, tainted: true }], { serial });

  test.each([
    ['a tainted object', tainted(2), tainted(3)],
    ['a deposed object', ...[2, 3].map((serial) => stateText([host('a'), { ...vm, deposed: '0a1b2c3d' }], { serial }))],
    ['a failed condition', stateText([host('a')], check('fail')), stateText([host('a')], check('unknown'))],
  ])('stays while the state shows %s, through an unrelated apply', async (_, failed, unrelated) => {
    const { backend, cycle } = await started();
    backend.locked.add(PATH);
    backend.write(PATH, failed);
    expect((await cycle()).codes).toEqual([]);
    backend.locked.clear();
    expect(await cycle()).toMatchObject(HELD);
    backend.write(PATH, unrelated);
    expect(await cycle()).toMatchObject(HELD);
    backend.write(PATH, stateText([host('a'), vm], check('pass')));
    expect(await cycle()).toMatchObject({ hosts: ['a'], codes: [] });
  });

  test('goes with a destroy, which leaves the condition untried', async () => {
    const { backend, cycle } = await started();
    backend.write(PATH, stateText([host('a')], check('fail')));
    await cycle();
    backend.write(PATH, stateText([], check('unknown')));
    expect(await cycle()).toMatchObject({ hosts: [], codes: [] });
  });

  test('is not confused with a later removal, nor with a check block that only warns', async () => {
    const { backend, cycle } = await started();
    backend.write(PATH, stateText([host('a'), host('b'), { ...vm, tainted: true }]));
    await cycle();
    backend.write(PATH, stateText([host('a'), { ...vm, tainted: true }], check('fail', 'check')));
    expect(await cycle()).toMatchObject({ hosts: ['a'], codes: [] });
  });

  test('includes an adopted machine', async () => {
    const backend = new Backend();
    backend.write(
      PATH,
      stateText([{ type: 'aws_instance', name: 'db', attributes: { id: 'i-1', private_ip: '10.0.0.5' } }]),
    );
    const { cycle } = await openSync(backend, { adoptMachines: true });
    await cycle();
    backend.write(PATH, stateText([], check('fail')));
    expect(await cycle()).toMatchObject({ states: [{ machines: [{ held: true }] }], codes: ['removal-held'] });
  });

  test.each([
    ['passes to another run', (backend: Backend) => (backend.lock = { id: 'run-2' })],
    ['goes stale', () => later(SETTLE_MS)],
  ])('stays until the next write if its lock %s', async (_, kill) => {
    const { backend, cycle } = await started();
    backend.locked.add(PATH);
    backend.write(PATH, fleet('a'));
    await cycle();
    kill(backend);
    await cycle();
    backend.locked.clear();
    expect(await cycle()).toMatchObject(HELD);
    backend.write(PATH, stateText([host('a')], { serial: 2 }));
    expect(await cycle()).toMatchObject({ hosts: ['a'], codes: [] });
  });

  test('is not what a long apply removed, which wrote under its stale lock', async () => {
    const { backend, cycle } = await started();
    backend.locked.add(PATH);
    backend.write(PATH, fleet('a'));
    await cycle();
    later(SETTLE_MS);
    await cycle();
    backend.write(PATH, fleet('c'));
    await cycle();
    await cycle();
    backend.locked.clear();
    expect(await cycle()).toMatchObject({ hosts: ['c'], codes: [] });
  });
});

test('forgetting a state that can be read drops only what it holds', async () => {
  const { backend, cycle, published } = await started();
  backend.write(PATH, stateText([host('a', {}, { tainted: true })]));
  await cycle();
  expect(await forget(published, { state: ID }, false)).toMatchObject([{ hosts: ['b'] }]);
  expect(await cycle()).toMatchObject({ hosts: ['a'], codes: [] });
});

describe('a declaration', () => {
  test('that turns invalid keeps its last valid form, until it is mended or removed', async () => {
    const { backend, cycle } = await started();
    for (const serial of [2, 3]) {
      backend.write(PATH, stateText([host('a'), host('not a name', {}, { name: 'b' })], { serial }));
      expect((await cycle()).hosts).toEqual(['a', 'not a name', '(b)']);
    }
    backend.write(PATH, fleet('a'));
    expect((await cycle()).hosts).toEqual(['a']);
  });

  test('of an application stays for as long as hosts of other states join it', async () => {
    const { backend, cycle } = await started();
    const applications = async () =>
      (await cycle()).states.flatMap(({ resources }) => resources).filter(({ type }) => type.endsWith('application'));
    backend.write('app.tfstate', stateText([application()]));
    await cycle();
    backend.write('app.tfstate', stateText([]));
    expect(await applications()).toMatchObject([{ held: true, removed: true }]);
    backend.files.delete(PATH);
    expect(await applications()).toHaveLength(1);
    backend.write(PATH, fleet());
    expect(await applications()).toEqual([]);
  });
});

describe('who wrote a version', () => {
  const KIM = { id: 'run-1', who: 'kim@laptop', operation: 'OperationTypeApply' };
  type Look = Lock | undefined;

  test.each<[string, Look, Look, string | null]>([
    ['the holder of the lock that it was read under', undefined, KIM, 'kim@laptop'],
    ['the holder of the lock at the look before', KIM, undefined, 'kim@laptop'],
    ['not known if no lock was seen', undefined, undefined, null],
    ['not somebody who only planned', { ...KIM, operation: 'OperationTypePlan' }, undefined, null],
    ['not somebody who took the lock afterwards', undefined, { ...KIM, created: '2999-01-01T00:00:00Z' }, null],
    ['not known if two held the lock', KIM, { id: 'run-2', who: 'lee@ci' }, null],
  ])('is %s', async (_, before, after, who) => {
    const { backend, cycle, published } = await started();
    const look = (lock: Look) => ((backend.locked = new Set(lock ? [PATH] : [])), (backend.lock = lock!), cycle());
    await look(before);
    backend.write(PATH, fleet('a', 'b', 'c'));
    await look(after);
    expect(published.states.get(ID)!.record.current!.who).toBe(who);
  });
});

describe('a state that is not there', () => {
  test.each([
    ['is no longer listed', (backend: Backend) => backend.files.clear()],
    ['is empty', (backend: Backend) => backend.write(PATH, '')],
  ])('keeps its hosts until it returns if it %s', async (_, lose) => {
    const { backend, cycle } = await started();
    lose(backend);
    expect(await cycle()).toMatchObject({
      hosts: ['(a)', '(b)'],
      findings: [{ code: 'state-missing', severity: 'error' }],
    });
    later(SETTLE_MS * 1000);
    expect(await cycle()).toMatchObject({ hosts: ['(a)', '(b)'], codes: ['state-missing'] });
    backend.write(PATH, fleet('a', 'b'));
    expect(await cycle()).toMatchObject({ hosts: ['a', 'b'], codes: [] });
  });

  test('lets each host go for good once it is live elsewhere, and then goes itself', async () => {
    const { backend, cycle, view } = await started();
    backend.files.clear();
    backend.write('new.tfstate', fleet('a'));
    expect(await cycle()).toMatchObject({ hosts: ['a', '(b)'], codes: ['state-missing'] });
    backend.write('new.tfstate', fleet('b'));
    const { revision, ...rest } = await cycle();
    expect(rest).toMatchObject({ hosts: ['b'], codes: [] });
    later(SETTLE_MS);
    await cycle();
    expect(view(revision)).toMatchObject({ full: false, removed: [ID] });
  });

  test('keeps an application that has no hosts, whose domains are probed, until it is live elsewhere', async () => {
    const { backend, cycle } = await started();
    const site = stateText([application({ application: 'site', domains: ['example.com'] })]);
    backend.write('site.tfstate', site);
    await cycle();
    backend.files.delete('site.tfstate');
    expect(await cycle()).toMatchObject({ states: [{ resources: [{ held: true }] }, {}], codes: ['state-missing'] });
    backend.write('z.tfstate', site);
    expect(await cycle()).toMatchObject({ states: [{ resources: [] }, {}, {}], codes: [] });
  });

  test('never gets back an address that another host has had meanwhile', async () => {
    const { backend, cycle, published } = await started();
    const olddb = () => findHost(buildCatalog(discoveryOf(published, published.since(undefined))), 'olddb');
    const database = stateText([host('olddb', { ip: '10.0.0.5' })]);
    backend.write('db.tfstate', database);
    await cycle();
    backend.files.delete('db.tfstate');
    for (const resources of [[host('newweb', { ip: '10.0.0.5' })], []]) {
      backend.write(PATH, stateText(resources));
      await cycle();
      expect(olddb()).toMatchObject({ ip: undefined, disabled: 'address-taken' });
    }
    backend.write('db.tfstate', database);
    await cycle();
    expect(olddb()).toMatchObject({ ip: '10.0.0.5', disabled: undefined });
  });

  test('raises nothing if Terraform emptied it first', async () => {
    const { backend, cycle } = await started();
    backend.write(PATH, fleet());
    await cycle();
    backend.files.clear();
    expect(await cycle()).toMatchObject({ hosts: [], codes: [] });
  });

  test('goes when it is forgotten, which says what goes', async () => {
    const { backend, cycle, published } = await started();
    await expect(forget(published, { state: ID }, false)).rejects.toThrow('Nothing to forget');
    await expect(forget(published, { state: 'lab/typo' }, false)).rejects.toThrow('No such state');
    backend.files.clear();
    await cycle();
    const going = [{ id: ID, hosts: ['a', 'b'], applications: [] }];
    expect(await forget(published, { state: ID }, true)).toEqual(going);
    expect((await cycle()).hosts).toEqual(['(a)', '(b)']);
    expect(await forget(published, { source: 'lab' }, false)).toEqual(going);
    expect(await cycle()).toMatchObject({ states: [], codes: [] });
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

  test("has a host disabled, but monitored, while a state that can be read gives that host's address to another", async () => {
    const { backend, cycle, published } = await started();
    const hostCalled = (name: string) =>
      findHost(buildCatalog(discoveryOf(published, published.since(undefined))), name);
    backend.write(PATH, stateText([host('olddb', { ip: '10.0.0.5' }), host('a', { ip: '10.0.0.6' })]));
    await cycle();
    backend.write(PATH, '{"vers');
    backend.write('new.tfstate', stateText([host('newweb', { ip: '10.0.0.5' })]));
    await cycle();
    expect(hostCalled('olddb')).toMatchObject({ disabled: 'address-shared', members: [{ ip: '10.0.0.5' }] });
    expect([hostCalled('a')!.disabled, hostCalled('newweb')!.disabled]).toEqual([undefined, undefined]);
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

  test('leaves the fleet incomplete until the source shows a state, unless it may be empty', async () => {
    const backend = new Backend();
    backend.write('README.md', '# states');
    expect(await (await openSync(backend, { allowEmpty: true })).cycle()).toMatchObject({ incomplete: [], codes: [] });
    const { cycle } = await openSync(backend);
    const findings = [{ code: 'source-empty', message: expect.stringContaining('the lab') }];
    expect(await cycle()).toMatchObject({ incomplete: ['lab/*'], findings });
    backend.write(PATH, fleet('a'));
    backend.locked.add(PATH);
    expect(await cycle()).toMatchObject({ incomplete: [ID], codes: [] });
    backend.locked.clear();
    expect((await cycle()).incomplete).toEqual([]);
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
    backend.write(PATH, fleet('a'));
    expect(await sync.cycle()).toMatchObject({ hosts: ['a'], codes: [] });
    await sync.close();
  });

  test.each([
    ['the lab', ['a']],
    ['another bucket', ['a', '(b)']],
  ])('trusts that runs take locks only in the place where one was seen: %s', async (place, hosts) => {
    const location = { type: 'sqlite', folder: tempFolder() } as const;
    const { backend, cycle, close } = await started({ location });
    backend.locked.add(PATH);
    await cycle();
    await close();
    backend.locked.clear();
    backend.write(PATH, fleet('a'));
    const sync = await openSync(backend, { location, place, locksOptional: true });
    expect((await sync.cycle()).hosts).toEqual(hosts);
    await sync.close();
  });

  test('from a backup whose states have all gone since says how to become ready', async () => {
    const [folder, backup] = [tempFolder(), tempFolder()];
    await (await started({ location: { type: 'sqlite', folder } })).close();
    cpSync(folder, backup, { recursive: true });
    const { cycle, published, close } = await openSync(new Backend(), { location: { type: 'sqlite', folder: backup } });
    await cycle();
    expect(() => published.requireReady()).toThrow(/restored or copied.*kabang forget --source lab/);
    await forget(published, { source: 'lab' }, false);
    expect(await cycle()).toMatchObject({ hosts: [], incomplete: [] });
    expect(published.ready).toBe(true);
    await close();
  });

  test('drops a state that is now excluded', async () => {
    const options = { accepts: () => false, excludes: () => true };
    expect(await restarted(options)).toMatchObject({ ready: true, after: { removed: [ID] } });
  });

  test('keeps a state that only misses the include', async () => {
    const location = { type: 'sqlite', folder: tempFolder() } as const;
    await (await started({ location })).close();
    const { cycle } = await openSync(new Backend(), { location, accepts: () => false });
    const findings = [{ code: 'state-missing', message: expect.stringContaining('include') }];
    expect(await cycle()).toMatchObject({ hosts: ['(a)', '(b)'], findings });
  });

  test('without a source that has hosts is refused, unless it is to be forgotten', async () => {
    const location = { type: 'sqlite', folder: tempFolder() } as const;
    await (await started({ location })).close();
    const parts = await openParts(new Backend(), { location, name: 'other', place: 'elsewhere' });
    await parts.published.refresh();
    await expect(refuseLostSources(parts)).rejects.toThrow(/source lab \(the lab\).* 2 hosts .*--forget lab/);
    const forgetting = { name: 'other', place: 'elsewhere', forget: ['lab'] };
    expect(await restarted(forgetting)).toMatchObject({ ready: false, after: { removed: [ID] } });
  });

  test('as a replica that lacks a source and takes over keeps its hosts, with an error', async () => {
    const { whole } = await restarted({ name: 'other', place: 'elsewhere' });
    expect(whole).toMatchObject({ hosts: ['a', 'b'], codes: ['source-unreachable'] });
  });

  test('with the same place under a new name loses nothing, even of a state that cannot be read', async () => {
    const { after, ready } = await restarted({ name: 'new' }, (backend) => backend.write(PATH, '{"vers'));
    expect(after).toMatchObject({ removed: [ID], states: [{ id: `new/${PATH}` }], hosts: ['a', 'b'], incomplete: [] });
    expect(ready).toBe(true);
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
