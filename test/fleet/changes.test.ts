import { expect, test } from 'vitest';
import { differingApplications, differingHosts, factsOf, fieldChanges } from '../../fleet/changes.js';
import { atOnce } from '../../fleet/steps.js';
import { catalogOf, held, type Fleet } from '../support/catalog.js';
import { application, group, host } from '../support/states.js';

function hostChanges(before: Fleet, after: Fleet) {
  const [was, is] = [catalogOf(before), catalogOf(after)];
  return atOnce(differingHosts(was, is)).map((sides) => [
    (sides.after[0] ?? sides.before[0]).hostname,
    fieldChanges({
      before: sides.before.map((each) => factsOf(each, was)),
      after: sides.after.map((each) => factsOf(each, is)),
    }),
  ]);
}

test("an application's change is one of each of its hosts, in whichever state, with the values as they are", () => {
  const hosts = { 'lab/b': [host('b')], 'lab/other': [host('c', { application: 'other' })] };
  const fleet = (fields: object) => ({ 'lab/a': [application({ ...fields }), host('a')], ...hosts });
  const changes = [
    { field: 'accounts', before: null, after: ['app', 'nginx'] },
    { field: 'metrics', before: { app: 9090 }, after: { app: 9091 } },
  ];
  expect(hostChanges(fleet({}), fleet({ accounts: ['nginx', 'app'], metrics: { app: 9091 } }))).toEqual([
    ['a', changes],
    ['b', changes],
  ]);
});

test('a host that moves, is held, or has its list in another order has not changed', () => {
  const before = { 'lab/a': [application({ accounts: ['x', 'y'] }), host('a'), host('b')] };
  const after = { 'lab/a': [application({ accounts: ['y', 'x'] }), held(host('b'))], 'lab/b': [host('a')] };
  expect(hostChanges(before, after)).toEqual([]);
});

test('a value on which the declarations of a host differ is the list of their values', () => {
  const first = host('a', { ip: '10.0.0.1' });
  expect(hostChanges([first], [first, host('a', { ip: '10.0.0.2', application: 'db' }, { name: 'a2' })])).toEqual([
    [
      'a',
      [
        { field: 'ip', before: '10.0.0.1', after: ['10.0.0.1', '10.0.0.2'] },
        { field: 'applications', before: ['shop/web/api'], after: ['shop/web/api', 'shop/web/db'] },
      ],
    ],
  ]);
});

test.each([
  ['app_shop__web__api', {}],
  ['application_api', {}],
  ['zone_a_1', {}],
  ['label_tier_web', {}],
  ['parent', { children: ['zone_a_1'] }],
])('a variable of %s is a change of the hosts that Kabang puts in that group', (name, more) => {
  const hosts = [host('a', { zone: 'a-1', labels: { tier: 'web' } }), host('b', { application: 'other' })];
  const fleet = (heap: number) => [...hosts, group(name, { ...more, vars: { heap } })];
  const change = { field: 'vars', before: { [`heap@${name}`]: 1 }, after: { [`heap@${name}`]: 2 } };
  expect(hostChanges(fleet(1), fleet(2))).toEqual([['a', [change]]]);
});

test('an application is compared within its environment', () => {
  const fleet = (accounts: string[]) =>
    catalogOf({
      'lab/dev': [application({ environment: 'dev', accounts })],
      'lab/prod': [application({ environment: 'prod' })],
    });
  const found = atOnce(differingApplications(fleet(['x']), fleet(['y'])));
  expect(found.map(({ before, after }) => [...before, ...after].map(({ state }) => state.id))).toEqual([
    ['lab/dev', 'lab/dev'],
  ]);
});
