import { expect, test } from 'vitest';
import { ask, compare, countLosses } from '../../../migrate/diff/compare.js';
import { lossSections } from '../../../migrate/diff/report.js';
import { readConsumers, type ConsumerFlags } from '../../../migrate/diff/routes.js';
import { catalogOf } from '../../support/catalog.js';
import { filesOf } from '../../support/imports.js';
import { application, group, host } from '../../support/states.js';

const FLEET = [
  application({ accounts: ['nginx'], environment: 'prod', labels: { team: 'pay' } }),
  host('w1', { ip: '10.0.0.1' }),
  host('w2', { ip: '2001:db8::2' }),
];

function compared(text: string, flags: ConsumerFlags = {}, fleet = FLEET) {
  const files = filesOf({ f: text });
  const comparison = compare(files, ask(files, catalogOf(fleet), readConsumers(flags), []));
  return {
    ...comparison,
    losses: countLosses(comparison),
    lines: lossSections(comparison).flatMap(({ lines }) => lines),
  };
}

test('gains are no loss', () => {
  expect(compared('[nginx]\nw1')).toMatchObject({
    losses: 0,
    gained: {
      hosts: ['w2'],
      members: [{ group: 'nginx', hosts: ['w2'] }],
      addresses: [{ host: 'w1', before: 'w1', after: '10.0.0.1' }],
    },
  });
  expect(compared('- targets: [w1]')).toMatchObject({
    losses: 0,
    gained: { targets: ['w2'], labels: [{ label: '__meta_app', targets: ['w1'] }] },
  });
});

test('gives the rules that bring labels back, and only where they are needed', () => {
  const regexes = (text: string) => compared(text).relabel_configs.map(({ regex }) => regex);
  expect(regexes('- {targets: [w1], labels: {team: pay, environment: prod}}')).toEqual([
    '__meta_kabang_(environment)',
    '__meta_kabang_label_(team)',
  ]);
  expect(regexes('- {targets: ["w1:9090"], labels: {job: app, environment: prod}}')).toEqual([]);
});

test('asks an endpoint for its labels in place of a rule, unless the route was named', () => {
  const text = '- targets: [w1:9090]\n  labels: { job: app, team: pay, environment: prod }';
  expect(compared(text)).toMatchObject({
    losses: 0,
    routes: ['/http-sd/endpoints?target_labels=team'],
    relabel_configs: [],
  });
  expect(compared(text, { sd: ['/http-sd/endpoints'] }).relabel_configs).toHaveLength(1);
});

test('labels that are spread over two listings of a target are not all kept', () => {
  const other = { application: 'batch' };
  const fleet = [...FLEET, application({ ...other, metrics: { jvm: 7070 } }), host('w1', other, { name: 'again' })];
  expect(compared('- {targets: [w1], labels: {__meta_jvm: 7070}}', {}, fleet).losses).toBe(0);
  expect(compared('- {targets: [w1], labels: {__meta_jvm: 7070, __meta_app: 9090}}', {}, fleet).losses).toBe(1);
});

test('a label named like a member of every object is compared as any other', () => {
  expect(compared('- {targets: [w1], labels: {constructor: x}}').lost.labels).toMatchObject([{ after: null }]);
});

test('an address is the same in any spelling, but a host name is not', () => {
  expect(compared('[nginx]\nw2 ansible_host=2001:DB8:0::2').lost.addresses).toEqual([]);
  expect(compared('W1').lost.hosts).toMatchObject([{ host: 'W1' }]);
});

test('a contested host is lost, even if it was in no group', () => {
  expect(compared('w1', {}, [...FLEET, host('w1', { ip: '10.9.9.9' }, { name: 'rival' })]).lost.hosts).toMatchObject([
    { host: 'w1' },
  ]);
});

test.each<[string, ConsumerFlags, number]>([
  ['- targets: [w1]', { sd: ['environment=prod'] }, 0],
  ['- targets: [w1]', { sd: ['environment=dev'] }, 1],
  ['- targets: [10.0.0.1:9090]', { job: 'app' }, 0],
  ['- targets: [10.0.0.1:9090]', { job: 'app', sd: ['?address=hostname'] }, 1],
  ['- targets: [10.0.0.1:9090]', { job: 'app', sd: ['/http-sd/endpoints'] }, 1],
  ['- targets: [w1:9100, w1:9090]', { sd: ['/http-sd/hosts?port=9100'] }, 1],
  ['- targets: [w1:9100, w1:9090]', { sd: ['https://kabang.example/base/http-sd/hosts?port=9100', ''], job: 'app' }, 0],
  ['[nginx]\nw1', { inventory: 'environment=prod' }, 0],
  ['[nginx]\nw1', { inventory: 'environment=dev' }, 2],
  ['[nginx]\nw1', { inventory: 'group_by=zone' }, 1],
  ['[nginx]\nw1', { inventory: '/inventory' }, 1],
  ['[nginx]\nw1 ansible_host=10.0.0.1', { inventory: 'address=hostname' }, 1],
])('%j asked as %j has %i losses', (text, flags, losses) => {
  expect(compared(text, flags).losses).toBe(losses);
});

test("a job that would replace the scrape job's name is a change", () => {
  expect(compared('- targets: [w1:9090]').lost.labels).toMatchObject([{ label: 'job', before: null, after: 'app' }]);
  expect(compared('- targets: [w1:9090]', { job: 'jvm' }).lost.labels).toMatchObject([{ before: 'jvm', after: 'app' }]);
});

test('finds the route for declarations that keep groups in accounts and an address in a label', () => {
  const fleet = [
    application({ accounts: ['web'] }),
    host('w1', { ip: null, labels: { ssh_address: 'vm-17.example.test' } }),
  ];
  expect(compared('[web]\nw1 ansible_host=vm-17.example.test', {}, fleet)).toMatchObject({
    losses: 0,
    routes: ['/inventory?address=labels.ssh_address&group_names=both'],
  });
});

const ESTATE = [
  application({ groups: ['db'] }),
  group('db', { vars: { heap: 2048 }, order: ['h2'] }),
  group('prod', { children: ['db'] }),
  group('spare'),
  group('all'),
  host('h1', { ip: '10.0.0.1' }),
  host('h2', { ip: '10.0.0.2' }),
];
const SAME = '[all]\nh1\nh2\n[db]\nh2\nh1\n[prod:children]\ndb\n[spare]\n[db:vars]\nheap=2048\n';

test.each([
  [SAME, []],
  [`${SAME}[db]\nh1 heap=8192`, ['h1 heap: 8192 → 2048']],
  [`${SAME}heap="2048"`, ['h1 heap: "2048" → 2048  (also h2)']],
  [`${SAME}heap=2048.0`, ['h1 heap: 2048.0 → 2048  (also h2)']],
  [SAME.replace('heap=2048', ''), ['h1 heap: unset → 2048  (also h2)']],
  [SAME.replace('h1', 'h1:2222'), ['h1 ansible_port: 2222 → unset']],
  [
    `${SAME}[db]\nh1 db_password=hunter2 dsn="x hunter2"`,
    ['h1 db_password: (sensitive) → unset', 'h1 dsn: (sensitive) → unset'],
  ],
  [SAME.replace('[db]\nh2\nh1', '[db]\nh1\nh2'), ["groups['db'][0]: h1 → h2", "groups['prod'][0]: h1 → h2"]],
  [SAME.replace('[all]\nh1\nh2', ''), ["groups['all'][0]: h2 → h1"]],
  ['[db]\nh1 heap=2048', ["groups['db'][0]: h1 → h2"]],
  [`${SAME}[cache]`, ['cache: (empty)']],
  [`${SAME}[db:children]\nspare`, ['db: spare']],
  ['h1 heap=2048', ['ungrouped: h1']],
])('compares what a play sees: %j', (text, lines) => {
  expect(compared(text, {}, ESTATE).lines).toEqual(lines);
});

test('names a flag that is wrong', () => {
  expect(() => readConsumers({ sd: ['enviroment=prod'] })).toThrow('--sd: enviroment is not a parameter');
  expect(() => readConsumers({ sd: ['/targets'] })).toThrow('--sd: must be one of /http-sd');
  expect(() => readConsumers({ inventory: 'group_names=all' })).toThrow('--inventory: group_names must be');
});
