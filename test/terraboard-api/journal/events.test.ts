// What is an event, and what is none.
import { beforeEach, describe, expect, test } from 'vitest';
import { changeTexts } from '../../../core/model/event-text.js';
import { readFilter } from '../../../fleet/query.js';
import { unpackHappening } from '../../../terraboard-api/journal/happenings.js';
import { configureStore } from '../../../terraboard-api/sync/configure.js';
import { syncSource } from '../../../terraboard-api/sync/follow-source.js';
import { forget } from '../../../terraboard-api/sync/forget.js';
import { tempFolder } from '../../support/files.js';
import { openJournal, stopClock, tick } from '../../support/journal.js';
import { application, group, host, NAMES, type Instance } from '../../support/states.js';
import { describeStores } from '../../support/stores.js';
import { Backend, type SyncOptions } from '../../support/sync.js';

beforeEach(stopClock);

/** With these states as its baseline. */
async function begin(states: Record<string, Instance[]>, options?: SyncOptions) {
  const backend = new Backend();
  const journal = await openJournal(backend, options);
  await journal.apply(states);
  return { ...journal, backend };
}

const filter = (query: string) => readFilter(new URLSearchParams(query)).key;

describe('events are about joined hosts', () => {
  test("an application's new accounts change each of its hosts, and name the application's state", async () => {
    const { apply, events } = await begin({ app: [application(), host('a')], other: [host('b')] });
    await apply({ app: [application({ accounts: ['nginx'] }), host('a')] });
    const same = { state: 'lab/app', changes: [{ field: 'accounts', before: null, after: ['nginx'] }] };
    expect(await events()).toMatchObject([
      { type: 'application.changed', application: 'shop/web/api', ...same },
      { type: 'host.changed', host: 'a', ...same },
      { type: 'host.changed', host: 'b', ...same },
    ]);
  });

  test("a group's variables change the hosts below it, but not for a token that cannot see the group", async () => {
    const top = (order: number[]) => group('top', { project: 'pay', children: ['web'], vars: { order } });
    const hosts = [host('a', { groups: ['web'] }), host('b', { groups: ['web'], vars: { order: 0 } }), host('c')];
    const { apply, events } = await begin({ groups: [top([1, 2])], hosts });
    await apply({ groups: [top([2, 1])] });
    const found = await events();
    expect(found).toMatchObject([{ host: 'a', state: 'lab/groups' }]);
    expect(changeTexts(found[0]!)).toEqual([{ field: 'vars.order@top', before: '[1,2]', after: '[2,1]' }]);
    expect(await events({ only: { project: ['shop'] } })).toEqual([]);
  });

  test('a move between states or carriers, and a replacement under a lock, are none', async () => {
    const { apply, backend, cycle, lines } = await begin({ one: [host('a'), host('b')], two: [] });
    await apply({ one: [host('b')], two: [host('a')] });
    await apply({ two: [{ type: 'null_resource', name: 'a', attributes: { triggers: CARRIED } }] });
    backend.locked.add('one');
    await apply({ one: [] });
    await apply({ one: [host('b')] });
    backend.locked.clear();
    await cycle();
    expect(await lines()).toEqual([]);
  });

  test('no change is skipped when nothing reads between commits', async () => {
    const { apply, events } = await begin({ web: [host('a', { ip: '10.0.0.1' })] });
    for (const ip of ['10.0.0.2', '10.0.0.1', '10.0.0.3']) await apply({ web: [host('a', { ip })] });
    expect((await events()).map(({ changes }) => changes[0].after)).toEqual(['10.0.0.2', '10.0.0.1', '10.0.0.3']);
  });

  test('of two states in one commit, each event names its own', async () => {
    const { apply, events } = await begin({ app: [application()], web: [host('a')] });
    await apply({ app: [application({ accounts: ['x'] })], web: [host('a'), host('b')] });
    expect((await events()).map(({ host, state }) => [host, state])).toEqual([
      [undefined, 'lab/app'],
      ['a', 'lab/app'],
      ['b', 'lab/web'],
    ]);
  });
});

test('a filter tells apart the environments that have a host of one name', async () => {
  const site = (environment: string, ip: string, accounts: string[]) => [
    application({ environment, accounts }),
    host('a', { environment, ip }),
  ];
  const { apply, lines } = await begin({ prod: site('prod', '10.0.0.1', ['app', 'db']), dev: [] });
  await apply({ dev: site('dev', '10.0.0.2', ['app']) });
  await apply({ dev: site('dev', '10.0.0.2', ['app', 'db']) });
  await apply({ dev: [] });
  const seenWith = (query: string) => lines({ host: ['a'], filter: filter(query) });
  expect(await seenWith('environment=prod')).toEqual([]);
  // Whoever keeps hosts by name must not be told that this one is gone.
  expect(await seenWith('environment=dev')).toEqual([
    'host.changed a ip,environment',
    'host.changed a accounts',
    'host.changed a ip,environment',
  ]);
});

const CARRIED = { kabang_resource: 'host', ...NAMES, hostname: 'a' };

test('an application that many states declare alike is stored once for its event', async () => {
  const states = Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [name, [application(), host(name)]]));
  const { apply, events, db } = await begin(states);
  await apply({ c: [application({ ports: ['80'] }), host('c')] });
  expect(await events()).toMatchObject([{ application: 'shop/web/api', state: 'lab/c' }, { host: 'c' }]);
  const { data } = await db.selectFrom('events').select('data').where('host', 'is', null).executeTakeFirstOrThrow();
  expect(unpackHappening(data)).toMatchObject({ before: { length: 1 }, after: { length: 2 } });
});

describe('the baseline', () => {
  test('takes in a state that was locked or unreadable at the first reading', async () => {
    const backend = new Backend();
    backend.locked.add('busy');
    backend.forbidden.add('closed');
    const { apply, lines } = await openJournal(backend);
    await apply({ busy: [host('a')], closed: [host('c')] });
    backend.locked.clear();
    backend.forbidden.clear();
    await apply({ busy: [host('a'), host('b')] });
    await apply({ closed: [host('c'), host('d')] });
    expect(await lines()).toEqual(['host.added d']);
  });

  test('of an empty source is empty, so the first apply adds', async () => {
    const { apply, lines } = await begin({});
    await apply({ web: [application(), host('a')] });
    expect(await lines()).toEqual(['application.added shop/web/api', 'host.added a']);
  });

  test("of a later source adds nothing, but changes what it joins; others' changes meanwhile are kept", async () => {
    const journal = await begin({ web: [host('a')] });
    const later = new Backend();
    const more = await openJournal(later, { name: 'later', place: 'elsewhere' });
    more.write('app', [application(), host('b')]);
    const term = { ...journal, sources: [...journal.sources, ...more.sources] };
    await configureStore(term);
    await journal.apply({ web: [host('a'), host('c')] });
    tick();
    await syncSource(term, term.sources[1]);
    expect(await journal.lines()).toEqual(['host.changed a metrics', 'host.added c']);
  });

  test('stays when its source is renamed', async () => {
    const location = { type: 'sqlite', folder: tempFolder() } as const;
    const first = await begin({ web: [application(), host('a')] }, { location });
    await first.close();
    const { apply, events } = await openJournal(first.backend, { location, name: 'renamed' });
    await apply({ web: [application(), host('a'), host('b')] });
    expect(await events()).toMatchObject([{ type: 'host.added', host: 'b', state: 'renamed/web' }]);
  });
});

describe('who', () => {
  async function afterAnasApply(options?: SyncOptions) {
    const journal = await begin({ web: [host('a')] }, options);
    journal.backend.lock = { id: 'run', who: 'ana' };
    journal.backend.locked.add('web');
    await journal.apply({ web: [host('b')] });
    const authors = async () => (await journal.events()).map(({ type, who }) => `${type} ${who}`);
    return { ...journal, authors };
  }

  test("is the lock's holder, also for a removal that waited for the lock to go", async () => {
    const { backend, cycle, apply, authors } = await afterAnasApply();
    backend.locked.clear();
    await cycle();
    await apply({ web: [] });
    expect(await authors()).toEqual(['host.added ana', 'host.removed ana', 'host.removed null']);
  });

  test("is nobody for a removal that waited until the end of someone else's apply", async () => {
    const { backend, cycle, apply, authors } = await afterAnasApply();
    backend.locked.clear();
    await cycle();
    backend.locked.add('web');
    await apply({ web: [host('c')] });
    backend.lock = { id: 'next', who: 'bob' };
    await cycle();
    await apply({ web: [host('c'), host('d')] });
    backend.locked.clear();
    await cycle();
    expect((await authors()).slice(2)).toEqual(['host.added ana', 'host.added bob', 'host.removed null']);
  });

  test('is nobody if one person changed a host while another changed its application', async () => {
    const { backend, apply, events } = await begin({ app: [application()], web: [host('a'), host('b')] });
    const read = backend.read.bind(backend);
    backend.read = async (path) => ({ ...(await read(path)), author: path === 'app' ? 'ana' : 'bob' });
    await apply({ app: [application({ accounts: ['x'] })], web: [host('a', { ip: '10.0.0.1' }), host('b')] });
    expect(await events({ type: ['host.changed'] })).toMatchObject([
      { host: 'a', who: null },
      { host: 'b', who: 'ana' },
    ]);
  });

  test('is nobody for what an operator or the configuration did afterwards', async () => {
    const location = { type: 'sqlite', folder: tempFolder() } as const;
    const { backend, published, close, authors } = await afterAnasApply({ location });
    await forget(published, { state: 'lab/web' }, false);
    expect(await authors()).toEqual(['host.added ana', 'host.removed null']);
    await close();
    const { events } = await openJournal(backend, { location, environment: 'prod' });
    expect((await events()).at(-1)).toMatchObject({ type: 'host.changed', environment: 'prod', who: null });
  });
});

describe('a confined token', () => {
  const only = { project: ['shop'] };
  const hidden = (fields = {}) => host('a', { project: 'bank', ...fields }, { name: 'hidden' });

  test('sees a shared host as its own applications declare it', async () => {
    const { apply, lines, events } = await begin({ bank: [hidden()], shop: [] });
    await apply({ shop: [host('a')] });
    await apply({ bank: [hidden({ ip: '10.9.9.9' })] });
    await apply({ shop: [] });
    expect((await events()).map(({ type }) => type)).toEqual(['host.changed', 'host.changed', 'host.changed']);
    expect(await lines({ only })).toEqual(['host.added a', 'host.removed a']);
    expect(JSON.stringify(await events({ only }))).not.toMatch(/bank|10\.9/);
    expect(await lines({ only, host: ['10.9.9.9'] })).toEqual([]);
    expect(await lines({ only, filter: filter('project=bank') })).toEqual([]);
  });

  test("is not told the state of another's group that takes a variable from its own", async () => {
    const own = [group('web', { vars: { heap: 1 } }), host('a', { groups: ['web'] })];
    const { apply, events } = await begin({ bank: [], shop: own });
    await apply({ bank: [group('web', { project: 'bank', vars: { heap: 2 } })] });
    expect(await events()).toMatchObject([{ state: 'lab/bank' }]);
    expect(await events({ only })).toMatchObject([{ state: 'lab/shop', serial: null, who: null }]);
  });

  test("cannot tell the id of another's event from a made-up one, since an id can be worked out from a name", async () => {
    const { apply, events } = await begin({ bank: [], shop: [] });
    await apply({ bank: [hidden()], shop: [host('b')] });
    const [others, own] = await events();
    expect(await events({ only, since: own!.id })).toEqual([]);
    await expect(events({ only, since: others!.id })).rejects.toThrow('it has no such event');
  });

  test('sees an application without an environment only if its hosts join it', async () => {
    const { apply, lines } = await begin({
      app: [application()],
      web: [host('a', { environment: 'prod' }), host('b', { environment: 'test' })],
    });
    await apply({ app: [application({ ports: ['80'] })] });
    expect(await lines({ only: { environment: ['prod'] } })).toHaveLength(2);
    expect(await lines({ only: { environment: ['dev'] } })).toEqual([]);
    expect(await lines({ only: { environment: ['prod'] }, filter: filter('environment=test') })).toEqual([]);
  });
});

describeStores('reading events', (newLocation) => {
  async function story() {
    const journal = await begin(
      { web: [host('a', { ip: '2001:db8::1', zone: 'x' })] },
      { location: await newLocation() },
    );
    const moved = host('a', { ip: '10.0.0.2', zone: 'y', labels: { team: 'red' } });
    const times = [await journal.apply({ web: [moved] })];
    times.push(await journal.apply({ web: [moved, host('b'), host('C')] }));
    times.push(await journal.apply({ web: [moved, host('C')] }));
    return { ...journal, times };
  }
  const ALL = ['host.changed a ip,zone,labels', 'host.added b', 'host.added C', 'host.removed b'];

  test('by host, former address, type, time and filter', async () => {
    const { lines, times } = await story();
    expect(await lines()).toEqual(ALL);
    expect(await lines({ host: ['B', 'c'], type: ['host.added'] })).toEqual(ALL.slice(1, 3));
    expect(await lines({ host: ['2001:DB8:0::1', '%', '\0'] })).toEqual([ALL[0]]);
    expect(await lines({ from: times[1], to: times[1] })).toEqual(ALL.slice(1, 3));
    expect(await lines({ from: times[1] + 1 })).toEqual([ALL[3]]);
    expect(await lines({ to: 0 })).toEqual([]);
    // Leaving the selection is a change, not a removal.
    for (const query of ['zone=x', 'labels.team=red']) expect(await lines({ filter: filter(query) })).toEqual([ALL[0]]);
    expect(await lines({ filter: filter('labels.constructor=x') })).toEqual([]);
  });

  test('a page at a time, in either order, and from now on', async () => {
    const { page, events, apply, lines } = await story();
    for (const order of ['asc', 'desc'] as const) {
      const seen = [];
      for (let since: string | undefined, turn = 0; turn < 7; turn++) {
        const answer = await page({ since, order, limit: 1 });
        seen.push(...answer.events);
        since = answer.next;
      }
      expect(seen).toEqual(order === 'asc' ? await events() : (await events()).reverse());
    }
    const { next } = await page({ order: 'desc', limit: 0 });
    await apply({ other: [host('d')] });
    expect(await lines({ since: next })).toEqual(['host.added d']);
  });

  test('beyond one batch of rows', async () => {
    const { apply, events } = await begin({}, { location: await newLocation() });
    await apply({ web: Array.from({ length: 1100 }, (_, at) => host(`h${1000 + at}`, { zone: `z${at % 550}` })) });
    expect(new Set((await events()).map(({ id }) => id)).size).toBe(1100);
    const found = await events({ order: 'desc', filter: filter('zone=z0') });
    expect(found.map(({ host }) => host)).toEqual(['h1550', 'h1000']);
  });
});
