// The views of who calls whom: the route, flows and explain.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createServer } from '../../core/server/server.js';
import type { Catalog } from '../../fleet/catalog.js';
import { confine } from '../../fleet/confine.js';
import { EVERYTHING } from '../../fleet/filter.js';
import { findingsOf } from '../../fleet/findings.js';
import { explainAbsence } from '../../inspect/absence.js';
import { dependencyList, listDependencies } from '../../inspect/dependencies.js';
import { explainApplication, explainById } from '../../inspect/explain-application.js';
import { flows, flowsOf } from '../../inspect/flows.js';
import { asCsv, asTable } from '../../inspect/reports/listing.js';
import { asText } from '../../inspect/reports/report.js';
import { inspectRoutes } from '../../inspect/routes.js';
import { app } from '../support/calls.js';
import { catalogOf, discoveryOf, held, type Fleet } from '../support/catalog.js';

const FLEET = [
  app(
    'api',
    { domains: ['api.example'], outbounds: ['https://gate.example', 'db1', 'psp.example:443'] },
    { web1: '10.0.0.1' },
  ),
  app('db', { ports: ['5432'] }, { db1: '10.0.1.1', db2: '10.0.1.2' }),
  app('gate', { project: 'pay', domains: ['gate.example'], outbounds: ['api.example:81'] }, { gate1: '10.0.2.1' }),
].flat();
const opening = (fleet: Fleet) => async () => ({ feed: { next: async () => discoveryOf(fleet) } });
const ALL = { filter: EVERYTHING, side: 'either' } as const;

describe('GET /api/dependencies', async () => {
  const server = await createServer({
    tokens: [
      { name: 'all', token: 'all', scopes: ['discovery'] },
      { name: 'pay', token: 'pay', scopes: ['discovery'], only: { project: ['pay'] } },
    ],
  });
  const catalog = catalogOf(FLEET);
  inspectRoutes(server, { catalog: () => catalog });
  const get = async (query: string, token = 'all') =>
    (await server.inject({ url: `/api/dependencies?${query}`, headers: { authorization: `Bearer ${token}` } })).json();

  it('answers what it documents', async () => {
    const answer = await get('limit=1');
    expect(dependencyList.parse(answer)).toEqual(answer);
    expect(answer).toEqual({
      total: 4,
      dependencies: [
        {
          caller: { id: 'pay/web/gate', environment: 'prod' },
          outbound: 'api.example:81',
          host: 'api.example',
          port: 81,
          protocol: 'tcp',
          outcome: 'joined',
          callees: [{ id: 'shop/web/api', environment: 'prod', via: 'domain' }],
          total_callees: 1,
          warnings: ['port-undeclared'],
        },
      ],
    });
  });

  it.each([
    ['application=gate', ['api.example:81', 'https://gate.example']],
    ['application=gate&side=caller', ['api.example:81']],
    ['application=gate&side=callee', ['https://gate.example']],
    ['outcome=external', ['psp.example:443']],
    ['q=DB', ['db1']],
    ['offset=3', ['psp.example:443']],
  ])('selects by %s', async (query, outbounds) => {
    expect((await get(query)).dependencies.map(({ outbound }: any) => outbound)).toEqual(outbounds);
  });

  it("shows a confined token another team's application as external, and none of its calls", async () => {
    expect(await get('', 'pay')).toMatchObject({ total: 1, dependencies: [{ outcome: 'external', warnings: [] }] });
  });
});

it('gives a confined token the same answers whatever other teams declare', () => {
  const name = fc.constantFrom('a.example', 'h1', 'h2', '10.0.0.1', '10.0.0.2');
  const names = fc.uniqueArray(
    fc.tuple(name, fc.constantFrom('', ':80', ':81')).map((parts) => parts.join('')),
    { maxLength: 3 },
  );
  const team = (project: string) =>
    fc
      .array(
        fc.record({
          environment: fc.constantFrom('prod', 'dev'),
          domains: names,
          outbounds: names,
          ports: fc.subarray(['80', '81']),
          hosts: fc.dictionary(fc.constantFrom('h1', 'h2'), fc.constantFrom('10.0.0.1', '10.0.0.2', null)),
        }),
        { maxLength: 3 },
      )
      .map((apps) => apps.flatMap(({ hosts, ...fields }, n) => app(`app${n}`, { project, ...fields }, { ...hosts })));
  const answers = (catalog: Catalog) => [
    listDependencies(catalog, { ...ALL, search: '', offset: 0, limit: 100 }),
    flowsOf(catalog, ALL),
    explainApplication(catalog, 'pay/web/app0'),
    findingsOf(catalog),
  ];
  fc.assert(
    fc.property(team('pay'), team('shop'), (ours, theirs) => {
      const among = confine(catalogOf({ 'a/pay': ours, 'a/shop': theirs }), { project: ['pay'] });
      expect(answers(among)).toEqual(answers(catalogOf({ 'a/pay': ours })));
    }),
    { numRuns: 80 },
  );
});

describe('flows', () => {
  const csv = async (fleet: Fleet) =>
    asCsv(await flows({ side: 'either', csv: true }, opening(fleet)))
      .trim()
      .split('\n');
  const calling = (outbounds: string[], hosts: Record<string, string | null> = { c1: '10.0.9.1' }) =>
    app('caller', { outbounds }, hosts);

  it('give the addresses of both ends, the port and both applications', async () => {
    expect(await csv(FLEET)).toEqual([
      'caller,sources,destination,addresses,port,protocol,callee,notes',
      'pay/web/gate (prod),10.0.2.1,api.example,10.0.0.1,81,tcp,shop/web/api (prod),port-undeclared',
      'shop/web/api (prod),10.0.0.1,db1,10.0.1.1,5432,tcp,shop/web/db (prod),',
      'shop/web/api (prod),10.0.0.1,gate.example,10.0.2.1,443,tcp,pay/web/gate (prod),',
      'shop/web/api (prod),10.0.0.1,psp.example,,443,tcp,,external',
    ]);
  });

  it('lead to a balancer and not behind it, and guess neither a port nor a callee', async () => {
    const fleet = [
      ...app('a', { domains: ['a', 'both'], vservers: ['10.9.0.1:443'], ports: ['8080'] }, { a1: '10.0.0.1' }),
      ...app('b', { domains: ['b', 'both'], ports: ['80', '5005'] }, { b1: '10.0.0.2' }),
      ...calling(['10.9.0.1', 'a', 'a:8080', 'b', 'both:7', 'localhost:6379']),
      ...app('hostless', { outbounds: ['b:80'] }),
    ];
    expect((await csv(fleet)).slice(1).map((row) => row.replace('shop/web/caller (prod),10.0.9.1,', ''))).toEqual([
      '10.9.0.1,10.9.0.1,443,tcp,shop/web/a (prod),',
      'a,10.9.0.1,443,tcp,shop/web/a (prod),',
      'a,,8080,tcp,shop/web/a (prod),',
      'b,10.0.0.2,,tcp,shop/web/b (prod),port-unknown',
      'both,,7,tcp,shop/web/a (prod) or shop/web/b (prod),"ambiguous,port-undeclared"',
    ]);
  });

  it('are one for each server of a cluster, and one for outbounds that a firewall cannot tell apart', async () => {
    const outbounds = ['postgres://db1,db2/orders', 'DB1:5432', 'https://x/a', 'https://x/b'];
    const rows = await csv([
      ...app('db', { ports: ['5432'] }, { db1: '10.0.1.1', db2: '10.0.1.2' }),
      ...calling(outbounds),
    ]);
    expect(rows.slice(1).map((row) => row.split(',').slice(2, 5).join(' '))).toEqual([
      'db1 10.0.1.1 5432',
      'x  443',
      'db2 10.0.1.2 5432',
    ]);
  });

  it('come only from the hosts that declare the outbound, at addresses that are still theirs', () => {
    const [declaration, ...hosts] = app(
      'caller',
      { zone: 'a', outbounds: ['x:1'] },
      { gone: '10.0.0.1', new: null, ok: '10.0.0.2' },
    );
    const fleet = [
      declaration!,
      held(hosts[0]!),
      ...hosts.slice(1),
      ...app('caller', { zone: 'b' }, { taker: '10.0.0.1' }),
    ];
    expect(flowsOf(catalogOf(fleet), ALL)).toMatchObject([
      { sources: ['10.0.0.2'], hosts_without_ip: ['gone', 'new'] },
    ]);
  });

  it('are text to a spreadsheet, and keep every address within what a cell holds', async () => {
    expect((await csv(calling(['=1+1'])))[1]).toContain(",'=1+1,");
    const crowd = calling(
      ['x:1'],
      Object.fromEntries(Array.from({ length: 900 }, (_, n) => [`c${n}`, `2001:db8::${n + 1}`])),
    );
    expect((await csv(crowd)).slice(1).map((row) => row.split(',')[1]!.split(' ').length)).toEqual([500, 400]);
    const table = await flows({ side: 'either' }, opening(crowd));
    expect([asTable(table), table.notes]).toEqual([
      expect.stringContaining(',+896'),
      ['1 flow. --csv and --json give every address.'],
    ]);
  });
});

describe('explain', () => {
  it('shows the hosts of an application, what it calls and who calls it', async () => {
    expect(asText((await explainById('shop/web/api', {}, opening(FLEET))).report)).toMatchInlineSnapshot(`
      "Application shop/web/api (prod) is declared by
        kabang-resource_application.shop_api_prod in lab/main.tfstate
          domains: api.example

      Hosts
        web1  10.0.0.1  active

      Calls
        db1  -> shop/web/db (prod), by its host
        https://gate.example  -> pay/web/gate (prod), by its domain
        psp.example:443  -> external

      Called by
        pay/web/gate (prod)  -> api.example:81  ! port-undeclared

      shop/web/api (prod): 1 host, 3 calls, 1 caller, 0 findings.
      "
    `);
  });

  it("gives the whole id to somebody who asks for an application's name", () => {
    expect(explainAbsence(catalogOf(FLEET), 'gate').reasons).toEqual([
      'It is the name of an application: ask for pay/web/gate.',
    ]);
  });

  it('offers near names', async () => {
    expect(await explainById('shop/web/apo', {}, opening(FLEET))).toMatchObject({
      ok: false,
      data: { applications: [], near: expect.arrayContaining(['shop/web/api']) },
    });
  });
});
