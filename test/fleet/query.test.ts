import fc from 'fast-check';
import { expect, it } from 'vitest';
import { addressOf, FILTER_NAMES } from '../../fleet/filter.js';
import { findHost, selectHosts } from '../../fleet/hosts.js';
import { address, flag, integer, one, readFilter, readQuery, withFilters } from '../../fleet/query.js';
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

const schema = withFilters({ address: one(address).default('hostname'), per_host: flag, limit: one(integer(1, 9)) });
const read = (text: string) => readQuery(schema, new URLSearchParams(text));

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
  ['zone=+café+', 'web01'],
  ['address=ip&address=+ip', 'db01 web01'],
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
  ['enviroment=prod', 'enviroment is not a parameter here; these are: address, per_host, limit, project,'],
  ['__proto__=1', '__proto__ is not a parameter'],
  ['labels.=x', 'labels. is not a parameter'],
  ['environment=prod&environment=+', 'environment needs a value'],
  ['status=up', 'status must be one of active,'],
  ['address=dns', 'address must be hostname, ip or labels.<key>, not "dns"'],
  ['address=ip&address=hostname', 'address may be given only once'],
  ['per_host=yes', 'per_host must be one of true, false, not "yes"'],
  ['limit=1e0', 'limit must be a whole number from 1 to 9, not "1e0"'],
  ['limit=10', 'limit must be a whole number from 1 to 9, not "10"'],
])('refuses ?%s by name and cause', (text, cause) => {
  expect(() => read(text)).toThrow(expect.objectContaining({ status: 400, details: expect.stringContaining(cause) }));
});

it('gives equal filters one key, however they arrive', () => {
  const { key } = readFilter({ project: ['b', 'a'], 'labels.é': ['x', 'y'] });
  expect(read('labels.e\u0301=y&labels.é=x&project=a&project=b').filter.key).toBe(key);
  expect(readFilter({ project: ['b', 'a'] }).key).not.toBe(key);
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
