// What `vars`, `groups` and declared groups become. plays.test.ts asks real Ansible what it makes of that.
import { describe, expect, it } from 'vitest';
import { inventoryFindings } from '../../awx-inventory/findings.js';
import { Inventory } from '../../awx-inventory/inventory.js';
import { readOptions } from '../../awx-inventory/query.js';
import { renderInventory } from '../../awx-inventory/render.js';
import { confine } from '../../fleet/confine.js';
import { groupsAround } from '../../fleet/groups.js';
import { catalogOf, type Fleet } from '../support/catalog.js';
import { application, group, host } from '../support/states.js';

function served(fleet: Fleet, query = '', only?: object) {
  const options = readOptions(new URLSearchParams(query));
  return JSON.parse(renderInventory(confine(catalogOf(fleet), only), options).toString());
}

const messages = (fleet: Fleet) => inventoryFindings(catalogOf(fleet)).map(({ message }) => message);

describe('a written group', () => {
  it('is served as written, with its children in order, and even when empty', () => {
    const fleet = [
      group('eu-west.1', { children: ['web', 'nobody', 'db'], vars: { retries: 3, backup: false, proxy: null } }),
      group('spare'),
      application({ groups: ['web'] }),
      host('a', { groups: ['db'] }),
      host('b'),
    ];
    expect(served(fleet, 'group_by=')).toEqual({
      'eu-west.1': { hosts: [], children: ['web', 'nobody', 'db'], vars: { retries: 3, backup: false, proxy: null } },
      web: { hosts: ['a', 'b'] },
      db: { hosts: ['a'] },
      nobody: { hosts: [] },
      spare: { hosts: [] },
      app_shop__web__api: expect.anything(),
      _meta: expect.anything(),
    });
    const inventory = new Inventory(catalogOf(fleet), readOptions({ group_by: '' }));
    expect(inventory.groupsOf(inventory.host('b')!)).toEqual(['app_shop__web__api', 'eu-west.1', 'web']);
    expect(messages(fleet)).toEqual([]);
  });

  it("leads with its order, a child's host included, and gains no host by it", () => {
    const members = ['a', 'b', 'c'].map((name) => host(name, { groups: ['kafka'] }));
    const kafka = group('kafka', { children: ['more'], order: ['C', 'stranger', 'd', 'gone'] });
    const fleet = [kafka, ...members, host('d', { groups: ['more'] }), host('stranger')];
    expect(served(fleet).kafka.hosts).toEqual(['c', 'd', 'a', 'b']);
  });

  it('gives nothing to a host in doubt, and neither do its own vars', () => {
    const own = { groups: ['db'], vars: { ansible_host: 'db.example.com', heap: 1 } };
    const twin = (ip: string) => host('a', { ...own, ip }, { name: ip });
    const { db, _meta } = served([group('db'), twin('10.0.0.1'), twin('10.0.0.2')]);
    expect([db.hosts, _meta.hostvars.a.ansible_host, _meta.hostvars.a.heap]).toEqual([
      [],
      'contested.kabang.invalid.',
      undefined,
    ]);
  });

  it('is left out if a host has its name, and its hosts stay in its parent', () => {
    const fleet = [
      group('eu', { children: ['db'] }),
      group('db', { children: ['old'] }),
      host('db'),
      host('a', { groups: ['db'] }),
    ];
    expect([served(fleet).db, served(fleet).eu]).toEqual([undefined, { hosts: ['a'], children: ['old'] }]);
    expect(messages(fleet)).toEqual(['The Ansible group "db" is left out: a host has that name.']);
  });

  it("may add variables to a group of Kabang's, which keeps its rank", () => {
    const fleet = [group('zone_z', { vars: { ntp: 'a' } }), host('a', { zone: 'z' })];
    expect(served(fleet).zone_z).toEqual({ hosts: ['a'], vars: { ntp: 'a', ansible_group_priority: -40 } });
    expect(messages(fleet)).toEqual([]);
  });

  it("shares its hosts with a prefixed namesake, and ranks as the user's own", () => {
    const fleet = [host('a', { zone: 'z' }), host('b', { groups: ['zone_z'] })];
    expect(served(fleet).zone_z).toEqual({ hosts: ['a', 'b'] });
    expect(messages(fleet)).toEqual([expect.stringContaining('"zone_z" also holds a of zone "z"')]);
  });

  it('displaces a bare namesake, which is reported only if that has other hosts', () => {
    const fleet = [host('a', { groups: ['api'] }), host('b')];
    expect(served(fleet, 'group_names=both').api).toEqual({ hosts: ['a'] });
    expect(messages(fleet)).toEqual([expect.stringContaining('"api" is the declared one, which lacks b')]);
    expect(messages(fleet.slice(0, 1))).toEqual([]);
  });
});

describe('with two environments', () => {
  const of = (environment: string, heap: number) => [
    group('jvm', { environment, vars: { gc: 'g1', stack: heap } }),
    group(`only_${environment}`, { environment, vars: { [environment]: true } }),
    application({ environment, groups: ['jvm'], vars: { user: 'app', heap } }),
    host(`${environment}1`, { environment }),
  ];
  const fleet = { 'lab/prod': of('prod', 8192), 'lab/dev': of('dev', 512) };

  it('a group holds what they agree on, and a child of it the rest', () => {
    expect(served(fleet)).toMatchObject({
      jvm: { children: ['kabang_vars_jvm_dev', 'kabang_vars_jvm_prod'], vars: { gc: 'g1' } },
      kabang_vars_jvm_prod: { hosts: ['prod1'], vars: { stack: 8192 } },
      app_shop__web__api: { vars: { user: 'app' } },
      kabang_vars_app_shop__web__api_dev: { hosts: ['dev1'], vars: { heap: 512 } },
    });
  });

  it.each([
    ['by name', 'later', {}],
    ['by priority', 'earlier', { ansible_group_priority: 2 }],
  ])('a child holds no variable that its parent loses %s', (_, name, rank) => {
    const rival = [
      group(name, { vars: { stack: 1, ...rank } }),
      host('prod1', { environment: 'prod', groups: [name] }),
    ];
    const answer = served({ ...fleet, 'lab/rival': rival });
    expect([answer.jvm.children, answer.kabang_vars_app_shop__web__api_prod.vars]).toEqual([
      ['kabang_vars_jvm_dev'],
      { heap: 8192 },
    ]);
  });

  it.each([
    ['a filter', 'environment=prod', undefined],
    ['a confined token', '', { environment: ['prod'] }],
  ])('%s shows nothing of the other', (_, query, only) => {
    const answer = served(fleet, query, only);
    expect(JSON.stringify(answer)).not.toMatch(/dev|512|kabang_vars/);
    expect([answer.jvm.vars, answer.only_prod]).toEqual([
      { gc: 'g1', stack: 8192 },
      { hosts: [], vars: { prod: true } },
    ]);
  });

  it.each(['flat', 'compact'])("a child that one declares brings in none of the other's hosts: %s", (layout) => {
    const parents = [
      group('top', { children: ['brokers'] }),
      group('brokers', { environment: 'dev', children: ['jvm'], vars: { stack: 1 } }),
    ];
    const both = { ...fleet, 'lab/parents': parents };
    const answer = served(both, `layout=${layout}`);
    expect([answer.top, answer.brokers]).toEqual([
      { hosts: [], children: ['brokers'] },
      { hosts: ['dev1'], vars: { stack: 1 } },
    ]);
    // It is still deeper than its parent, and so still beats it.
    expect([answer.kabang_depth_0.children, answer.kabang_depth_1.children]).toEqual([['kabang_depth_1'], ['jvm']]);
    expect(answer.kabang_vars_jvm_dev.vars).toEqual({ stack: 512 });
    const catalog = catalogOf(both);
    const around = (name: string) => groupsAround(catalog, catalog.membersNamed(name)[0]!).map((each) => each.name);
    expect(['dev1', 'prod1'].map(around)).toEqual([['brokers', 'jvm', 'top'], ['jvm']]);
  });

  it('a host gets nothing from a group that is declared only for the other', () => {
    const answer = served([
      ...fleet['lab/prod'],
      host('dev1', { environment: 'dev', application: 'x', groups: ['jvm'] }),
    ]);
    expect([answer.jvm.vars, answer.kabang_vars_jvm_prod]).toEqual([
      undefined,
      { hosts: ['prod1'], vars: { gc: 'g1', stack: 8192 } },
    ]);
  });
});

it.each([
  ['', 'a.example.com'],
  ['address=hostname', 'a.example.com'],
  ['address=labels.admin', '10.1.0.1'],
])('a host\'s own ansible_host yields only to a label: "%s"', (query, expected) => {
  const own = { ip: '10.0.0.1', labels: { admin: '10.1.0.1' }, vars: { ansible_host: 'a.example.com' } };
  expect(served([host('a', own)], query)._meta.hostvars.a).toMatchObject({
    ansible_host: expected,
    kabang_ip: '10.0.0.1',
  });
});

it('layout=compact moves to the application what its hosts agree on', () => {
  const own = { ip: '10.0.0.1', zone: 'x', vars: { id: 1 } };
  const answer = served([application(), host('a', own), host('b', { vars: { id: 1 } })], 'layout=compact');
  expect(answer._meta.hostvars.a).toEqual({
    id: 1,
    ansible_host: '10.0.0.1',
    kabang_hostname: 'a',
    kabang_ip: '10.0.0.1',
    kabang_zone: 'x',
    kabang_enabled: true,
  });
  expect(answer).toMatchObject({
    app_shop__web__api: { hosts: ['a', 'b'], vars: { kabang_project: 'shop', kabang_metrics: { app: 9090 } } },
    project_shop: { hosts: [], children: ['app_shop__web__api'] },
    zone_x: { hosts: ['a'] },
  });
});
