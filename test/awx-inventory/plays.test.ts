// Generated fleets, judged by what a play sees on real Ansible. They share no name, so one run reads many.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readOptions } from '../../awx-inventory/query.js';
import { renderInventory } from '../../awx-inventory/render.js';
import { ansible, ANSIBLES } from '../support/ansible.js';
import { scriptOf } from '../support/awx/stored.js';
import { catalogOf } from '../support/catalog.js';
import { tempFolder } from '../support/files.js';
import { describeWith } from '../support/programs.js';
import { application, group, host } from '../support/states.js';

const ENVIRONMENTS = ['prod', 'dev'];
const seldom = <Value>(value: fc.Arbitrary<Value>) => fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, value);
const vars = fc.dictionary(
  fc.constantFrom('x', 'y', 'z'),
  fc.constantFrom(1, '1', false, null, '{{ 1+1 }}', [2, 1], { k: 1 }),
);
const byEnvironment = fc.oneof(
  vars.map((same) => [same, same]),
  fc.tuple(vars, vars),
);
const written = seldom(fc.subarray(['leaf', 'other', 'parent', 'ungrouped']));
const priority = seldom(fc.constantFrom(5, -45));
const declared = fc.record({
  vars: byEnvironment,
  priority: fc.tuple(priority, priority),
  order: fc.shuffledSubarray([0, 1, 2]),
});

const fleets = fc.record({
  applications: fc.array(
    fc.record({ vars: byEnvironment, groups: written, description: seldom(fc.constant('{{ text')) }),
    { minLength: 3, maxLength: 3 },
  ),
  hosts: fc.array(
    fc.record({
      application: fc.nat(2),
      second: seldom(fc.nat(2)),
      /** Otherwise the hosts of applications alternate. */
      isNamedAfterIt: fc.constantFrom(true, true, true, false),
      environment: fc.constantFrom(0, 0, 1),
      zone: seldom(fc.constant('zone')),
      status: seldom(fc.constant('maintenance')),
      vars: seldom(vars),
      groups: written,
    }),
    { minLength: 3, maxLength: 7 },
  ),
  groups: fc.record({ leaf: declared, other: declared, parent: declared }),
  parentOnlyIn: fc.constantFrom(undefined, ...ENVIRONMENTS),
  adoptsApplication: seldom(fc.constant(true)),
});

type Sample = typeof fleets extends fc.Arbitrary<infer Value> ? Value : never;

/** Groups are two levels deep at most, since Ansible itself has no fixed order for the hosts of a third. */
function instancesOf({ applications, hosts, groups, adoptsApplication, parentOnlyIn }: Sample, at: number) {
  const project = `p${at}`;
  const own = (name: string) => (name === 'ungrouped' ? name : `${project}_${name}`);
  const names = hosts.map((each, index) => `${project}-${each.isNamedAfterIt ? each.application : ''}h${index}`);
  const place = (index: number) => ({ project, service: own('service'), application: own(`app${index}`) });
  const children = [own('leaf'), ...(adoptsApplication ? [`application_${own('app0')}`] : [])];
  const instances = [
    ...ENVIRONMENTS.flatMap((name, which) => [
      ...applications.map((each, index) =>
        application({
          ...each,
          ...place(index),
          environment: own(name),
          vars: each.vars[which],
          groups: each.groups?.map(own),
        }),
      ),
      ...Object.entries(groups)
        .filter(([key]) => key !== 'parent' || name === (parentOnlyIn ?? name))
        .map(([key, each]) =>
          group(own(key), {
            project,
            environment: own(name),
            vars: {
              ...each.vars[which],
              ...(each.priority[which] && { ansible_group_priority: each.priority[which] }),
            },
            order: each.order.map((index) => names[index]),
            children: key === 'parent' ? children : [],
          }),
        ),
    ]),
    ...hosts.flatMap(({ application: first, second, environment, zone, status, vars, groups }, index) => {
      const fields = { status, vars, ip: `127.0.${at}.${index + 1}`, environment: own(ENVIRONMENTS[environment]!) };
      return [...new Set([first, second ?? first])].map((each) =>
        host(names[index]!, { ...fields, ...place(each), zone: zone && own(zone), groups: groups?.map(own) }),
      );
    }),
  ];
  return instances.map((each, index) => ({ ...each, name: `${project}_${index}` }));
}

const SAMPLES = fc.sample(fleets, 30);
const catalog = catalogOf(SAMPLES.flatMap(instancesOf));
const rendered = (query: object) => JSON.parse(renderInventory(catalog, readOptions(query as never)).toString());

const PLAYBOOK = `
- hosts: localhost
  gather_facts: false
  tasks:
    - ansible.builtin.debug:
        msg: >-
          {% set seen = {} %}{% for name in groups.all %}{% set own = hostvars[name] %}
          {% set keys = own | select('match', '(kabang_.*|file_.|[xyz]|ansible_host|group_names)$') | list %}
          {% set _ = seen.update({name: dict(keys | zip(keys | map('extract', own)))}) %}{% endfor %}
          SEEN {{ {'hostvars': seen, 'groups': groups} | to_json | b64encode }}
`;

/** Each group's file sets some of six variables to its name, so that any change of rank shows. */
function groupVars(inventory: object) {
  const files = Object.keys(inventory).map((name) => {
    const some = [0, 1, 2, 3, 4, 5].filter((index) => hash('sha256', name, 'buffer')[index]! % 3 === 0);
    return [
      `group_vars/${name}.json`,
      JSON.stringify(Object.fromEntries(some.map((index) => [`file_${index}`, name]))),
    ];
  });
  return Object.fromEntries(files);
}

async function seenBy(version: (typeof ANSIBLES)[number], inventory: object, files = {}) {
  const folder = tempFolder({ 'play.yml': PLAYBOOK, ...files });
  const { code, stdout, stderr } = await ansible(version).play(scriptOf(inventory), join(folder, 'play.yml'));
  expect([code, stderr], stdout.slice(0, 1000)).toEqual([0, '']);
  return JSON.parse(Buffer.from(/SEEN ([\w+/=]+)/.exec(stdout)![1]!, 'base64').toString());
}

describeWith([...ANSIBLES], 'a play', () => {
  it.each([
    [ANSIBLES[0], 'both'],
    [ANSIBLES[1], 'prefixed'],
  ])('sees the same variables, groups and order in both layouts: %s, %s', async (version, names) => {
    const [flat, compact] = ['flat', 'compact'].map((layout) => rendered({ layout, group_names: names }));
    const nested = Object.keys(compact).filter((name) => name.startsWith('project_') && compact[name].children);
    expect(nested.length).toBeGreaterThan(0);
    expect(JSON.stringify(compact._meta).length).toBeLessThan(JSON.stringify(flat._meta).length * 0.8);
    const files = groupVars(flat);
    expect(await seenBy(version, compact, files)).toEqual(await seenBy(version, flat, files));
  });

  it('sees the same values and groups on the hosts of prod, whether or not dev is in the inventory', async () => {
    const [whole, prod] = [rendered({}), rendered({ environment: SAMPLES.map((_, at) => `p${at}_prod`) })];
    const split = (inventory: object) => Object.keys(inventory).filter((name) => name.startsWith('kabang_vars_'));
    expect([split(whole).length > 0, split(prod)]).toEqual([true, []]);
    const [together, alone] = [await seenBy(ANSIBLES[0], whole), await seenBy(ANSIBLES[0], prod)];
    const values = ({ hostvars }: any) =>
      Object.keys(alone.hostvars).map((name) => [
        name,
        ...['x', 'y', 'z'].map((key) => hostvars[name][key]),
        hostvars[name].group_names.filter((each: string) => !each.startsWith('kabang_')),
      ]);
    expect(values(together)).toEqual(values(alone));
  });
});
