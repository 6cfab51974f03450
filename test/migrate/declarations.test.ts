import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countLosses } from '../../migrate/diff/compare.js';
import type { ImportFlags } from '../../migrate/import/choices.js';
import { toHcl } from '../../migrate/import/hcl.js';
import { importFiles } from '../../migrate/import/import.js';
import { readFiles } from '../../migrate/files/read.js';
import { tempFolder } from '../support/files.js';
import { filesOf, inventoryOf } from '../support/imports.js';

function imported(files: Record<string, string | object[]>, choices: ImportFlags = { project: 'shop' }) {
  const texts = Object.entries(files).map(([name, each]) => [
    name,
    typeof each === 'string' ? each : JSON.stringify(each),
  ]);
  const result = importFiles(filesOf(Object.fromEntries(texts)), choices);
  return { ...result, losses: countLosses(result.comparison), fields: result.applications.map(({ fields }) => fields) };
}

/** The declared variables by owner, and the text of each file that is not Terraform or a copy. */
function placed(inventory: string, beside: Record<string, string> = {}) {
  const { applications, groups, output, comparison, notes } = importFiles(inventoryOf(inventory, beside), {
    project: 'shop',
    out: 'out',
  });
  expect(Object.values(comparison.lost).flat()).toEqual([]);
  const owners = [
    ...groups.map(({ fields }) => [fields.name, fields.vars]),
    ...applications.flatMap(({ hosts }) => hosts.map(({ hostname, vars }) => [hostname, vars])),
  ];
  const files = output.filter(({ path }) => !path.endsWith('.tf'));
  return {
    notes,
    vars: Object.fromEntries(owners.filter(([, vars]) => vars)),
    files: Object.fromEntries(
      files.map((file) => [
        file.path.replace('ansible/', ''),
        'text' in file ? file.text.replace(/^#.*\n/, '') : 'copy',
      ]),
    ),
  };
}

test('writes Terraform that a team would keep', () => {
  const result = imported(
    {
      ini: `[prod]
pay[2:3]
pay1
[pay-api]
pay2 ansible_host=10.0.0.2
pay1 ansible_host=10.0.0.1 heap_mb=8192
pay3 ansible_host=vm-3.example.test
[pay-api-canary]
pay3
[pay-api:vars]
heap_mb=2048
backup=False
[cache]`,
      sd: [{ targets: ['pay1:9100', 'pay2:9100', 'pay3:9100'], labels: { job: 'node', env: 'prod' } }],
    },
    { project: 'shop', map: ['environment=env'] },
  );
  expect(result.losses).toBe(0);
  expect(toHcl(result)).toMatchInlineSnapshot(`
    "resource "kabang-resource_application" "pay_api" {
      project     = "shop"
      service     = "shop"
      application = "pay-api"
      environment = "prod"
      groups      = ["prod", "pay-api"]

      labels = {
        env = "prod"
      }

      metrics = {
        node = 9100
      }
    }

    resource "kabang-resource_host" "pay_api" {
      for_each = {
        "pay1" = { ip = "10.0.0.1", vars = { heap_mb = 8192 } }
        "pay2" = { ip = "10.0.0.2" }
        "pay3" = { groups = ["pay-api-canary"], vars = { ansible_host = "vm-3.example.test" } }
      }

      project     = kabang-resource_application.pay_api.project
      service     = kabang-resource_application.pay_api.service
      application = kabang-resource_application.pay_api.application
      hostname    = each.key
      ip          = try(each.value.ip, null)
      groups      = try(each.value.groups, null)
      vars        = try(each.value.vars, null)
    }

    resource "kabang-resource_group" "all" {
      name        = "all"
      project     = "shop"
      environment = "prod"
      order       = ["pay2", "pay3"]
    }

    resource "kabang-resource_group" "cache" {
      name        = "cache"
      project     = "shop"
      environment = "prod"
    }

    resource "kabang-resource_group" "pay_api" {
      name        = "pay-api"
      project     = "shop"
      environment = "prod"
      order       = ["pay2", "pay1", "pay3"]

      vars = {
        heap_mb = 2048
        backup  = false
      }
    }

    resource "kabang-resource_group" "prod" {
      name        = "prod"
      project     = "shop"
      environment = "prod"
      order       = ["pay2", "pay3", "pay1"]
    }
    "
  `);
});

test('names an application after its role or its job, and a variant after what sets it apart', () => {
  const job = (name: string, port: number, hosts: string, labels = {}) => ({
    targets: hosts.split(' ').map((host) => `${host}:${port}`),
    labels: { job: name, ...labels },
  });
  const { applications, losses } = imported({
    ini: '[dc1]\nw1\nd1\n[web]\nw[1:4]\n[web-next]\nw4\n[db]\nd1',
    sd: [
      job('node', 9100, 'w1 w2 w3 w4 d1 k1'),
      job('jmx', 9404, 'w3'),
      job('envoy', 9901, 'w4'),
      job('kafka', 9308, 'k1'),
      job('postgres', 9187, 'd1', { team: 'dba' }),
    ],
  });
  const hosts = applications.map((each) => [
    each.fields.application,
    each.hosts.map(({ hostname }) => hostname).join(' '),
  ]);
  expect(Object.fromEntries(hosts)).toEqual({
    web: 'w1 w2',
    'web-jmx': 'w3',
    'web-next': 'w4',
    db: 'd1',
    node: 'd1',
    kafka: 'k1',
  });
  expect(losses).toBe(0);
});

test('--map takes a field from a variable or a label, and the flag is for the rest', () => {
  const files = { ini: '[g]\na env=prod role=api\nb\nc', sd: [{ targets: ['b'], labels: { env: 'dev' } }] };
  const flags = { project: 'shop', environment: 'lab', map: ['environment=env', 'application=role'] };
  expect(imported(files, flags).applications).toMatchObject([
    { fields: { application: 'api', environment: 'prod' } },
    { fields: { application: 'g' }, hosts: [{ environment: 'dev' }, { environment: 'lab' }] },
  ]);
  expect(imported({ ...files, ini: 'a role=api\nb env=dr' }, flags).notes).toEqual([
    "--map finds several values for environment, and each target's own label wins (b)",
  ]);
  expect(() => imported(files, { map: ['env'] })).toThrow('--map takes FIELD=NAME');
  expect(() => imported(files, { project: 'shop', map: ['zone=dc'] })).toThrow('no label or variable dc');
});

test('a template takes its name out of every group, since in a folder it would beat a child in the state', () => {
  const { vars, files } = placed('[db]\nd\n[db:vars]\ndir=/data\nheap=2\n[all:vars]\ndir={{ home }}/x\nheap=1');
  expect(vars).toEqual({ all: { heap: 1 }, db: { heap: 2 } });
  expect(files).toEqual({
    'host_vars/localhost.yml': 'heap: 1\n',
    'group_vars/all.yml': 'dir: "{{ home }}/x"\n',
    'group_vars/db.yml': 'dir: /data\n',
  });
});

test("the user's own files are copied, and go on winning", () => {
  const { files } = placed('[db]\nd1\nd2\n[old]\nd1\n[db:vars]\na={{ x }}\nb={{ x }}', {
    'group_vars/all.yml': 'a: 1',
    'group_vars/db.yaml': 'c: 1',
    'group_vars/old/main.yml': 'c: 2',
  });
  expect(files).toEqual({
    'group_vars/all.yml': 'copy',
    'group_vars/db/00-inventory.yml': 'b: "{{ x }}"\n',
    'group_vars/db/vars.yml': 'copy',
    'group_vars/old/main.yml': 'copy',
  });
});

test('plays on localhost get a copy of the variables of all, but for those that a folder gives them', () => {
  const inventory = 'a\n[all:vars]\nrelease=7\nntp=old\nansible_connection=ssh';
  const { files } = placed(inventory, { 'group_vars/all.yml': 'ntp: new' });
  expect(files).toEqual({ 'group_vars/all.yml': 'copy', 'host_vars/localhost.yml': 'release: 7\n' });
  expect(placed(`localhost\n${inventory}`).files).toEqual({});
  const overridden = placed('[g]\na\n[all:vars]\ndir={{ x }}', { 'group_vars/g.yml': 'dir: /g' });
  expect(overridden.files).toEqual({ 'group_vars/all.yml': 'dir: "{{ x }}"\n', 'group_vars/g.yml': 'copy' });
});

test('a host keeps a value that the move would change', () => {
  const { files } = placed('[web]\nw1\nw2\n[web:vars]\na={{ x }}\n[eu]\nw1', { 'group_vars/eu.yml': 'a: 1' });
  expect(files['host_vars/w1.yml']).toBe('a: 1\n');
});

test('the folders beside several inventories and the playbooks become one, with the same result', () => {
  const root = tempFolder({
    'a/hosts': '[db]\nd\n[prod:children]\ndb',
    'a/group_vars/db.yml': 'pool: 1',
    'plays/group_vars/prod.yml': 'pool: 2',
    'plays/group_vars/db/x.yml': 'other: 3',
  });
  const files = readFiles([join(root, 'a/hosts')], join(root, 'plays'));
  const { output, applications, comparison } = importFiles(files, { project: 'shop', out: 'out' });
  expect(output.map(({ path }) => path)).toEqual(
    expect.arrayContaining(['ansible/group_vars/db/01/vars.yml', 'ansible/group_vars/db/02/x.yml']),
  );
  expect(applications[0]!.hosts[0]!.vars).toEqual({ pool: 2 });
  expect(countLosses(comparison)).toBe(0);
});

test('keeps the job, path and scheme of each port', () => {
  const { fields, losses } = imported({
    sd: [
      { targets: ['a:1001', 'a:1002'], labels: { job: 'jvm' } },
      { targets: ['a:1003'], labels: { job: 'shard_7', __metrics_path__: '/m', __scheme__: 'https' } },
      { targets: ['a:1004'], labels: { job: '결제' } },
    ],
  });
  expect(fields).toHaveLength(1);
  expect(fields[0]!.metrics).toEqual({ jvm: 1001, jvm_1002: 1002, shard_7: 1003, metrics_1004: 1004 });
  expect(fields[0]!.scrape).toEqual({
    shard_7: { job: 'shard_7', path: '/m', scheme: 'https' },
    metrics_1004: { job: '결제' },
  });
  expect(losses).toBe(0);
});

test('asks for what it cannot know, and takes it from labels where they say it', () => {
  expect(() => imported({ ini: 'a' }, {})).toThrow('give --project');
  expect(() => imported({ ini: 'a' }, { project: 'a/b' })).toThrow('--project: "a/b" must not contain');
  expect(() => imported({ ini: 'a' }, { project: 'a', zone: '' })).toThrow('--zone needs a value');
  expect(() => imported({ ini: '# none\n' })).toThrow('nothing to import');
  const sd = [{ targets: ['a:1'], labels: { project: 'pay', zone: 'z1' } }];
  const bare = imported({ sd }, {});
  expect(bare.fields).toMatchObject([{ project: 'pay', service: 'pay', zone: 'z1' }]);
  expect(bare.losses).toBe(1);
  expect(bare.notes).toEqual([expect.stringContaining('--job')]);
  const told = imported({ sd }, { zone: 'z2', job: 'node' });
  expect(told).toMatchObject({
    notes: [],
    losses: 0,
    fields: [{ zone: 'z2', labels: { zone: 'z1' }, metrics: { node: 1 } }],
  });
});

test.each([
  ['w ansible_host=10.0.0.1', ['w:1'], ['/http-sd/endpoints', '/inventory']],
  ['w ansible_host=10.0.0.1', ['10.0.0.1:1'], ['/http-sd/endpoints?address=ip', '/inventory']],
  ['w ansible_host=2001:db8::1', ['[2001:db8::1]'], ['/http-sd?address=ip', '/inventory']],
  [
    'w ansible_host=w.example.com',
    ['W:1', 'w.example.com:2'],
    ['/http-sd/endpoints?address=labels.scrape_address', '/inventory'],
  ],
])('%s with targets %j is one host that keeps its addresses', (ini, targets, routes) => {
  const { applications, comparison, losses } = imported({ ini, sd: [{ targets }] }, { project: 'shop', job: 'j' });
  expect(new Set(applications.flatMap(({ hosts }) => hosts.map(({ hostname }) => hostname)))).toEqual(new Set(['w']));
  expect(comparison.routes).toEqual(routes);
  expect(losses).toBe(0);
});

test('never repeats a secret, and names what it left out', () => {
  const result = imported({
    ini: 'a ansible_password=hunter2 ansible_become_pass=hunter2 dbToken=hunter2 dsn=pg://u:hunter2@db/x opts=password=hunter2',
    yml: 'g:\n  hosts:\n    b:\n      ansible_host: !vault hunter2\n      plain: !vault |\n        $ANSIBLE_VAULT;1.1\n        hunter2\n      db: {pass: hunter2}',
    sd: [{ targets: ['a:1', 'https://u:hunter2@example.com/'], labels: { job: 'j', __param_token: 'hunter2' } }],
  });
  expect(JSON.stringify([result.comparison, result.notes]) + toHcl(result)).not.toContain('hunter2');
  const lost = result.comparison.lost.variables.map(({ name }) => name);
  expect(lost).toEqual('ansible_become_pass ansible_password dbToken dsn opts db plain'.split(' '));
  expect(result.notes.join('\n')).toContain('__param_token is left out');
});

test('keeps !unsafe text, and without --out reports a template as lost', () => {
  const { groups, notes, losses } = imported({
    yml: 'g:\n  hosts: a\n  vars: {t: "{{ x }}", u: !unsafe "{{ x }}", __proto__: p}',
  });
  expect(Object.entries(groups[0]!.fields.vars!)).toEqual([
    ['u', '{{ x }}'],
    ['__proto__', 'p'],
  ]);
  expect(notes).toEqual(['A variable is written only with --out, since it is a template (t)']);
  expect(losses).toBe(1);
});

test('lists what it cannot carry over, and who would join a group', () => {
  const { comparison, notes } = imported({
    ini: '[db]\ndb\n[a/b]\nx\n서버\n[project_shop]\nx',
    sd: [
      { targets: ['x:1'], labels: { job: 'first' } },
      { targets: ['x:1'], labels: { job: 'second' } },
    ],
  });
  expect(comparison.lost).toMatchObject({
    hosts: [{ host: '서버' }],
    groups: [{ group: 'a/b' }, { group: 'db' }],
    labels: [{ target: 'x:1', label: 'job', before: 'second', after: 'first' }],
  });
  expect(comparison.gained.members).toEqual([{ group: 'project_shop', hosts: ['db'] }]);
  expect(notes.join('\n')).toMatch(/A group is left out[^]*A host is left out[^]*second use of one port/);
});

test('says so when a scheme is none', () => {
  const { notes } = imported({ sd: [{ targets: ['a:1'], labels: { job: 'j', __scheme__: 'https.' } }] });
  expect(notes).toEqual([expect.stringContaining('__scheme__ stays a label')]);
});

test('any well-formed files come through with no loss, no error and no new group member, with targets in any order', () => {
  const address = fc.constantFrom('a', 'b', 'c.example.com', '10.0.0.1', '10.0.0.2', '[2001:db8::1]');
  const labels = fc.dictionary(
    fc.constantFrom('team', 'zone', 'application', '__meta_x', '__param_m'),
    fc.constantFrom('p', 'q'),
  );
  const endpoint = fc.record({
    address,
    port: fc.integer({ min: 1, max: 4 }),
    job: fc.constantFrom('j', 'j_1', 'k-8'),
    labels,
  });
  const portless = fc.record({ address, ports: fc.subarray([81, 82, 83]), labels });
  const member = fc.tuple(
    fc.constantFrom('web', 'card-api', 'card_api', '결제'),
    fc.constantFrom('a', 'b', 'd ansible_host=10.0.0.1', 'e ansible_host=e.lan'),
  );
  const endpoints = fc.uniqueArray(endpoint, { selector: (each) => `${each.address}:${each.port}` });
  fc.assert(
    fc.property(endpoints, fc.array(portless), fc.array(member, { minLength: 1 }), (withPorts, without, members) => {
      const sd = [
        ...withPorts.map((each) => ({
          targets: [`${each.address}:${each.port}`],
          labels: { ...each.labels, job: each.job },
        })),
        ...without.map((each) => ({
          targets: [each.address],
          labels: { ...each.labels, ...Object.fromEntries(each.ports.map((port) => [`__meta_p${port}`, `${port}`])) },
        })),
      ];
      const ini = members.map(([group, host]) => `[${group}]\n${host}\n`);
      const result = imported({ ini: ini.join(''), sd });
      expect(Object.values(result.comparison.lost).flat()).toEqual([]);
      expect(result.comparison.gained.members).toEqual([]);
      expect(result.notes.filter((note) => !note.startsWith('A file names no'))).toEqual([]);
      const reversed = imported({ sd: sd.toReversed(), ini: ini.join('') });
      expect(toHcl(reversed)).toBe(toHcl(result));
    }),
    { numRuns: 50 },
  );
});
