import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findingsOf } from '../../fleet/findings.js';
import { withHeld, type Declarations } from '../../fleet/holding.js';
import { findHost, selectHosts } from '../../fleet/hosts.js';
import { readFilter } from '../../fleet/query.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import { FIELDS } from '../../core/model/fields.js';
import type { Machine } from '../../core/model/resources.js';
import { catalogOf, discoveryState, held, machine, type Declared } from '../support/catalog.js';
import { application, host } from '../support/states.js';
import { anyHistory } from './fleets.js';

function adopting(machines: Record<string, Machine[]>, declared: Declared[] = []) {
  const states = Object.entries(machines).map(([id, each]) =>
    discoveryState(id, [], { machines: each, environment: 'lab' }),
  );
  return catalogOf([...states, discoveryState('other/declared', declared)], { adopt_machines: true });
}
const names = (...args: Parameters<typeof adopting>) =>
  [...selectHosts(adopting(...args))].map(({ hostname }) => hostname);
const first = (...args: Parameters<typeof adopting>) => [...selectHosts(adopting(...args))][0]!.members[0];

it('makes a host that needs no application, named after its place', () => {
  const vm = machine('web', {
    name: 'web01',
    ips: ['10.0.0.1', '192.0.2.1'],
    tags: { team: 'pay', password: '(sensitive)' },
  });
  expect(first({ 'aws/eu/net.tfstate': [vm] }).declaration.fields).toEqual({
    project: 'aws',
    service: 'eu-net',
    application: 'web',
    environment: 'lab',
    hostname: 'web01',
    ip: '10.0.0.1',
    instance_id: 'i-web',
    labels: { team: 'pay' },
  });
  expect(findingsOf(adopting({ 'aws/net': [vm] }))).toEqual([]);
});

it('takes its names from tags, and joins an application that has them', () => {
  const tags = { Project: 'shop', service: 'web', Service: 'other', APPLICATION: 'api', environment: 'prod' };
  expect(first({ 'aws/net': [machine('vm', { tags })] }, [application()]).fields).toMatchObject({
    environment: 'prod',
    metrics: { app: 9090 },
  });
});

it('falls back to the address for a name that is missing, unusable or repeated within one resource', () => {
  const named = (address: string, name: string | null) => machine(address, { name });
  const machines = [
    named('a["x y"]', null),
    named('b[0]', 'web'),
    named('b[1]', 'WEB'),
    named('c', 'all'),
    named('d', 'My Server'),
    named('e', '서버'),
  ];
  expect(names({ 's/1': machines })).toEqual([
    'aws_instance.a-x-y',
    'aws_instance.b-1',
    'aws_instance.c',
    'aws_instance.e',
    'My-Server',
    'web',
  ]);
});

it('gives a host to each instance of a resource or a module, even if their addresses read alike', () => {
  const unique = expect.stringMatching(/^aws_instance\.web-[0-9a-f]{10}$/);
  const instances = ['web["가"]', 'web["나"]'].map((key) => machine(key, { name: 'web' }));
  const modules = [0, 1].map((n) => machine(`${n}`, { name: 'db', address: `module.db[${n}].aws_instance.vm` }));
  expect(names({ 's/1': [...instances, ...modules] })).toEqual([unique, unique, 'db', 'module.db-1.aws_instance.vm']);
});

it('lets no newcomer under for_each rename a host', () => {
  const [b, a, c] = ['b', 'a', 'c'].map((key) =>
    machine(`web["${key}"]`, { name: 'web', ips: [`10.0.0.${key.charCodeAt(0)}`] }),
  );
  let published: Declarations = { resources: [], machines: [] };
  for (const machines of [[b], [a, b], [a, b, c], [b, c]] as Machine[][]) {
    published = withHeld(published, { resources: [], machines }).certain;
    const catalog = adopting({ 's/1': published.machines });
    expect([findHost(catalog, 'web')?.ip, [...selectHosts(catalog)].length]).toEqual(['10.0.0.98', machines.length]);
  }
});

it('renames no host when count is raised or lowered', () => {
  const instances = [0, 1, 2].map((n) => machine(`web[${n}]`, { name: 'web', ips: [`10.0.0.${n}`] }));
  const all = ['web 10.0.0.0', 'aws_instance.web-1 10.0.0.1', 'aws_instance.web-2 10.0.0.2'];
  for (const count of [1, 2, 3]) {
    const hosts = [...selectHosts(adopting({ 's/1': instances.slice(0, count) }))];
    expect(hosts.map(({ hostname, ip }) => `${hostname} ${ip}`).sort()).toEqual(all.slice(0, count).sort());
  }
});

describe('a newcomer with the name of an adopted host', () => {
  const vm = (name: string, environment: string, ip: string) =>
    machine(name, { name: 'proddb', ips: [ip], tags: { environment } });
  const production = vm('db', 'prod', '10.0.0.1');

  it.each([
    ['in another state', { 's/prod': [production], 's/dev': [vm('test', 'dev', '10.9.0.1')] }],
    ['in the same state', { 's/prod': [production, vm('test', 'dev', '10.9.0.1')] }],
    ['at the same private address', { 's/prod': [production], 's/dev': [vm('test', 'dev', '10.0.0.1')] }],
  ])('contests it and does not rename it: %s', (_, machines) => {
    const catalog = adopting(machines);
    expect([...selectHosts(catalog)]).toMatchObject([{ hostname: 'proddb', disabled: 'contested' }]);
    expect(findingsOf(catalog).map(({ code }) => code)).toEqual(['host-conflict', 'host-conflict']);
    expect([...selectHosts(catalog, readFilter({ environment: 'prod' }))]).toMatchObject([
      { hostname: 'proddb', ip: '10.0.0.1', disabled: undefined },
    ]);
  });

  it('is the same machine if its state is a copy', () => {
    expect([...selectHosts(adopting({ 's/1': [production], 's/2': [production] }))]).toMatchObject([
      { contested: false },
    ]);
  });
});

describe('a host declares a machine', () => {
  const vm = machine('db', { ips: ['10.0.0.1'], tags: { Environment: 'Prod' } });

  it.each([
    [{ hostname: 'db' }, true],
    [{ ip: '10.0.0.1', environment: 'prod' }, true],
    [{ instance_id: 'i-db', environment: 'dev' }, true],
    [{ hostname: 'db', instance_id: 'i-other' }, false],
    [{ hostname: 'db', environment: 'dev' }, false],
    [{ ip: '10.0.0.1', instance_id: 'i-other' }, false],
    [{ ip: '10.0.0.1', environment: 'dev' }, false],
  ])('with %j: %s, in its own state or another', (fields, declares) => {
    // A second host with the same name and address, which matches nothing, must not hide the first.
    const declared = [host('other', fields), host('db', { ip: '10.0.0.1', environment: 'qa' }, { name: 'rival' })];
    const together = [discoveryState('s/1', declared, { machines: [vm] })];
    const apart = [discoveryState('s/1', [], { machines: [vm] }), discoveryState('s/2', declared)];
    for (const fleet of [together, apart]) {
      expect(findingsOf(catalogOf(fleet)).some(({ code }) => code === 'machine-undeclared')).toBe(!declares);
      const adopted = selectHosts(catalogOf(fleet, { adopt_machines: true }), readFilter({ environment: 'Prod' }));
      expect([...adopted].map(({ hostname }) => hostname)).toEqual(declares ? [] : ['db']);
    }
  });

  it("whatever their own state's default environment is, but not against that of another state", () => {
    const [machines, declared] = [[machine('db')], [host('db', { environment: 'prod' })]];
    const blue = { workspace: 'blue', environment: 'blue', machines };
    expect(catalogOf([discoveryState('s/1', declared, blue)]).undeclared()).toHaveLength(0);
    expect(catalogOf([discoveryState('s/1', [], blue), discoveryState('s/2', declared)]).undeclared()).toHaveLength(1);
  });

  it('not by the address that it had before it left another state', () => {
    expect([...selectHosts(adopting({ 's/1': [vm] }, [held(host('old', { ip: '10.0.0.1' }))]))]).toMatchObject([
      { hostname: 'db', ip: '10.0.0.1' },
      { hostname: 'old', disabled: 'address-taken' },
    ]);
  });
});

it('leaves out machines that are declared or stopped', () => {
  expect(
    names({ 's/1': [machine('a'), machine('b', { running: false })] }, [host('mine', { instance_id: 'i-a' })]),
  ).toEqual(['mine']);
});

it('keeps a held machine until it is replaced or has moved', () => {
  const old = machine('web', { held: true, ips: ['10.0.0.1'] });
  expect(first({ 's/1': [old] })).toMatchObject({ hostname: 'web', declaration: { held: true } });
  expect(names({ 's/1': [old, machine('web', { ids: ['i-new'], ips: ['10.0.0.2'] })] })).toEqual(['web']);
  expect(names({ 's/1': [old], 's/2': [machine('web')] })).toEqual(['web']);
  expect(first({ 's/1': [old], 's/2': [machine('new', { name: 'web' })] }).declaration.held).toBe(false);
  expect(names({ 's/1': [old], 's/2': [machine('web', { name: 'renamed', ips: old.ips })] })).toEqual(['renamed']);
  expect(names({ 's/1': [old] }, [host('declared', { instance_id: 'i-web' })])).toEqual(['declared']);
});

it('never enables a host that stands for two machines', () => {
  fc.assert(
    fc.property(anyHistory(), (history) => {
      const catalog = buildCatalog({ ...history.at(-1)!.whole, adopt_machines: true });
      const adopted = catalog.applications.flatMap(({ members }) =>
        members.filter(({ declaration }) => declaration.adopted),
      );
      for (const { hostname, declaration } of adopted.filter((each) => findHost(catalog, each.hostname)!.reachable)) {
        for (const other of catalog.membersNamed(hostname).filter((each) => each.declaration !== declaration))
          expect(other.declaration.fields.instance_id ?? 'none').toBe(declaration.fields.instance_id);
      }
    }),
  );
});

it('makes a valid hostname of any name and address', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom('-', '.', 'all', ' ', 'x'.repeat(120)) }),
  );
  fc.assert(
    fc.property(text, text, (name, address) => {
      const vm = machine('vm', { name, address });
      for (const each of [...names({ 's/1': [vm] }), ...names({ 's/1': [vm], 's/2': [vm] })]) {
        expect(FIELDS.host.hostname.rule(each)).toBeUndefined();
      }
    }),
  );
});
