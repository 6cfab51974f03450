import { expect, test } from 'vitest';
import { compare, countLosses, readConsumers, type ConsumerFlags } from '../../../migrate/diff/compare.js';
import { catalogOf } from '../../support/catalog.js';
import { filesOf } from '../../support/imports.js';
import { application, host } from '../../support/states.js';

const FLEET = [
  application({ accounts: ['nginx'], environment: 'prod', labels: { team: 'pay' } }),
  host('w1', { ip: '10.0.0.1' }),
  host('w2', { ip: '2001:db8::2' }),
];

function compared(text: string, flags: ConsumerFlags = {}, fleet = FLEET) {
  const comparison = compare(filesOf({ f: text }), catalogOf(fleet), readConsumers(flags));
  return { ...comparison, losses: countLosses(comparison) };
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
  expect(compared('w2 ansible_host=2001:DB8:0::2').losses).toBe(0);
  expect(compared('W1').lost.hosts).toMatchObject([{ host: 'W1' }]);
});

test('a contested host is lost, even if it was in no group', () => {
  expect(compared('w1', {}, [...FLEET, host('w1', { ip: '10.9.9.9' }, { name: 'rival' })]).losses).toBe(1);
});

test.each<[string, ConsumerFlags, number]>([
  ['- targets: [w1]', { sd: ['environment=prod'] }, 0],
  ['- targets: [w1]', { sd: ['environment=dev'] }, 1],
  ['- targets: [10.0.0.1:9090]', {}, 1],
  ['- targets: [10.0.0.1:9090]', { sd: ['?address=ip'] }, 0],
  ['- targets: [w1:9100, w1:9090]', { sd: ['/http-sd/hosts?port=9100'] }, 1],
  ['- targets: [w1:9100, w1:9090]', { sd: ['https://kabang.example/base/http-sd/hosts?port=9100', ''] }, 0],
  ['[nginx]\nw1', { inventory: 'environment=prod' }, 0],
  ['[nginx]\nw1', { inventory: 'environment=dev' }, 2],
  ['[nginx]\nw1', { inventory: 'group_by=zone' }, 1],
  ['[nginx]\nw1', { inventory: '/inventory' }, 1],
  ['w1 ansible_host=10.0.0.1', { inventory: 'address=hostname' }, 1],
])('%j asked as %j has %i losses', (text, flags, losses) => {
  expect(compared(text, flags).losses).toBe(losses);
});

test('names a flag that is wrong', () => {
  expect(() => readConsumers({ sd: ['enviroment=prod'] })).toThrow('--sd: enviroment is not a parameter');
  expect(() => readConsumers({ sd: ['/targets'] })).toThrow('--sd: must be one of /http-sd');
  expect(() => readConsumers({ inventory: 'group_names=all' })).toThrow('--inventory: group_names must be');
});
