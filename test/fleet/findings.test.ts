import { expect, it } from 'vitest';
import { endpointsOf } from '../../fleet/endpoints.js';
import { findingsOf } from '../../fleet/findings.js';
import { findHost } from '../../fleet/hosts.js';
import { finding, type FindingCode } from '../../core/model/findings.js';
import { catalogOf, discoveryState, held, machine, removed, type Fleet } from '../support/catalog.js';
import { application, host } from '../support/states.js';

const ip = '10.0.0.1';
const web = (fields = {}) => host('web01', { ip, ...fields });
const api = application();
const agent = (fields: object) => [
  application({ application: 'agent', ...fields }),
  host('web01', { ip, application: 'agent' }, { name: 'agent' }),
];
const copy = (id: string, lineage: string | null, declared = web()) => discoveryState(id, [api, declared], { lineage });
const withMachine = (more: object, declared = web()) => [
  discoveryState('a/1', [api, declared], { machines: [machine('vm', more)] }),
];

/** Each raises exactly its code, and each near miss raises nothing at all. */
const CASES: [FindingCode, raises: Fleet, nearMisses: Fleet[]][] = [
  [
    'invalid-field',
    [application({ ports: ['80:web', '99999'] }), web()],
    [[application({ ports: [' 80:web '], metrics: { app: '9090' } }), web()]],
  ],
  ['unknown-field', [api, web({ zoen: 'a' })], [[api, web({ zoen: null })]]],
  [
    'application-missing',
    [api, web(), host('db01', { ip: '10.0.0.2', application: 'db' })],
    [{ 'a/1': [api], 'a/2': [web()] }],
  ],
  [
    'application-ambiguous',
    { 'a/1': [api], 'a/2': [application({ deployment: 'docker' })], 'a/3': [web()] },
    [{ 'a/1': [api], 'a/2': [api], 'a/3': [web()] }],
  ],
  [
    'host-conflict',
    { 'a/1': [api, web()], 'a/2': [host('WEB01', { ip: '10.0.0.2' })] },
    [
      { 'a/1': [api, web({ ip: '::1' })], 'a/2': [web({ ip: '0::0001' })] },
      { 'a/1': [api, held(web())], 'a/2': [web({ ip: '10.0.0.2' })] },
    ],
  ],
  [
    'port-conflict',
    [api, web(), ...agent({ metrics: { other: 9090 } })],
    [[api, web(), ...agent({ metrics: { __meta_app: 9090 } })]],
  ],
  [
    'port-conflict',
    [api, web(), ...agent({ scrape: { app: { path: '/x' } } })],
    [[api, web(), ...agent({ metrics: { app: 9091 } })]],
  ],
  [
    'port-conflict',
    [application({ metrics: { a: 1, b: 1 } }), web()],
    [[application({ metrics: { a: 1, b: 2 } }), web()]],
  ],
  [
    'state-duplicate',
    [copy('a/1', 'same'), copy('b/1', 'same')],
    [
      [copy('a/1', 'one'), copy('b/1', 'two')],
      [copy('a/1', null), copy('b/1', null)],
      [copy('a/1', 'same'), copy('b/1', 'same', host('web02', { ip: '10.0.0.2' }))],
    ],
  ],
  ['application-unused', [api], [[held(api)], [api, held(web())]]],
  [
    'host-without-ip',
    [api, web({ ip: '' })],
    [
      [api, web({ ip: '::1' })],
      [api, web({ ip: '', labels: { addressed_by: 'dns' } })],
    ],
  ],
  ['ip-reused', [api, web(), host('web02', { ip })], [[api, web(), ...agent({})]]],
  ['address-taken', [api, held(web()), host('web02', { ip })], [[api, held(web()), ...agent({})]]],
  [
    'application-removed',
    { 'a/1': [removed(api)], 'a/2': [web()] },
    [{ 'a/1': [removed(api)] }, { 'a/1': [removed(api)], 'a/2': [api, web()] }],
  ],
  [
    'machine-undeclared',
    withMachine({ ips: ['10.0.0.2'], ids: ['web01'] }),
    [
      withMachine({ ips: ['10.0.0.2', ip] }),
      withMachine({ name: 'WEB01' }),
      withMachine({}, web({ instance_id: 'i-vm' })),
      withMachine({ running: false }),
      withMachine({ held: true }),
    ],
  ],
];

it.each(CASES)('raises %s (case %#), and not for a near miss', (code, raises, nearMisses) => {
  const raised = findingsOf(catalogOf(raises));
  expect([...new Set(raised.map((each) => each.code))]).toEqual([code]);
  for (const each of raised)
    expect(each).toMatchObject({ state: expect.any(String), fix: expect.stringMatching(/\w/) });
  for (const fleet of nearMisses) expect(findingsOf(catalogOf(fleet))).toEqual([]);
});

it('tells each side of a contest, and names both', () => {
  const findings = findingsOf(catalogOf({ 'a/1': [api, web()], 'b/1': [web({ ip: '10.0.0.2' })] }));
  expect(findings.map(({ state }) => state)).toEqual(['a/1', 'b/1']);
  expect(findings[0]!.message).toContain(
    '10.0.0.1 (kabang-resource_host.web01 in a/1) and 10.0.0.2 (kabang-resource_host.web01 in b/1)',
  );
});

it('says which environments have the application that a host lacks', () => {
  const [missing] = findingsOf(catalogOf([application({ environment: 'dev' }), web({ environment: 'prod' })]));
  expect(missing!.message).toContain(
    'has environment "prod", but the application is declared only for environment "dev"',
  );
});

it('loses only the record with a bad required field', () => {
  const catalog = catalogOf([api, web(), host('bad name')]);
  expect(findingsOf(catalog)).toMatchObject([{ code: 'invalid-field', address: 'kabang-resource_host.bad name' }]);
  expect(catalog.applications[0]!.members.map(({ hostname }) => hostname)).toEqual(['web01']);
});

it("merges the sync's findings, errors first", () => {
  const findings = [
    finding('lock-stale', { message: 'm', fix: 'f' }),
    finding('state-unreadable', { message: 'm', fix: 'f' }),
  ];
  expect(findingsOf(catalogOf([api], { findings })).map(({ code }) => code)).toEqual([
    'state-unreadable',
    'lock-stale',
    'application-unused',
  ]);
});

it('keeps a message short however many share the mistake', () => {
  const hosts = Array.from({ length: 500 }, (_, n) => host(`web${n}`, { ip }));
  expect(findingsOf(catalogOf([api, ...hosts]))[0]!.message).toContain('web10 (lab/main.tfstate) and 497 more.');
});

it('lists a port once for each address, labelled by the first application by name', () => {
  const catalog = catalogOf({
    'a/1': [api, web(), ...agent({ metrics: { node: 9090 } })],
    'b/1': [web({ ip: '10.0.0.2' })],
  });
  const list = (...options: [by: 'ip' | 'hostname', wanted?: (key: string) => boolean]) =>
    endpointsOf(findHost(catalog, 'web01')!.members, ...options).map(
      ({ address, port, key }) => `${address}:${port} ${key}`,
    );
  expect(list('hostname')).toEqual(['web01:9090 node']);
  expect(list('ip')).toEqual(['10.0.0.1:9090 node', '10.0.0.2:9090 app']);
  expect(list('hostname', (key) => key === 'app')).toEqual(['web01:9090 app']);
});

it.each([
  [[], 'the whole declaration is ignored', []],
  [[held(web())], 'its last valid form is served', ['web01']],
])('says what an invalid declaration costs, beside %j', (last, cost, served) => {
  const catalog = catalogOf([api, web({ hostname: '(sensitive)' }), ...last]);
  expect(findingsOf(catalog)[0]).toMatchObject({ code: 'invalid-field', fix: expect.stringContaining(cost) });
  expect(catalog.applications[0]!.members.map(({ hostname }) => hostname)).toEqual(served);
});
