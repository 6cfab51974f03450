// The resources of Ansible's own Terraform providers, from the bytes of a state to the fleet.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { UNKNOWN } from '../../core/model/read-fields.js';
import type { Catalog } from '../../fleet/catalog.js';
import { findingsOf } from '../../fleet/findings.js';
import { groupsOf } from '../../fleet/group-fields.js';
import { allGroupOf, groupsAround, selectGroups } from '../../fleet/groups.js';
import { withHeld } from '../../fleet/holding.js';
import { hostVars } from '../../fleet/host-vars.js';
import { selectHosts } from '../../fleet/hosts.js';
import { placeOfPlan } from '../../inspect/plan/planned-state.js';
import { previewPlan } from '../../inspect/plan/preview.js';
import { discover } from '../../terraboard-api/state/discover.js';
import { machineSettings } from '../../terraboard-api/state/machines.js';
import { catalogOf, discoveryOf, discoveryState } from '../support/catalog.js';
import { ROOT } from '../support/files.js';
import { block, format4, stateOf } from '../support/reading.js';
import { NAMES } from '../support/states.js';

const published = (content: unknown, at = 0) =>
  discoveryState(`lab/${at}.tfstate`, [], discover(stateOf(content).resources));
const fleetOf = (...states: object[][]) =>
  catalogOf(
    states.map((blocks, at) => published(format4(blocks), at)),
    { adopt_machines: true },
  );
const codes = (catalog: Catalog) => findingsOf(catalog).map(({ code }) => code);

function hostsOf(catalog: Catalog) {
  const hosts = [...selectHosts(catalog)].map((host) => {
    const declared = host.members.flatMap((member) => groupsAround(catalog, member)).map(({ name }) => name);
    return [
      host.hostname,
      { groups: [...new Set([...host.members.flatMap(groupsOf), ...declared])], ...hostVars(host) },
    ];
  });
  return Object.fromEntries(hosts);
}

const node = (name: string, variables = {}, groups: string[] = []) =>
  block('ansible_host', { name, groups, variables });
const vm = (more = {}) =>
  block('aws_instance', { id: 'i-1', private_ip: '10.0.0.5', public_dns: 'ec2.example', ...more });

describe.each([true, false])('with adoption %s', (adopt_machines) => {
  const web = { groups: ['web'], ansible_host: '10.0.0.5' };
  it.each<[string, object, string[]]>([
    ['group-children', { ...web, groups: ['web', 'prod'] }, []],
    ['host-beside-vm', web, []],
    ['host-groups', web, []],
    ['host-loopback', { ...web, ansible_host: '127.0.0.1', ansible_port: '2222' }, []],
    ['host-var', { ...web, ansible_host: '10.0.0.99' }, []],
    ['host-variables', { ...web, ansible_user: 'deploy', ansible_port: '2222' }, ['ansible_ssh_common_args']],
  ])('%s gives one host, web1', (name, web1, withheld) => {
    const state = published(readFileSync(join(ROOT, `test/fixtures/ansible-providers/${name}.tfstate`)));
    const catalog = catalogOf([state], { adopt_machines });
    expect(hostsOf(catalog)).toEqual({ web1 });
    expect(findingsOf(catalog).map(({ message }) => /"(\w+)".*group_vars/.exec(message)?.[1])).toEqual(withheld);
  });
});

it('a higher variable_priority wins, and then the later resource', () => {
  const of = { inventory_group_name: 'db' };
  const catalog = fleetOf([
    block('ansible_group_var', { ...of, key: 'low', value: 'var', variable_priority: 10 }),
    block('ansible_group_var', { ...of, key: 'high', value: 'var' }),
    block('ansible_group', { ...of, children: ['a'], vars: { low: 'group', high: 'group', tie: '1' } }),
    block('ansible_group', { ...of, children: ['b'], vars: { tie: '2' } }),
  ]);
  const { children, vars } = selectGroups(catalog).get('db')!;
  expect([children, vars]).toEqual([['a', 'b'], { low: 'group', high: 'var', tie: '2' }]);
});

it('groups of several states add up, but for a variable on which they differ', () => {
  const db = (child: string) => [
    block('ansible_group', { name: 'db', children: [child], variables: { [child]: '1', x: child } }),
  ];
  const catalog = fleetOf(db('a'), db('b'));
  const { children, vars } = selectGroups(catalog).get('db')!;
  expect([children, vars, codes(catalog)]).toEqual([
    ['a', 'b'],
    { a: '1', b: '1' },
    ['group-conflict', 'group-conflict'],
  ]);
});

it("a host named after its machine's DNS name is that machine, with its tags, and is reached by that name", () => {
  const all = block('ansible_group', { name: 'all', children: ['web'], variables: { ntp: 'x' } });
  const catalog = fleetOf([vm({ tags: { Project: 'pay' } }), node('ec2.example', {}, ['all']), all]);
  expect([hostsOf(catalog), codes(catalog)]).toEqual([
    { 'ec2.example': { groups: ['all'], ansible_host: 'ec2.example' } },
    [],
  ]);
  const [member] = catalog.membersNamed('ec2.example');
  expect(member!.declaration.fields).toMatchObject({ project: 'pay', ip: '10.0.0.5', instance_id: 'i-1' });
  expect(allGroupOf(catalog, member!)?.vars).toEqual({ ntp: 'x' });
});

it("beside a host of Kabang's own it adds its variables and groups, and no application", () => {
  const own = block('kabang-resource_host', { ...NAMES, hostname: 'web1', ip: '10.0.0.5' });
  const catalog = fleetOf([
    block('kabang-resource_application', NAMES),
    own,
    node('web1', { ansible_host: '203.0.113.1' }, ['web']),
  ]);
  expect([hostsOf(catalog), codes(catalog)]).toEqual([{ web1: { groups: ['web'], ansible_host: '203.0.113.1' } }, []]);
  expect(catalog.applications.map(({ id }) => id)).toEqual(['shop/web/api']);
});

it('two hosts of one name at different addresses contest it', () => {
  const catalog = fleetOf([node('a', { ansible_host: 'one.example' }), node('a', { ansible_host: 'two.example' })]);
  expect([...selectHosts(catalog)]).toMatchObject([{ disabled: 'contested' }]);
});

it('secrets stay out, whichever resource holds them', () => {
  const secret = 'Zk3q9XwP2mT7';
  const own = { ...NAMES, vars: { value: { db: { password: `${secret}a` }, kept: 1 }, type: ['object', {}] } };
  const blocks = [
    node('a', { api_token: `${secret}b`, kept: '1' }),
    block('ansible_host_var', { inventory_hostname: 'b', key: 'db_password', value: `${secret}c` }),
    block('kabang-resource_host', { ...own, hostname: 'c', ip: '10.0.0.1' }),
    block('null_resource', {
      triggers: { kabang_resource: 'group', project: 'p', name: 'g', vars: `{"pw":"${secret}d"}` },
    }),
    block(
      'kabang-resource_group',
      { project: 'p', name: 'h', vars: { value: { x: `${secret}e` }, type: ['map', 'string'] } },
      [['vars']],
    ),
  ];
  expect(JSON.stringify(stateOf(format4(blocks)))).not.toContain(secret);
  const catalog = fleetOf(blocks);
  expect(hostsOf(catalog)).toEqual({ a: { groups: [], kept: '1' }, b: { groups: [] }, c: { groups: [], kept: 1 } });
  expect(findingsOf(catalog).filter(({ fix }) => fix.includes('vault'))).toHaveLength(5);
});

it('a state of Terraform 0.11 is read too', () => {
  const attributes = { inventory_hostname: 'a', 'groups.#': '1', 'groups.0': 'web', 'vars.%': '1', 'vars.x.y': '1' };
  const resources = { 'ansible_host.a': { type: 'ansible_host', primary: { id: 'a', attributes } } };
  const catalog = catalogOf([published({ version: 3, serial: 1, modules: [{ path: ['root'], resources }] })]);
  expect(hostsOf(catalog)).toEqual({ a: { groups: ['web'], 'x.y': '1' } });
});

it('is held while its removal is uncertain, and left out by machines.ignore', () => {
  const { resources } = stateOf(format4([node('a'), block('ansible_group', { name: 'web' })]));
  expect(withHeld(discover(resources), discover([])).uncertain?.resources).toMatchObject([
    { held: true },
    { held: true },
  ]);
  expect(discover(resources, machineSettings.parse({ ignore: ['ansible_host'] })).resources).toEqual([]);
});

it('keeps its machine in a plan that leaves its address open', () => {
  const state = format4([vm({ tags: { project: 'pay' } }), node('web1', { ansible_host: '10.0.0.5' })]);
  const [before, after] = [stateOf(state).resources, stateOf(state).resources];
  Object.assign(after[0]!.attributes, { id: UNKNOWN, private_ip: UNKNOWN });
  after[1]!.attributes.variables = { ansible_host: UNKNOWN };
  const fleet = discoveryOf([published(state)]);
  const preview = previewPlan(fleet, { before, after }, placeOfPlan(fleet.states, { before, after }, 'lab/0.tfstate')!);
  expect(preview).toMatchObject({ hosts: { gained: [], lost: [], changed: [] }, findings: [] });
});
