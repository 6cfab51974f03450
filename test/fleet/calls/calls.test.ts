import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { onePerServer, readAddress } from '../../../fleet/calls/addresses.js';
import { callsOf } from '../../../fleet/calls/calls.js';
import { callFindings, warningsOf } from '../../../fleet/calls/findings.js';
import type { Catalog } from '../../../fleet/catalog.js';
import { buildCatalog } from '../../../fleet/snapshot.js';
import { app } from '../../support/calls.js';
import { catalogOf, discoveryOf, held } from '../../support/catalog.js';
import { host } from '../../support/states.js';

it.each([
  ['DB.example.com.', { host: 'db.example.com', port: undefined }],
  ['db:5432', { host: 'db', port: 5432, namesPort: true, protocol: 'tcp' }],
  ['dns:53/udp', { host: 'dns', port: 53, protocol: 'udp', path: '' }],
  ['udp://logs:514', { host: 'logs', port: 514, protocol: 'udp' }],
  ['https://a.example/v1/?q=1#top', { host: 'a.example', port: 443, namesPort: false, path: '/v1' }],
  ['https://a.example:443', { port: 443, namesPort: true }],
  ['jdbc:postgresql://app@db/orders', { host: 'db', port: 5432 }],
  ['deploy@sftp.example:22', { host: 'sftp.example', port: 22 }],
  ['[2001:DB8:0::1]:443', { host: '2001:db8::1', port: 443 }],
  ['2001:DB8:0::1', { host: '2001:db8::1', port: undefined }],
  ['10.0.0.0/8', { host: '10.0.0.0/8', port: undefined }],
  ['10.0.0.0/8:53/udp', { host: '10.0.0.0/8', port: 53, protocol: 'udp' }],
  ['http://10.0.0.1/8', { host: '10.0.0.1', path: '/8' }],
  ['jdbc:oracle:thin:@//db:1521/ORCL', { host: 'db', port: 1521 }],
  ['jdbc:sqlserver://db;databaseName=orders', { host: 'db', port: 1433 }],
  ['db:99999', { host: 'db:99999', port: undefined }],
  ['constructor://db', { host: 'db', port: undefined }],
  ['the Mainframe', { host: 'the Mainframe', port: undefined }],
])('reads %s', (text, address) => {
  expect(readAddress(text)).toMatchObject(address);
});

it.each([
  ['k1:9092, k2:9093', ['k1:9092', 'k2:9093']],
  ['mongodb://app@a,[::2]:1/db?x=1,2', ['mongodb://app@a/db?x=1,2', 'mongodb://app@[::2]:1/db?x=1,2']],
  ['https://a.example/b,c', ['https://a.example/b,c']],
  ['the Mainframe, by fax', ['the Mainframe, by fax']],
])('finds the servers in %s', (text, each) => {
  expect(onePerServer(text)).toEqual(each);
});

const FLEET = [
  app(
    'ledger',
    { domains: ['https://ledger.example'], vservers: ['VS-Ledger', '10.9.0.1:443'], ports: ['8080'] },
    { l1: '10.0.0.1' },
  ),
  app('ledger', { environment: 'dev', domains: ['ledger.example'], ports: ['8080'] }, { l1dev: '10.0.0.1' }),
  app('cards', { vservers: ['10.9.0.1:8080'] }),
  app('db', { ports: ['5432', '53/udp'] }, { db1: '10.0.0.2' }),
  app('cache', { ports: ['6379'], metrics: { redis: 9121 } }, { db1: null }),
  app('gateway', { domains: ['api.example', '*.shop.example'] }),
  app('orders', { domains: ['https://api.example/orders', 'https://split.example/orders', 'orders.shop.example'] }),
  app('stock', { domains: ['https://split.example/stock'] }),
  app('mail', { environment: undefined, domains: ['mail.example'] }),
  app('mail', { environment: 'dev', domains: ['mail.example'] }),
  app('sandbox', { environment: 'dev', domains: ['sandbox.example'] }),
].flat();

/** Where an outbound leads, and its warnings. */
function call(outbound: string, environment: string | undefined, more = {}) {
  const catalog = catalogOf([...FLEET, ...app('caller', { environment, outbounds: [outbound] })], more);
  const [found] = callsOf(catalog);
  const callees = found!.destination.callees.map(({ id, environment: at = 'none' }) => `${id.split('/')[2]}@${at}`);
  return [callees.join(' or ') || 'external', ...warningsOf(catalog.policy, found!).map(({ code }) => code)].join(' ');
}

describe('an outbound', () => {
  it.each([
    ['joins by a domain', 'https://LEDGER.example/v1', 'ledger@prod'],
    ['joins by a virtual server', 'vs-ledger', 'ledger@prod'],
    ['joins by a hostname', 'L1:8080', 'ledger@prod'],
    ['joins by an address', '10.0.0.1', 'ledger@prod'],
    ["prefers a balancer's port to one behind it", '10.9.0.1:8080', 'cards@prod'],
    ['tells the applications of a host apart by port', 'db1:5432', 'db@prod'],
    ["takes an exporter's port", 'db1:9121', 'cache@prod'],
    ['finds an application whose address another one gives', '10.0.0.2:6379', 'cache@prod'],
    ['is ambiguous where no port tells', 'db1', 'cache@prod or db@prod'],
    ['takes the longest path', 'https://api.example/orders/7', 'orders@prod'],
    ['takes whole steps of a path', 'https://api.example/ordersX', 'gateway@prod'],
    ['is ambiguous where it names none of the paths', 'split.example:443', 'orders@prod or stock@prod'],
    ['is external on a path that nobody serves', 'https://split.example/other', 'external'],
    ['joins by a wildcard', 'eu.shop.example', 'gateway@prod'],
    ['prefers the name to a wildcard', 'orders.shop.example', 'orders@prod'],
    ['is not guessed from a short name', 'db1.corp.example:5432', 'external'],
    ["takes a domain's port as declared", 'ledger.example:443', 'ledger@prod'],
    ["does not hold a scheme's port against anybody", 'http://l1', 'ledger@prod'],
    ['warns of a port that is not declared', 'ledger.example:9999', 'ledger@prod port-undeclared'],
    ['warns of another protocol', 'db1:53', 'cache@prod or db@prod port-undeclared'],
    ['takes the same protocol', 'db1:53/udp', 'db@prod'],
  ])('%s', (_, outbound, expected) => {
    expect(call(outbound, 'prod')).toBe(expected);
  });

  it.each([
    ['dev', 'ledger.example', 'ledger@dev'],
    ['dev', '10.0.0.1:8080', 'ledger@dev'],
    ['dev', 'mail.example', 'mail@dev'],
    ['prod', 'mail.example', 'mail@none'],
    ['staging', 'ledger.example', 'ledger@dev or ledger@prod'],
    ['staging', 'sandbox.example', 'sandbox@dev'],
    ['dev', 'vs-ledger', 'ledger@prod call-crosses-production'],
    ['dev', 'jdbc:postgresql://db1,standby/orders', 'db@prod call-crosses-production'],
    ['dev', 'db1', 'cache@prod or db@prod call-crosses-production'],
    ['prod', 'sandbox.example', 'sandbox@dev call-crosses-production'],
    ['prod-eu', 'vs-ledger', 'ledger@prod'],
    [undefined, 'vs-ledger', 'ledger@prod'],
  ])('from %s to %s leads to %s', (environment, outbound, expected) => {
    expect(call(outbound, environment)).toBe(expected);
  });

  it("goes by the policy's list of what is production", () => {
    const policy = { production: ['prod', 'dr'], rules: [] };
    expect([call('vs-ledger', 'dr', { policy }), call('vs-ledger', 'prod-eu', { policy })]).toEqual([
      'ledger@prod',
      'ledger@prod call-crosses-production',
    ]);
  });
});

it('takes the environment of the hosts, where their application has none', () => {
  const shared = app('api', { environment: undefined, outbounds: ['ledger.example'] });
  const hosts = ['dev', 'prod'].map((environment) => host(`api-${environment}`, { environment }));
  const calls = callsOf(catalogOf([...FLEET, ...shared, ...hosts]));
  expect(calls.map(({ caller, destination }) => [caller.environment, destination.callees[0]!.environment])).toEqual([
    ['dev', 'dev'],
    ['prod', 'prod'],
  ]);
});

it("tells a warning at the caller's declaration, unless that is on its way out", () => {
  const caller = app('caller', { environment: 'dev', outbounds: ['vs-ledger'] });
  expect(callFindings(catalogOf([...FLEET, ...caller]))).toMatchObject([
    {
      address: 'kabang-resource_application.shop_caller_dev',
      message: 'shop/web/caller (dev) calls vs-ledger, which is served by shop/web/ledger (prod), in production.',
    },
  ]);
  expect(callFindings(catalogOf([...FLEET, ...caller.map(held)]))).toEqual([]);
});

it('gives after each change what it would give afresh', () => {
  const name = fc.constantFrom('a.example', '*.example', 'h1', 'h2', '10.0.0.1', '10.0.0.2');
  const state = fc.record({
    id: fc.constantFrom('a', 'b', 'c'),
    environment: fc.constantFrom('prod', 'dev'),
    domains: fc.uniqueArray(name, { maxLength: 1 }),
    hosts: fc.dictionary(fc.constantFrom('H1', 'h2'), fc.constantFrom('10.0.0.1', '10.0.0.2', null)),
  });
  const caller = { 's/caller': app('caller', { outbounds: ['a.example', 'h1', 'h2', '10.0.0.1', '10.0.0.2'] }) };
  const callees = (catalog: Catalog) =>
    callsOf(catalog).map(({ destination }) => destination.callees.map(({ key }) => key));
  fc.assert(
    fc.property(fc.array(state, { minLength: 4, maxLength: 6 }), (changes) => {
      let [states, catalog] = [caller, catalogOf(caller)];
      for (const { id, hosts, ...fields } of changes) {
        const change = { [`s/${id}`]: app(id, fields, { ...hosts }) };
        states = { ...states, ...change };
        catalog = buildCatalog(discoveryOf(change, { full: false }), catalog);
        expect(callees(catalog)).toEqual(callees(catalogOf(states)));
      }
    }),
    { numRuns: 50 },
  );
});

it('answers once for all who call a name that all serve', () => {
  const crowd = Array.from({ length: 200 }, (_, n) =>
    app(`a${n}`, { domains: ['all'], outbounds: [`http://all/${n}`] }),
  );
  expect(new Set(callsOf(catalogOf(crowd.flat())).map(({ destination }) => destination)).size).toBe(1);
});
