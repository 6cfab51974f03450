import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { inventoryFindings } from '../../awx-inventory/findings.js';
import { Inventory } from '../../awx-inventory/inventory.js';
import { readOptions } from '../../awx-inventory/query.js';
import { renderHost, renderInventory } from '../../awx-inventory/render.js';
import { catalogOf, discoveryState, type Fleet } from '../support/catalog.js';
import { application, host } from '../support/states.js';

const options = (query = '') => readOptions(new URLSearchParams(query));
const text = (fleet: Fleet, query = '') => renderInventory(catalogOf(fleet), options(query)).toString();
const messages = (fleet: Fleet) => inventoryFindings(catalogOf(fleet)).map(({ message }) => message);

function listOf(fleet: Fleet, query = '') {
  const { _meta, ...groups } = JSON.parse(text(fleet, query));
  return { groups, names: Object.keys(groups), hostvars: _meta.hostvars };
}

function groupsWith(groups: Record<string, { hosts: string[] }>, hostname: string) {
  return Object.keys(groups).filter((name) => groups[name]!.hosts.includes(hostname));
}

describe('variables', () => {
  it('gives each field that is set, flat and typed', () => {
    const fields = { accounts: ['nginx'], ports: ['80:nginx'], description: 'Shop', scrape: { app: { path: '/m' } } };
    const own = { ip: '10.0.0.1', zone: 'a', labels: { tier: 'web' }, instance_id: 'i-1' };
    const names = { project: 'shop', service: 'web', application: 'api' };
    expect(listOf([application(fields), host('web01', own)]).hostvars).toEqual({
      web01: {
        ansible_host: '10.0.0.1',
        kabang_hostname: 'web01',
        kabang_ip: '10.0.0.1',
        kabang_status: 'active',
        kabang_instance_id: 'i-1',
        kabang_project: 'shop',
        kabang_service: 'web',
        kabang_application: 'api',
        kabang_zone: 'a',
        kabang_labels: { tier: 'web' },
        kabang_accounts: ['nginx'],
        kabang_ports: ['80:nginx'],
        kabang_metrics: { app: 9090 },
        kabang_scrape: { app: { path: '/m' } },
        kabang_description: 'Shop',
        kabang_applications: [{ ...names, deployment: null, metrics: { app: 9090 } }],
        kabang_state: 'lab/main.tfstate',
        kabang_enabled: true,
      },
    });
  });

  it('makes one host of several applications, however they spell it', () => {
    const { groups, hostvars } = listOf([
      application({ accounts: ['nginx', 'app'], deployment: 'docker' }),
      application({ application: 'batch', accounts: ['cron', 'app'], deployment: 'rpm', metrics: { job: 9091 } }),
      host('WEB01', { application: 'batch', ip: '10.0.0.1', status: 'maintenance' }),
      host('web01'),
    ]);
    expect(Object.keys(hostvars)).toEqual(['web01']);
    expect(hostvars.web01).toMatchObject({
      ansible_host: '10.0.0.1',
      kabang_application: 'api',
      kabang_deployment: 'docker',
      kabang_accounts: ['nginx', 'app', 'cron'],
      kabang_applications: [
        { application: 'api' },
        { application: 'batch', deployment: 'rpm', metrics: { job: 9091 } },
      ],
      kabang_enabled: false,
    });
    for (const name of ['app_shop__web__batch', 'account_app', 'deployment_rpm']) {
      expect(groups[name].hosts).toEqual(['web01']);
    }
  });

  it.each([
    ['', { a: '::1', b: undefined, c: undefined }],
    ['address=hostname', { a: 'a', b: 'b', c: 'c' }],
    ['address=labels.admin', { a: 'a.admin' }],
  ])('takes the address from "%s"', (query, expected) => {
    const a = host('a', { ip: '::1', labels: { admin: 'a.admin' } });
    const { hostvars, groups } = listOf([a, host('b'), host('c', { labels: { admin: '-oPort=1' } })], query);
    const addresses = Object.keys(hostvars).map((name) => [name, hostvars[name].ansible_host]);
    expect(Object.fromEntries(addresses)).toStrictEqual(expected);
    expect(groups.project_shop.hosts).toEqual(Object.keys(expected));
  });

  it('marks exactly the strings that Ansible would template, at any depth', () => {
    const plain = { json: '{"a": {"b": 1}}', late: 'x #jinja2:', shell: '${HOME}', ['__proto__']: 'x' };
    const labels = { a: '{% x %}', b: 'a {# b', c: '#jinja2:x', ...plain };
    const fleet = [application({ description: '{{ 1+1 }}', keys: ['k', '{{k'], labels }), host('a')];
    const variables = listOf(fleet).hostvars.a;
    const unsafe = (value: string) => ({ __ansible_unsafe: value });
    expect(variables.kabang_description).toEqual(unsafe('{{ 1+1 }}'));
    expect(variables.kabang_keys).toEqual(['k', unsafe('{{k')]);
    expect(variables.kabang_labels).toEqual({
      a: unsafe('{% x %}'),
      b: unsafe('a {# b'),
      c: unsafe('#jinja2:x'),
      ...plain,
    });
    expect(JSON.parse(renderHost(catalogOf(fleet), options(), 'A'))).toEqual(variables);
  });

  it('leaves out a key that is a template, since only values can be marked', () => {
    const fleet = [application({ labels: { '{{ 1+1 }}': 'x', tier: 'web' } }), host('a')];
    expect(listOf(fleet).hostvars.a.kabang_labels).toEqual({ tier: 'web' });
    expect(messages(fleet)).toEqual([expect.stringContaining('The key "{{ 1+1 }}" is left out')]);
  });

  it('repairs half a surrogate pair, which Python could not write', () => {
    expect(listOf([application({ description: 'a\ud800' }), host('a')]).hostvars.a.kabang_description).toBe('a\ufffd');
  });

  it('writes a host that is far larger than most', () => {
    const description = '가'.repeat(3000);
    expect(listOf([application({ description }), host('a')]).hostvars.a.kabang_description).toBe(description);
  });
});

describe('a contested host', () => {
  const fleet = {
    'lab/prod': [host('db', { ip: '10.0.0.1', environment: 'prod' })],
    'lab/dev': [host('db', { ip: '10.9.0.1', environment: 'dev' })],
  };

  it.each(['', 'address=hostname&group_names=both', 'address=labels.admin'])('is listed out of reach: %s', (query) => {
    const { groups, hostvars } = listOf(fleet, query);
    expect(groups).toEqual({ kabang_conflict: { hosts: ['db'] } });
    expect(hostvars.db.kabang_enabled).toBe(false);
    expect(hostvars.db).toMatchObject({
      ansible_host: 'contested.kabang.invalid.',
      kabang_disabled_reason: 'contested',
    });
    expect(hostvars.db).not.toHaveProperty('kabang_ip');
  });

  it('is judged after the filters', () => {
    const { names, hostvars } = listOf(fleet, 'environment=prod');
    expect(hostvars.db).toMatchObject({ ansible_host: '10.0.0.1', kabang_enabled: true });
    expect(names).not.toContain('kabang_conflict');
    expect(names).not.toContain('environment_dev');
  });
});

describe('groups', () => {
  const lists = {
    accounts: ['nginx'],
    domains: ['a.test'],
    vservers: ['v'],
    outbounds: ['o'],
    keys: ['k'],
    ports: ['80'],
  };
  const fields = {
    ...lists,
    environment: 'prod',
    zone: '판교-1',
    deployment: 'rpm',
    labels: { tier: 'web', none: '' },
  };
  const fleet = [application(fields), host('a')];

  it.each([
    ['', 'account_nginx application_api deployment_rpm environment_prod project_shop service_web zone_판교_1'],
    ['group_by=', ''],
    [
      'group_by=domains,vservers&group_by=outbounds,keys,ports,keys',
      'domain_a_test key_k outbound_o port_80 vserver_v',
    ],
    ['group_by=status,workspace,source', 'source_lab status_active workspace_default'],
    ['group_by=labels.tier,labels.none,labels.constructor', 'label_tier_web'],
  ])('follow "%s"', (query, expected) => {
    expect(listOf(fleet, query).names).toEqual(['app_shop__web__api', ...expected.split(' ').filter(Boolean)].sort());
  });

  it('has nothing to report of an ordinary fleet', () => {
    expect(messages([...fleet, host('b', { project: 'x', service: 'x', application: 'x' })])).toEqual([]);
  });

  it('suffixes every name in a collision, the same whatever it collides with', () => {
    const zoned = (...zones: string[]) => zones.map((zone, at) => host(`h${at}`, { zone }));
    const zones = (...values: string[]) => listOf(zoned(...values), 'group_by=zone').groups;
    expect(groupsWith(zones('a-b'), 'h0')).toContain('zone_a_b');
    const [, suffixed] = groupsWith(zones('a-b', 'a.b'), 'h0');
    expect(suffixed).toMatch(/^zone_a_b_[0-9a-f]{8}$/);
    expect(zones('a-b', 'a_b')[suffixed!].hosts).toEqual(['h0']);
    expect(zones('a-b', 'a_b')).not.toHaveProperty('zone_a_b');
    expect(inventoryFindings(catalogOf(zoned('a-b', 'a.b')))).toMatchObject([
      { code: 'name-collision', address: 'kabang-resource_host.h0', message: expect.stringContaining(suffixed!) },
      { code: 'name-collision', address: 'kabang-resource_host.h1' },
    ]);
    // A value may even be spelled like another's suffixed name.
    expect(zones('a-b', 'a.b', suffixed!.slice('zone_'.length))[suffixed!].hosts).toEqual(['h2']);
    expect(listOf(zoned('a-b', 'a.b'), 'zone=a-b').groups.zone_a_b.hosts).toEqual(['h0']);
  });

  it('points a finding at the application that gives the value', () => {
    const found = inventoryFindings(catalogOf([application({ accounts: ['all'] }), host('a')]));
    expect(found).toMatchObject([{ state: 'lab/main.tfstate', address: 'kabang-resource_application.api' }]);
  });

  it.each([
    ['app_a__b__c__api', '', { project: 'a__b', service: 'c' }, { project: 'a', service: 'b__c' }],
    ['label_a_b_c', 'group_by=labels.a,labels.a_b', { labels: { a: 'b_c' } }, { labels: { a_b: 'c' } }],
  ])('keeps apart the parts of %s', (name, query, first, second) => {
    const both = [host('a', first), host('b', second)];
    const { groups, names } = listOf(both, query);
    expect(names.filter((each) => each.startsWith(name)).map((each) => groups[each].hosts.length)).toEqual([1, 1]);
    expect(messages(both).filter((message) => message.includes(`share the name ${name}`))).toHaveLength(2);
  });

  it('cuts a name to the 512 characters that AWX takes', () => {
    const long = [host('a', { zone: `${'𠀀'.repeat(510)}1` }), host('b', { zone: `${'𠀀'.repeat(510)}2` })];
    const names = listOf(long).names.filter((name) => name.startsWith('zone_'));
    expect(names.map((name) => Array.from(name).length)).toEqual([512, 512]);
  });

  it('gives bare names, and reports one that mixes hosts', () => {
    const mixed = [host('a', { application: 'card-api' }), host('b', { service: 'card-api' })];
    const { groups } = listOf(mixed, 'group_names=both');
    expect(groups.shop.hosts).toEqual(['a', 'b']);
    expect([groups['card-api'].hosts, groups.api.hosts]).toEqual([['a', 'b'], ['b']]);
    expect(messages(mixed)).toEqual([expect.stringContaining('"card-api" holds the hosts of service')]);
  });

  it.each([
    ['a service named after its project', [{ service: 'shop' }, {}], 0],
    ['an application named after its service', [{ application: 'web' }, {}], 0],
    ['an application named after its project', [{ application: 'shop' }, {}], 0],
    ['a service named after another project', [{ service: 'shop' }, { project: 'other', service: 'shop' }], 1],
    ['a zone named after the project', [{ service: 'shop', zone: 'shop' }, {}], 1],
  ])('judges the bare name of %s', (_, declared, count) => {
    expect(messages(declared.map((each, at) => host(`h${at}`, each)))).toHaveLength(count);
  });

  it.each([
    'nginx',
    'all',
    'ungrouped',
    '_meta',
    '__ansible_unsafe',
    'localhost',
    'kabang_conflict',
    'project_shop',
    'app_shop__web__api',
    '{{ 1+1 }}',
    'a\nb',
    'x'.repeat(513),
  ])('leaves out the bare name %#', (account) => {
    const named = [application({ accounts: [account] }), host('nginx')];
    const { groups, names, hostvars } = listOf(named, 'group_by=accounts,project&group_names=both');
    expect(names).toEqual([expect.stringMatching(/^account_/), 'app_shop__web__api', 'project_shop', 'shop']);
    expect([groups.project_shop.hosts, groups.app_shop__web__api.hosts]).toEqual([['nginx'], ['nginx']]);
    expect(Object.keys(hostvars)).toEqual(['nginx']);
    expect(messages(named)).toEqual([expect.stringContaining('is left out')]);
  });

  it('loses no host with a prefixed group that is named like one', () => {
    const named = [host('project_shop'), host('app_shop__web__api')];
    const hosts = ['app_shop__web__api', 'project_shop'];
    expect(listOf(named, 'group_by=project&group_names=both').groups).toEqual({
      shop: { hosts, vars: expect.anything() },
      ungrouped: { hosts },
    });
    expect(messages(named)).toHaveLength(2);
  });

  it('survives hosts with names that the protocol uses', () => {
    const rival = host('kabang_conflict', { ip: '10.0.0.2' }, { name: 'rival' });
    const named = [host('__ansible_unsafe'), host('__proto__'), host('kabang_conflict', { ip: '10.0.0.1' }), rival];
    const { groups, hostvars } = listOf(named, 'group_by=');
    expect(Object.keys(hostvars)).toEqual(['__proto__', 'kabang_conflict']);
    expect(groups).toEqual({
      app_shop__web__api: { hosts: ['__proto__'], vars: expect.anything() },
      ungrouped: { hosts: ['kabang_conflict'] },
    });
    expect(messages(named)).toHaveLength(3);
  });
});

it.each([
  ['localhost', {}, '', true],
  ['localhost', { ip: '127.0.0.1' }, 'address=hostname', true],
  ['localhost', { ip: '10.0.0.1' }, '', false],
  ['localhost', { ip: '10.0.0.1' }, 'address=hostname', false],
  ['localhost', { vars: { ansible_host: 'db.example.com' } }, '', false],
  ['127.0.0.1', { ip: '10.0.0.1' }, '', false],
])('lists %s with %j only if it is the control node: "%s"', (name, fields, query, isListed) => {
  const fleet = [host(name, fields), host('a')];
  expect(text(fleet, query).includes(`"${name}"`)).toBe(isListed);
  expect(messages(fleet)).toEqual(isListed ? [] : [expect.stringContaining('mean for the control node')]);
});

describe('any fleet', () => {
  const word = fc.constantFrom('a', 'a-b', 'a.b', 'a_b', 'a__b', '_', 'h1', 'all', 'zone_a', '1', '한', 'é', '{{');
  const declared = fc.record({
    hostname: fc.constantFrom('h1', 'H1', 'h2', 'h3', 'a', 'zone_a', 'project_a'),
    ip: fc.constantFrom(null, '10.0.0.1', '10.0.0.1', '10.0.0.2'),
    project: word,
    service: word,
    zone: word,
  });
  const fleets = fc
    .array(declared, { minLength: 1, maxLength: 12 })
    .map((all) => all.map((fields, at) => discoveryState(`lab/${at}`, [host(fields.hostname, fields)])));

  it('gives an inventory that Ansible reads as it is meant, whatever the order of the states', () => {
    const query = 'group_names=both';
    fc.assert(
      fc.property(fleets, (fleet) => {
        expect(text(fleet.toReversed(), query)).toBe(text(fleet, query));
        expect(messages(fleet.toReversed())).toEqual(messages(fleet));
        const { groups, names, hostvars } = listOf(fleet, query);
        expect(text(fleet, query).split('\n')).toHaveLength(names.length + Object.keys(hostvars).length + 4);
        expect(names.filter((name) => Object.hasOwn(hostvars, name) || name === 'all')).toEqual([]);

        const inventory = new Inventory(catalogOf(fleet), options(query));
        for (const each of inventory.hosts()) {
          expect(inventory.groupsOf(each)).toEqual(groupsWith(groups, each.hostname).sort());
        }
      }),
      { numRuns: 100 },
    );
  });

  it('reports every name that the inventory changes, leaves out or mixes', () => {
    const distinctHosts = fc.uniqueArray(declared, {
      minLength: 1,
      selector: ({ hostname }) => hostname.toLowerCase(),
    });
    fc.assert(
      fc.property(distinctHosts, (all) => {
        const fleet = all.map((fields) => host(fields.hostname, fields));
        const { groups, names } = listOf(fleet, 'group_names=both');
        const reported = (pattern: RegExp) => messages(fleet).flatMap((message) => pattern.exec(message)?.[1] ?? []);
        const values = [...new Set(all.flatMap(({ project, service, zone }) => [project, service, zone]))];
        const isNested = (value: string) => all.every(({ project, service }) => service !== value || project === value);
        const hostsOf = (value: string, field: 'project' | 'service' | 'zone') =>
          all.flatMap((each) => (each[field] === value ? each.hostname : [])).join();
        const rivals = (value: string) => [
          hostsOf(value, 'project'),
          hostsOf(value, 'zone'),
          !isNested(value) && hostsOf(value, 'service'),
        ];
        const isBare = (value: string) => groups[value]?.vars.ansible_group_priority % 10 === -5;
        const isMixed = (value: string) => isBare(value) && new Set(rivals(value).filter(Boolean)).size > 1;

        expect(reported(/ is (\S+), because/).sort()).toEqual(names.filter((name) => /_[0-9a-f]{8}$/.test(name)));
        const absent = values.filter((value) => !groups[value]);
        expect(reported(/group "(.*?)" of .* left out/)).toEqual(expect.arrayContaining(absent));
        expect(reported(/group "(.*?)" holds/)).toEqual(expect.arrayContaining(values.filter(isMixed)));
      }),
    );
  });

  it('never puts two values in one prefixed group', () => {
    fc.assert(
      fc.property(fc.uniqueArray(word, { minLength: 1 }), (zones) => {
        const { names } = listOf(zones.map((zone, at) => host(`host${at}`, { zone })));
        expect(names.filter((name) => name.startsWith('zone_'))).toHaveLength(zones.length);
      }),
    );
  });
});
