import fc from 'fast-check';
import { expect, it } from 'vitest';
import { addressOf, FILTER_NAMES } from '../../fleet/filter.js';
import { findHost, selectHosts } from '../../fleet/hosts.js';
import { Query } from '../../fleet/query.js';
import { ApiError } from '../../core/model/errors.js';
import { catalogOf, discoveryState } from '../support/catalog.js';
import { application, host } from '../support/states.js';

const catalog = catalogOf([
  discoveryState('aws/1', [
    application({ accounts: ['nginx', 'app'], deployment: 'docker', zone: 'café', labels: { 'a.b': 'x' } }),
    host('web01', { ip: '::1', environment: 'prod', status: 'maintenance' }),
  ]),
  discoveryState('lab/2', [host('db01', { project: 'pay', service: 'db', application: 'pg', labels: { empty: '' } })], {
    workspace: 'qa',
  }),
]);

function read(text: string) {
  const query = new Query(new URLSearchParams(text), ['address', 'per_host', 'limit']);
  return {
    filter: query.filter,
    address: query.address('hostname'),
    perHost: query.flag('per_host'),
    limit: query.integer('limit', 1, 9),
  };
}

it.each([
  ['', 'db01 web01'],
  ['project=shop', 'web01'],
  ['project=shop&project=pay', 'db01 web01'],
  ['project=shop,pay', ''],
  ['project=SHOP', ''],
  ['project=shop&service=db', ''],
  ['application=pg', 'db01'],
  ['environment=prod', 'web01'],
  ['zone=cafe\u0301', 'web01'],
  ['account=app', 'web01'],
  ['deployment=docker', 'web01'],
  ['status=active', 'db01'],
  ['workspace=qa', 'db01'],
  ['source=aws', 'web01'],
  ['labels.a.b=x', 'web01'],
  ['labels.empty=', 'db01'],
  ['labels.constructor=x&labels.__proto__=y', ''],
])('?%s keeps "%s"', (text, expected) => {
  expect([...selectHosts(catalog, read(text).filter)].map(({ hostname }) => hostname).join(' ')).toBe(expected);
});

it.each([
  ['enviroment=prod', 'enviroment'],
  ['__proto__=1', '__proto__'],
  ['labels.=x', 'labels.'],
  ['environment=', 'environment'],
  ['status=up', 'status'],
  ['address=dns', 'address'],
  ['address=ip&address=hostname', 'address'],
  ['per_host=yes', 'per_host'],
  ['limit=1e0', 'limit'],
  ['limit=10', 'limit'],
])('refuses ?%s by name', (text, name) => {
  expect(() => read(text)).toThrow(expect.objectContaining({ status: 400, details: expect.stringContaining(name) }));
});

it('gives equal queries one key, however they arrive', () => {
  const { key } = new Query({ project: ['b', 'a'], zone: 'z', address: 'ip' }, ['address']);
  expect(new Query(new URLSearchParams('address=ip&zone=z&project=a&project=b'), ['address']).key).toBe(key);
  expect(new Query({ project: ['b', 'a'], zone: 'z' }, ['address']).key).not.toBe(key);
});

it('finds each kind of address', () => {
  const [web] = findHost(catalog, 'web01')!.members;
  const found = ['hostname', 'ip', 'labels.a.b', 'labels.none'].map((name) =>
    addressOf(web, read(`address=${name}`).address),
  );
  expect(found).toEqual(['web01', '::1', 'x', undefined]);
});

it('either reads a query or refuses it with a 400', () => {
  const name = fc.oneof(fc.constantFrom(...FILTER_NAMES, 'address', 'limit', 'labels.toString'), fc.string());
  fc.assert(
    fc.property(fc.array(fc.tuple(name, fc.string({ unit: 'binary' })), { maxLength: 3 }), (pairs) => {
      try {
        return [...selectHosts(catalog, read(new URLSearchParams(pairs).toString()).filter)].length <= 2;
      } catch (error) {
        return error instanceof ApiError && error.status === 400;
      }
    }),
  );
});
