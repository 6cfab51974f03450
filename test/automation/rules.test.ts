// The rules of docs/automation.md.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { automationFindings } from '../../automation/findings.js';
import * as plan from '../../automation/plan.js';
import { forecast } from '../../automation/preview.js';
import type { Outcome } from '../../automation/runner.js';
import { tempFolder } from '../support/files.js';
import { application, group, host } from '../support/states.js';
import { describeStores } from '../support/stores.js';
import { ended, World } from './harness.js';

const ipOf = (name: string) => `127.0.0.${name.charCodeAt(0)}`;
const at = (name: string, fields = {}) => host(name, { ip: ipOf(name), ...fields });
const fleet = (names: string, fields = {}) => [application(fields), ...names.split('').map((name) => at(name))];
const onDisk = (folder = tempFolder()) => ({ location: { type: 'sqlite', folder } as const });
const later = (ms: number) => vi.setSystemTime(Date.now() + ms);
const RESUME = { kind: 'resume', automation: 'base', who: 'ada' } as const;
const OTHER = { name: 'other', hosts: { zone: 'none' } };

let world: World;
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['Date'] });
  world = new World(onDisk());
});
afterEach(() => void vi.useRealTimers());

/** Runs hang until the function that this gives is called. */
function hold() {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  world.play = (run) => released.then(() => ended(run));
  return release;
}

async function startWith(names: string, automations?: object[]) {
  world.write(fleet(names));
  return world.start(automations);
}

describe('a host is due', () => {
  it("when its variables or groups change, or a declared group's", async () => {
    const server = await startWith('abc');
    const others = [application(), at('a', { vars: { heap: 1 } }), at('b', { groups: ['web'] }), at('c')];
    await server.apply(others);
    await server.ran('base: a', 'base: b');
    for (const heap of [1, '1']) {
      await server.apply([group('top', { children: ['web'], vars: { heap } })], 'groups');
      await server.ran('base: b');
    }
  });

  it('when it is new, rebuilt or differs in the fields, and not otherwise', async () => {
    const server = await startWith('a', [{ name: 'base', fields: ['accounts'] }]);
    await server.ran();
    expect(await server.of('a')).toMatchObject({ status: 'assumed' });
    const steps: [object, object, string[]][] = [
      [{}, {}, ['base: b']],
      [{ ports: ['80'] }, { instance_id: 'i-1' }, []],
      [{}, {}, []],
      [{}, { instance_id: 'i-2' }, ['base: b']],
      [{}, { ip: '127.0.1.1' }, ['base: b']],
      [{ accounts: ['app'] }, { ip: '127.0.1.1' }, ['base: a', 'base: b']],
    ];
    for (const [fields, own, expected] of steps) {
      await server.apply([...fleet('a', fields), at('b', own)]);
      await server.ran(...expected);
    }
    expect((await server.summary()).counts).toMatchObject({ configured: 2, assumed: 0, due: 0, running: 0 });
  });

  it('once more after any number of changes during a run', async () => {
    const server = await startWith('');
    const release = hold();
    for (const account of 'vwxyz') await server.apply(fleet('a', { accounts: [account] }));
    release();
    await server.ran('base: a', 'base: a');
  });

  it('for what was applied while the server was down', async () => {
    await (await startWith('a')).stop();
    world.write(fleet('ab'));
    await (await world.start()).ran('base: b');
  });

  it('for an application that was taken off it while the server was down', async () => {
    const second = { application: 'second' };
    world.write([application(second), at('a', second)], 'other');
    await (await startWith('ab')).stop();
    world.write([application(second)], 'other');
    await (await world.start()).ran('base: a');
  });

  it("for a group's variables that were applied while the server was down", async () => {
    world.write([group('all', { vars: { heap: 1 } })], 'groups');
    await (await startWith('a')).stop();
    world.write([group('all', { vars: { heap: 2 } })], 'groups');
    await (await world.start()).ran('base: a');
  });

  it('once the removal of its group, which was held, is certain', async () => {
    world.write([...fleet('a'), group('all', { vars: { heap: 1 } })]);
    const server = await world.start();
    world.backend.locked.add('a');
    await server.apply(fleet('a'));
    await server.ran();
    world.backend.locked.clear();
    await server.cycle();
    await server.tick();
    await server.ran('base: a');
  });

  it('when it returns to its own state, unless its instance_id shows the same machine', async () => {
    const all = [...fleet('a'), at('b', { instance_id: 'i-1' })];
    world.write(all);
    const server = await world.start();
    await server.apply(fleet(''));
    expect(await server.of('a')).toBeUndefined();
    await server.apply(all);
    await server.ran('base: a');
  });

  it('when an apply brings it inside the filters', async () => {
    const server = await startWith('a', [{ name: 'base', hosts: { zone: 'z' } }]);
    await server.apply(fleet('a', { zone: 'z' }));
    await server.ran('base: a');
  });
});

describe('nothing becomes due by', () => {
  it('adding or widening an automation, or its fields', async () => {
    const state = (...more: string[]) => [application(), at('a', { zone: 'x' }), ...more.map((name) => at(name))];
    world.write(state('b'));
    await (await world.start([{ name: 'base', hosts: { zone: 'x' }, fields: [] }])).stop();
    world.write(state('b', 'c'));
    const server = await world.start([{ name: 'base' }, { name: 'more' }]);
    await server.ran();
    expect(await server.of('c')).toMatchObject({ status: 'assumed', reason: expect.stringContaining('widened') });
  });

  it("a source's first listing, also of a state that was locked then", async () => {
    await (await world.start()).stop();
    world.write(fleet('a'));
    world.backend.locked.add('a');
    const server = await world.start(undefined, { name: 'new', place: 'elsewhere' });
    world.backend.locked.clear();
    await server.apply(fleet('ab'));
    await server.ran();
    await server.apply(fleet('abc'));
    await server.ran('base: c');
  });

  it("a source's first listing that gives known hosts their application, or other values", async () => {
    world.write([at('a'), at('b')]);
    await (await world.start()).stop();
    world.write([application({ accounts: ['x'] })], 'applications');
    await (await world.start(undefined, { place: 'elsewhere', environment: 'prod' })).ran();
  });

  it("a source's first listing that gives known hosts a group, also in a state that was locked then", async () => {
    await (await startWith('a')).stop();
    world.write([group('all', { vars: { heap: 1 } })], 'groups');
    world.backend.locked.add('groups');
    const server = await world.start(undefined, { place: 'elsewhere' });
    world.backend.locked.clear();
    await server.cycle();
    await server.tick();
    await server.ran();
  });

  it('reading the same states under other settings', async () => {
    world.write(fleet('a', { labels: { licence: 'abcdef123456' } }));
    await (await world.start()).stop();
    await (await world.start(undefined, { environment: 'prod', redaction: { names: ['licence'] } })).ran();
  });

  describe.each(['locked', 'forbidden'] as const)('other settings that reach a state late, as it was %s:', (away) => {
    const machine = { type: 'aws_instance', name: 'db', attributes: { id: 'i-1', private_ip: '127.0.1.1' } };
    const state = [...fleet('a', { labels: { licence: 'abcdef123456' } }), machine];

    it.each([
      ['redaction', { redaction: { names: ['licence'] } }, false],
      ['adoption', { adoptMachines: true }, false],
      ['adoption, and an apply meanwhile', { adoptMachines: true }, true],
    ])('%s', async (_, settings, isApplied) => {
      world.write(state);
      await (await world.start()).stop();
      world.backend[away].add('a');
      const server = await world.start(undefined, settings);
      if (isApplied) world.write(state);
      world.backend[away].clear();
      later(600_000);
      await server.cycle();
      await server.ran();
      expect((await server.summary()).counts).toMatchObject({ due: 0, assumed: 'adoptMachines' in settings ? 2 : 1 });
    });
  });

  it('renaming a source, which still shows what was applied meanwhile', async () => {
    await (await startWith('a')).stop();
    world.write(fleet('ab'));
    await (await world.start(undefined, { name: 'renamed' })).ran('base: b');
  });

  it('a move to another state, in either order', async () => {
    const server = await startWith('ab');
    await server.apply([at('a')], 'other');
    await server.apply(fleet(''));
    await server.apply([at('a'), at('b')], 'other');
    await server.ran();
    expect((await server.summary()).counts.assumed).toBe(2);
  });

  it('a change that is undone before any run', async () => {
    const server = await startWith('a');
    world.backend.locked.add('a');
    await server.apply(fleet('a', { accounts: ['x'] }));
    world.backend.locked.clear();
    await server.apply(fleet('a'));
    await server.ran();
    expect(await server.of('a')).toMatchObject({ status: 'assumed' });
  });

  it.each([
    ['is still running', true],
    ['has stopped', false],
  ])('adding an automation again a day after it was removed, while the server %s', async (_, isRunning) => {
    await (await startWith('a')).stop();
    const without = await world.start([OTHER]);
    if (!isRunning) await without.stop();
    later(86_400_001);
    if (isRunning) await without.tick().then(without.stop);
    world.write(fleet('ab', { accounts: ['x'] }));
    await (await world.start([{ name: 'base' }, OTHER])).ran();
  });
});

describe('a replica with another configuration', () => {
  it('loses no due host of an automation that it lacks', async () => {
    const first = await startWith('a');
    await first.order({ ...RESUME, kind: 'pause' });
    await first.apply(fleet('ab'));
    await first.stop();
    const without = await world.start([OTHER]);
    await without.apply(fleet('abc'));
    await without.ran();
    await without.stop();
    const server = await world.start();
    await server.ran();
    await server.order(RESUME);
    await server.ran('base: b', 'base: c');
  });

  const awx = (url: string) => {
    const token = `${tempFolder({ token: 'abcdefghijklmnop' })}/token`;
    return { name: 'base', playbook: undefined, awx: { url, 'token-file': token, 'job-template': 'Deploy' } };
  };

  it.each([
    ['lacks its automation', () => []],
    ['has another AWX', () => [awx('https://127.0.0.2')]],
  ])(
    'keeps the hosts of a job that it cannot follow from other runs until its time is up, if it %s',
    async (_, own) => {
      const first = await startWith('', [awx('https://127.0.0.1'), { name: 'audit' }]);
      hold();
      await first.apply(fleet('a'));
      await expect.poll(() => world.launches).toHaveLength(1);
      await first.stop();
      world.play = (run) => ended(run);
      const second = await world.start([{ name: 'audit' }, ...own()]);
      await second.tick();
      expect(await second.of('a')).toMatchObject({ status: 'due', waiting: 'base is running on it' });
      await second.stop();
      later(3_600_000);
      await (await world.start([{ name: 'audit' }, ...own()])).ran('base: a', 'audit: a');
    },
  );
});

describe('a due host waits', () => {
  it.each([
    ['maintenance', [at('a', { status: 'maintenance' })]],
    ['several machines', [at('a'), host('a', { ip: '127.0.9.9' }, { name: 'twin' })]],
    ['no ip', [host('a')]],
  ])('for: %s', async (why, hosts) => {
    const server = await startWith('');
    await server.apply([application(), ...hosts]);
    await server.ran();
    expect(await server.of('a')).toMatchObject({ status: 'due', waiting: expect.stringContaining(why) });
    await server.apply([application(), at('a', { status: 'provisioning' })]);
    await server.ran('base: a');
  });

  it("while its own state or its application's is locked, and while it is held", async () => {
    const server = await startWith('');
    world.backend.locked.add('a').add('hosts');
    await server.apply([at('a')], 'hosts');
    expect((await server.of('a')).waiting).toBe('its state is locked');
    world.backend.locked.delete('hosts');
    await server.apply([at('a')], 'hosts');
    expect((await server.of('a')).waiting).toBe("its application's state is locked");
    world.backend.locked = new Set(['hosts']);
    await server.apply([], 'hosts');
    expect((await server.of('a')).waiting).toContain('held');
    await server.ran();
  });

  it('while the fleet is incomplete', async () => {
    world.backend.write('broken.tfstate', '{');
    const server = await startWith('');
    await server.apply(fleet('a'));
    await server.ran();
    expect((await server.of('a')).waiting).toBe('the fleet is incomplete');
  });

  it('if it went into maintenance while the runner was getting ready', async () => {
    const server = await startWith('');
    world.prepare = () => server.apply([application(), at('a', { status: 'maintenance' })]);
    await server.apply(fleet('a'));
    await server.ran();
    expect(await server.of('a')).toMatchObject({ status: 'due', error: expect.stringContaining('maintenance') });
  });

  it('if an automation that comes first fell due while the runner was getting ready', async () => {
    const server = await startWith('a', [{ name: 'base' }, { name: 'deploy', after: 'base' }]);
    world.prepare = () => ((world.prepare = () => {}), server.apply(fleet('a', { accounts: ['x'] })));
    await server.order({ kind: 'run', automation: 'deploy', who: 'ada', hosts: ['a'] });
    await server.rest().then(() => later(2000));
    await server.ran('base: a', 'deploy: a');
  });

  it('for the automations that come first, and is in one run at a time', async () => {
    const server = await startWith('', [{ name: 'base' }, { name: 'deploy', after: 'base' }, { name: 'audit' }]);
    const release = hold();
    await server.apply(fleet('a'));
    await expect.poll(() => world.launches).toEqual(['base: a']);
    world.play = (run) => ended(run, () => (run.automation === 'base' ? 'failed' : 'configured'));
    release();
    await server.ran('base: a', 'deploy: a', 'audit: a');
    await server.apply(fleet('ab'));
    await server.ran('base: b', 'audit: b');
    expect((await server.of('b', 1)).waiting).toBe('base comes first, and is failed');
  });
});

it.each([
  ['maintenance', [at('a', { status: 'maintenance' })]],
  ['several machines', [at('a'), host('a', { ip: '127.0.9.9' }, { name: 'twin' })]],
  ['it has changed', [at('a', { ip: '127.0.9.9' })]],
  ['it has changed', []],
])('objects to a launched job for "%s", but not for a lock or for a host that it leaves out', async (why, hosts) => {
  const server = await startWith('');
  const release = hold();
  const play = vi.spyOn(world, 'play');
  await server.apply(fleet('a'));
  await expect.poll(() => play.mock.calls).toHaveLength(1);
  const { objection } = play.mock.calls[0]![1];
  world.backend.locked.add('a');
  await server.apply(fleet('a'));
  expect(objection(['a'])).toBeUndefined();
  world.backend.locked.clear();
  await server.apply([application(), ...hosts]);
  expect([objection(['a']), objection([])]).toEqual([expect.stringContaining(why), undefined]);
  release();
});

it('never says configured of a host whose change it has yet to look at', async () => {
  const server = await startWith('a');
  let goOn!: () => void;
  const reading = vi
    .spyOn(server.store, 'writeAutomation')
    .mockImplementationOnce(() => new Promise((resolve) => (goOn = resolve)));
  world.write(fleet('ab', { accounts: ['x'] }));
  await server.cycle();
  await expect.poll(() => reading.mock.calls).not.toEqual([]);
  expect(await Promise.all([server.of('a'), server.of('b')]).finally(goOn)).toMatchObject([
    { status: 'due' },
    { status: 'due' },
  ]);
});

it('does not look through the hosts of a paused automation while another waits', async () => {
  const server = await startWith('', [{ name: 'base' }, { name: 'zoned', hosts: { zone: 'z' } }]);
  await server.order({ ...RESUME, kind: 'pause' });
  await server.apply([application(), at('a'), at('b', { zone: 'z', status: 'maintenance' })]);
  const looks = [vi.spyOn(plan, 'queueOf'), vi.spyOn(plan, 'floodIn')];
  await server.tick();
  expect(looks.flatMap(({ mock }) => mock.calls)).toEqual([]);
  await server.order({ ...RESUME, automation: 'zoned' });
  expect(looks.flatMap(({ mock }) => mock.calls)).toHaveLength(2);
});

it('foretells what an apply makes due', async () => {
  const server = await startWith('ab', [
    { name: 'base', 'max-due': 1 },
    { name: 'idle', hosts: { zone: 'z' } },
  ]);
  const { catalog } = server.answers.parts;
  const before = catalog();
  await server.apply([...fleet('ac', { description: 'new' }), at('b', { ip: '127.0.1.1' })]);
  const hosts = [
    { hostname: 'b', reason: 'its address changed' },
    { hostname: 'c', reason: 'it is new' },
  ];
  expect(forecast(before, catalog(), await server.answers.summaries(undefined))).toEqual([
    { automation: 'base', hosts, pauses: true },
  ]);
});

it("foretells it for a confined token too, which is not told the names in an automation's filters", async () => {
  const server = await startWith('a', [{ name: 'base', hosts: { project: ['shop', 'bank'] } }]);
  const { catalog } = server.answers.parts;
  const before = catalog();
  await server.apply(fleet('ab'));
  const shown = await server.answers.summaries({ project: ['shop'] });
  expect(JSON.stringify(shown)).not.toContain('bank');
  expect(forecast(before, catalog(), shown)).toMatchObject([{ hosts: [{ hostname: 'b' }] }]);
});

it('tells namesakes apart by the filters, and hides one from a token of the other', async () => {
  const twin = (environment: string, ip: string, accounts: string[]) => [
    application({ environment, accounts }),
    host('a', { environment, ip }),
  ];
  const server = await world.start([{ name: 'base', hosts: { environment: 'prod' } }]);
  await server.apply(twin('prod', '127.0.1.1', ['x']), 'prod');
  await server.apply(twin('dev', '127.0.2.1', ['y']), 'dev');
  await server.ran('base: a');
  expect(await server.answers.ofHost('a', { environment: ['dev'] })).toEqual([]);
  expect(await server.answers.ofHost('a', { environment: ['prod'] })).toMatchObject([{ status: 'configured' }]);
});

describe('runs', () => {
  it('begin with one host and grow up to batch, for each new wave', async () => {
    const server = await startWith('', [{ name: 'base', batch: 3 }]);
    for (const accounts of [['x'], ['y']]) {
      await server.apply(fleet('abcdefgh', { accounts }));
      await server.ran('base: a', 'base: b c', 'base: d e f', 'base: g h');
    }
  });

  it('stop after three failures in a row, and no failed host is tried again unasked', async () => {
    const server = await startWith('');
    world.play = (run) => ended(run, () => 'failed');
    await server.apply(fleet('abcde'));
    await server.ran('base: a', 'base: b', 'base: c');
    const findings = await automationFindings(server.answers, undefined);
    expect(findings.map(({ code }) => code)).toEqual(['automation-paused', 'automation-failed']);
    world.play = (run) => ended(run);
    await server.order(RESUME);
    await server.ran('base: d', 'base: e');
    await server.order({ ...RESUME, kind: 'run', hosts: ['b'] });
    await server.ran('base: b');
  });

  it('do not begin while more than max-due are due, also after a restart and under a new name', async () => {
    let server = await startWith('', [{ name: 'old', 'max-due': 2 }]);
    await server.apply(fleet('abc'));
    await server.stop();
    server = await world.start([{ name: 'base', 'max-due': 2 }]);
    await server.ran();
    expect(await server.summary()).toMatchObject({
      paused: { reason: expect.stringContaining('3 hosts') },
      counts: { due: 3 },
    });
    await server.order(RESUME);
    await server.ran('base: a', 'base: b c');
  });

  it('try an unreachable host ever later, behind the others, until reach-timeout', async () => {
    const server = await startWith('');
    world.play = (run) => ended(run, (name) => (name === 'a' ? 'unreachable' : 'configured'));
    await server.apply(fleet('ab'));
    await server.ran('base: a', 'base: b');
    for (const [ms, ...expected] of [[2000, 'base: a'], [2000], [2000, 'base: a'], [1_800_000, 'base: a'], [1e7]]) {
      later(ms as number);
      await server.ran(...(expected as string[]));
    }
    expect(await server.of('a')).toMatchObject({ status: 'unreachable', final: true });
    expect((await server.summary()).paused).toBeNull();
  });

  it('keep a host named localhost from the tasks that a play delegates to the control node', async () => {
    const server = await startWith('');
    const path = join(tempFolder(), 'inventory.json');
    world.play = (run, { writeInventory }) => writeInventory(path).then(() => ended(run));
    await server.apply([...fleet('a'), at('localhost')]);
    await server.ran('base: a');
    const seen = readFileSync(path, 'utf8');
    expect(Object.keys(JSON.parse(seen)._meta.hostvars)).toEqual(['a']);
    expect(seen).not.toContain('localhost');
    expect((await server.of('localhost')).waiting).toContain('control node');
  });

  it('configure no host that they did not touch', async () => {
    const server = await startWith('');
    world.play = () => ({ kind: 'ended', hosts: new Map() });
    await server.apply(fleet('a'));
    await server.ran('base: a');
    expect(await server.of('a')).toMatchObject({ status: 'skipped' });
  });

  it.each([
    ['postponed', 8, 'due'],
    ['refused', 3, 'due'],
    ['interrupted', 5, 'failed'],
  ])('that are %s are made %i times of 8, and leave the host %s', async (kind, count, status) => {
    const server = await startWith('');
    world.play = () => ({ kind, error: 'why' }) as Outcome;
    await server.apply(fleet('a'));
    for (let round = 1; round < 8; round++) await server.rest().then(() => later(120_000));
    await server.ran(...Array<string>(count).fill('base: a'));
    expect(await server.of('a')).toMatchObject({ status, error: 'why' });
  });
});

it('pauses in a restored store, which does not know what has run since', async () => {
  const [folder, copy] = [tempFolder(), tempFolder()];
  world = new World(onDisk(folder));
  await (await startWith('a')).stop();
  cpSync(folder, copy, { recursive: true });
  world.write(fleet('ab'));
  const server = await world.start(undefined, onDisk(copy));
  await server.ran();
  expect((await server.summary()).paused?.reason).toContain('restored');
});

describeStores('the stored runs', (newLocation) => {
  it('are found again after a restart, redacted again under new rules, and expire', async () => {
    world = new World({ location: await newLocation() });
    let server = await startWith('');
    hold();
    await server.apply(fleet('a'));
    await expect.poll(() => world.launches).toHaveLength(1);
    await server.stop();
    world.play = (_, { output }) => {
      output('password=hunter2hunter2\nlicence=abcdef123456\n');
      return { kind: 'ended', hosts: new Map([['a', { status: 'failed', error: 'licence=abcdef123456' }]]) };
    };
    server = await world.start();
    await server.ran('base: a');
    expect(await server.store.runOutput(1)).toMatch(/^password=(?!hunter).*\nlicence=abcdef123456\n$/);
    await server.stop();

    server = await world.start(undefined, { redaction: { names: ['licence'] } });
    expect(`${await server.store.runOutput(1)} ${(await server.of('a')).error}`).toMatch(
      /^(?!.*abcdef).*licence.*licence/s,
    );
    await server.apply(fleet('ab'));
    await server.ran('base: b');
    await server.store.expireAutomation(server.term, Date.now() + 1, 100);
    expect((await server.store.runs({ limit: 9 })).map(({ id }) => id)).toEqual([2]);
    await expect(server.store.writeAutomation(server.term - 1, {})).rejects.toThrow('taken over');
  });
});
