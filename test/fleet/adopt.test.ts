import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findingsOf } from '../../fleet/findings.js';
import { selectHosts } from '../../fleet/hosts.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import { FIELDS } from '../../core/model/fields.js';
import type { Machine } from '../../core/model/resources.js';
import { catalogOf, discoveryState, machine, type Declared } from '../support/catalog.js';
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

it('falls back to the address for a name that is missing, unusable or repeated', () => {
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
    'aws_instance.b-0',
    'aws_instance.b-1',
    'aws_instance.c',
    'aws_instance.e',
    'My-Server',
  ]);
});

it('tells apart machines with one address in two states', () => {
  const unique = expect.stringMatching(/^aws_instance\.web-[0-9a-f]{10}$/);
  expect(names({ 's/1': [machine('web')], 's/2': [machine('web')] })).toEqual([unique, unique]);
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
});

it('never puts two machines, or a machine and a declaration, in one host', () => {
  fc.assert(
    fc.property(anyHistory(), (history) => {
      const catalog = buildCatalog({ ...history.at(-1)!.whole, adopt_machines: true });
      const adopted = catalog.applications.flatMap(({ members }) =>
        members.filter(({ declaration }) => declaration.adopted),
      );
      for (const { hostname } of adopted) expect(catalog.membersNamed(hostname)).toHaveLength(1);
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
