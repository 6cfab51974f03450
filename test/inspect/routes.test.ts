import { describe, expect, it } from 'vitest';
import { inspectRoutes, type InspectDeps } from '../../inspect/routes.js';
import { ApiError } from '../../core/model/errors.js';
import { finding } from '../../core/model/findings.js';
import { applicationList, findingList, hostDetail, hostList } from '../../core/model/fleet.js';
import { createServer } from '../../core/server/server.js';
import { catalogOf, discoveryState, machine } from '../support/catalog.js';
import { application, host } from '../support/states.js';

const pay = { project: 'pay', service: 'card', application: 'gate' };
const CATALOG = catalogOf([
  discoveryState(
    'prod/shop',
    [
      application({ environment: 'prod', accounts: ['nginx'] }),
      host('Web01', { ip: '10.0.0.1', instance_id: 'i-vm1' }),
      host('web02', { ip: '2001:db8::2', zone: 'b' }),
      host('broken', { service: 'a/b' }),
    ],
    { machines: [machine('vm1'), machine('stray', { ips: ['10.0.0.77'] }), machine('off', { running: false })] },
  ),
  discoveryState('dev/shop', [application({ environment: 'dev' })]),
  discoveryState('prod/pay', [
    application(pay),
    host('web01', { ...pay, ip: '10.0.0.1' }),
    host('card01', { ...pay, ip: '10.0.0.1' }),
  ]),
]);

async function serve(deps: InspectDeps = { catalog: () => CATALOG }) {
  const app = await createServer({
    tokens: [
      { name: 'all', token: 'all', scopes: ['discovery'] },
      { name: 'pay', token: 'pay', scopes: ['discovery'], only: { project: ['pay'] } },
      { name: 'plans', token: 'plans', scopes: ['plans'] },
    ],
  });
  inspectRoutes(app, deps);
  return (url: string, token = 'all') => app.inject({ url, headers: { authorization: `Bearer ${token}` } });
}

const get = await serve();
const json = async (url: string, token?: string) => (await get(url, token)).json();

it.each([
  ['/api/findings?limit=50', findingList],
  ['/api/applications', applicationList],
  ['/api/hosts', hostList],
  ['/api/hosts/web01', hostDetail],
])('%s answers what it documents, to the discovery scope, within its confines', async (url, schema) => {
  const answer = await json(url);
  expect(schema.parse(answer)).toEqual(answer);
  expect(JSON.stringify(answer)).toMatch(/shop/);
  expect((await get(url, 'plans')).statusCode).toBe(403);
  const confined = await get(url, 'pay');
  expect([confined.statusCode, confined.body]).toEqual([200, expect.stringContaining('prod/pay')]);
  expect(confined.body).not.toMatch(/shop|nginx|Web01/);
});

it.each([
  'findings?code=nope',
  'findings?project=x',
  'hosts?limit=10001',
  'hosts?offset=-1',
  'applications?sort=id',
  'hosts/web01?zone=a',
])('refuses /api/%s by name', async (url) => {
  const answer = await get(`/api/${url}`);
  expect([answer.statusCode, answer.json().details]).toEqual([400, expect.stringContaining(/\?(\w+)/.exec(url)![1]!)]);
});

describe('/api/findings', () => {
  it('filters and pages', async () => {
    const all = await json('/api/findings');
    expect(Object.keys(all)).toEqual(['findings']);
    expect(await json('/api/findings?offset=1&limit=2')).toEqual({
      findings: all.findings.slice(1, 3),
      total: all.findings.length,
    });
    expect((await json('/api/findings?severity=error')).findings).toMatchObject([{ code: 'invalid-field' }]);
    expect((await json('/api/findings?code=ip-reused&code=application-unused&state=dev/shop')).findings).toMatchObject([
      { code: 'application-unused' },
    ]);
  });

  it.each([
    [
      ['a-b', 'a.b'],
      ['name-collision', 'name-collision'],
    ],
    [['a-b', 'a-c'], []],
  ])("includes the inventory's: accounts %j raise %j", async (accounts, codes) => {
    const ask = await serve({ catalog: () => catalogOf([application({ accounts }), host('web01', { ip: '::1' })]) });
    expect((await ask('/api/findings')).json().findings.map((each: any) => each.code)).toEqual(codes);
  });

  it('says why there is no fleet yet, and never that all is well', async () => {
    const early: ReturnType<typeof finding>[] = [];
    const catalog = () => {
      throw new ApiError(503, 'Not ready', 'waiting');
    };
    const ask = await serve({ catalog, earlyFindings: () => early });
    expect((await ask('/api/findings')).statusCode).toBe(503);
    early.push(finding('source-unreachable', { message: 'vault is down', fix: '' }));
    expect((await ask('/api/findings')).json()).toEqual({ findings: early });
    expect((await ask('/api/findings', 'pay')).json().findings).toMatchObject([
      { message: expect.not.stringContaining('vault') },
    ]);
    expect((await ask('/api/hosts')).statusCode).toBe(503);
  });
});

it.each([
  ['', 3, 'card01 web01 web02'],
  ['offset=1&limit=1', 3, 'web01'],
  ['offset=9', 3, ''],
  ['q=WEB', 2, 'web01 web02'],
  ['q=10.0.0.', 2, 'card01 web01'],
  ['q=2001:DB8:0::2', 1, 'web02'],
  ['q=.*', 0, ''],
  ['q=web&project=shop&limit=1', 2, 'Web01'],
])('/api/hosts?%s', async (query, total, names) => {
  const answer = await json(`/api/hosts?${query}`);
  expect([answer.total, answer.hosts.map((each: any) => each.hostname).join(' ')]).toEqual([total, names]);
});

it.each([
  ['', ['prod/pay 2', 'dev/shop 0', 'prod/shop 2']],
  ['environment=dev', ['dev/shop 0']],
  ['zone=b', ['prod/shop 1']],
  ['q=SHOP/web&offset=1', ['prod/shop 2']],
])('/api/applications?%s', async (query, expected) => {
  expect(
    (await json(`/api/applications?${query}`)).applications.map((each: any) => `${each.state} ${each.hosts}`),
  ).toEqual(expected);
});

describe('/api/hosts/{name}', () => {
  it('traces a host, found by any spelling of its address', async () => {
    expect(await json('/api/hosts/2001:DB8:0::2')).toMatchObject({
      hostname: 'web02',
      applications: [
        {
          state: 'prod/shop',
          address: 'kabang-resource_host.web02',
          join: 'joined',
          steps: ['module', 'state', 'environment'],
          fields: { environment: 'prod', zone: 'b', metrics: { app: 9090 } },
          considered: [
            { state: 'prod/shop', chosen: true, reason: expect.stringContaining('same module') },
            { state: 'dev/shop', chosen: false, reason: expect.stringContaining('environment "dev"') },
          ],
        },
      ],
      targets: [
        { route: '/http-sd', target: 'web02', labels: { __meta_app: '9090' } },
        { route: '/http-sd/endpoints', target: 'web02:9090', labels: { job: 'app' } },
        { route: '/http-sd/hosts', target: 'web02' },
      ],
      groups: expect.arrayContaining(['account_nginx', 'zone_b']),
      findings: [],
    });
  });

  it("gives a host's own findings, and the step at which a rival lost", async () => {
    const fleet = {
      'a/1': [application({ zone: 'x' })],
      'a/2': [application({ zone: 'y', metrics: {} })],
      'a/3': [host('h', { zone: 'y' }), host('other')],
    };
    const { applications, findings } = (
      await (
        await serve({ catalog: () => catalogOf(fleet) })
      )('/api/hosts/h')
    ).json();
    expect(applications[0].reason).toContain('no port to scrape');
    expect(applications[0].considered[1]).toMatchObject({ state: 'a/1', reason: 'another has the same zone' });
    expect(findings).toMatchObject([{ code: 'host-without-ip', address: 'kabang-resource_host.h' }]);
  });

  it('says when it lists only some declarations of the application', async () => {
    const zones = Array.from({ length: 25 }, (_, at) => [`a/${at}`, [application({ zone: `z${at}` })]]);
    const fleet = { ...Object.fromEntries(zones), 'b/1': [host('h', { zone: 'z24' })] };
    const get = await serve({ catalog: () => catalogOf(fleet) });
    const [{ reason, considered }] = (await get('/api/hosts/h')).json().applications;
    expect(reason).toContain('Only 20 of its 25 declarations are listed.');
    expect([considered.length, considered[0].zone]).toEqual([20, 'z24']);
  });

  it('adds what may explain a lack: a refused declaration of the host, and an unreadable state', async () => {
    const findings = [finding('state-unreadable', { state: 'a/3', message: 'cut off', fix: '' })];
    const catalog = catalogOf({ 'a/1': [host('h', { ip: '::1' })], 'a/2': [host('H', { service: '' })] }, { findings });
    const answer = (await (await serve({ catalog: () => catalog }))('/api/hosts/h')).json();
    expect(answer.findings.map((each: any) => each.code)).toEqual([
      'application-missing',
      'invalid-field',
      'state-unreadable',
    ]);
  });

  it.each([
    ['10.0.0.1', 409, 'card01 and web01'],
    ['web2', 404, 'Near names: web02'],
    ['card01.bank.example', 404, 'Near names: card01'],
    ['BROKEN', 404, 'is invalid: service: "a/b" must not contain "/"'],
    ['10.0.0.77', 404, 'aws_instance.stray in prod/shop, which no host declares'],
    ['off', 404, 'not running'],
    ['vm1', 404, 'published as the host Web01'],
    ['__proto__', 404, 'No state that Kabang reads declares it'],
  ])('answers for %s with %i: %s', async (name, status, details) => {
    const answer = await get(`/api/hosts/${name}`);
    expect([answer.statusCode, answer.json().details]).toEqual([status, expect.stringContaining(details)]);
  });

  it.each(['web02', 'broken', 'stray', 'vm1'])('tells a confined token nothing of %s', async (name) => {
    const answer = await get(`/api/hosts/${name}`, 'pay');
    expect([answer.statusCode, answer.json().details]).toEqual([
      404,
      expect.stringContaining('No state that Kabang reads declares it (1 read)'),
    ]);
  });
});
