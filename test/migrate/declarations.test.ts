import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countLosses } from '../../migrate/diff/compare.js';
import type { Choices } from '../../migrate/import/applications.js';
import { toHcl } from '../../migrate/import/hcl.js';
import { importFiles } from '../../migrate/import/import.js';
import { filesOf } from '../support/imports.js';

function imported(files: Record<string, string | object[]>, choices: Choices = { project: 'shop' }) {
  const texts = Object.entries(files).map(([name, each]) => [
    name,
    typeof each === 'string' ? each : JSON.stringify(each),
  ]);
  const result = importFiles(filesOf(Object.fromEntries(texts)), choices);
  return { ...result, losses: countLosses(result.comparison), fields: result.applications.map(({ fields }) => fields) };
}

test('makes one application of the hosts that share metrics and groups, whatever else differs', () => {
  const { applications, losses } = imported({
    ini: '[web]\nw1 rack=a\nw2 rack=b\nw3\n[web:vars]\ntier=front\n[site:children]\nweb',
    sd: [
      { targets: ['w1', 'w2'], labels: { __meta_app: '9090' } },
      { targets: ['w2', 'w1'], labels: { __meta_nginx: '9113' } },
    ],
  });
  const shapes = applications.map(({ fields: { accounts, metrics, labels }, hosts }) => ({
    accounts,
    metrics,
    labels,
    hosts,
  }));
  const common = { accounts: ['site', 'web'], labels: { tier: 'front' } };
  expect(shapes.sort((a, b) => a.hosts.length - b.hosts.length)).toEqual([
    { ...common, hosts: [{ hostname: 'w3' }] },
    {
      ...common,
      metrics: { __meta_app: 9090, __meta_nginx: 9113 },
      hosts: [
        { hostname: 'w1', labels: { rack: 'a' } },
        { hostname: 'w2', labels: { rack: 'b' } },
      ],
    },
  ]);
  expect(losses).toBe(0);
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
  expect(bare.fields).toMatchObject([{ project: 'pay', service: 'pay', zone: 'z1', labels: undefined }]);
  expect(bare.notes).toEqual([expect.stringContaining('--job')]);
  const told = imported({ sd }, { zone: 'z2', job: 'node' });
  expect(told).toMatchObject({
    notes: [],
    losses: 0,
    fields: [{ zone: 'z2', labels: { zone: 'z1' }, metrics: { node: 1 } }],
  });
});

test.each([
  ['w ansible_host=10.0.0.1', ['w:1'], ['/http-sd/endpoints', '/inventory?group_names=both']],
  ['w ansible_host=10.0.0.1', ['10.0.0.1:1'], ['/http-sd/endpoints?address=ip', '/inventory?group_names=both']],
  ['w ansible_host=2001:db8::1', ['[2001:db8::1]'], ['/http-sd?address=ip', '/inventory?group_names=both']],
  [
    'w ansible_host=w.example.com',
    ['W:1', 'w.example.com:2'],
    ['/http-sd/endpoints?address=labels.scrape_address', '/inventory?address=labels.ssh_address&group_names=both'],
  ],
])('%s with targets %j is one host that keeps its addresses', (ini, targets, routes) => {
  const { applications, comparison, losses } = imported({ ini, sd: [{ targets }] });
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
  expect(JSON.stringify(result) + toHcl(result.applications)).not.toContain('hunter2');
  for (const name of 'ansible_password ansible_become_pass dbToken dsn opts ansible_host plain db __param_token'.split(
    ' ',
  )) {
    expect(result.notes.join('\n')).toContain(`${name} is left out`);
  }
});

test('keeps !unsafe text, and leaves out a template', () => {
  const { fields, notes } = imported({
    yml: 'g:\n  hosts: a\n  vars: {t: "{{ x }}", u: !unsafe "{{ x }}", __proto__: p}',
  });
  expect(Object.entries(fields[0]!.labels!)).toEqual([
    ['__proto__', 'p'],
    ['u', '{{ x }}'],
  ]);
  expect(notes).toContainEqual(expect.stringContaining('t is left out: a label is never run as a template'));
});

test('lists what it cannot carry over, and who would join a group', () => {
  const { comparison, notes } = imported({
    ini: '[db]\ndb\n[a,b]\nx:2222\n서버\n[shop]\nx\n[vacant]',
    sd: [
      { targets: ['x:1'], labels: { job: 'first' } },
      { targets: ['x:1'], labels: { job: 'second' } },
    ],
  });
  expect(comparison.lost).toMatchObject({
    hosts: [{ host: '서버' }],
    groups: [{ group: 'a,b' }, { group: 'db' }],
    labels: [{ target: 'x:1', label: 'job', before: 'second', after: 'first' }],
  });
  expect(comparison.gained.members).toEqual([{ group: 'shop', hosts: ['db'] }]);
  expect(notes.join('\n')).toMatch(
    /vacant[^]*A host is left out[^]*ansible_port is left out[^]*second use of one port/,
  );
});

test('says so when a scheme is none', () => {
  const { notes } = imported({ sd: [{ targets: ['a:1'], labels: { job: 'j', __scheme__: 'https.' } }] });
  expect(notes).toEqual([expect.stringContaining('__scheme__ stays a label')]);
});

test('any well-formed files come through with no loss, no error and no new group member, in any order', () => {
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
      const reversed = imported({ sd: sd.toReversed(), ini: ini.toReversed().join('') });
      expect(toHcl(reversed.applications)).toBe(toHcl(result.applications));
    }),
    { numRuns: 100 },
  );
});
