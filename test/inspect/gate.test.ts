// What stops a plan.
import { describe, expect, it } from 'vitest';
import { UNKNOWN } from '../../core/model/read-fields.js';
import { judge, readGate, type GateFlags } from '../../inspect/gate.js';
import { placeOfPlan } from '../../inspect/plan/planned-state.js';
import { previewPlan } from '../../inspect/plan/preview.js';
import { planReport } from '../../inspect/reports/check.js';
import { policySettings } from '../../server/config/policy.js';
import { app } from '../support/calls.js';
import { discoveryOf, discoveryState, type Declared } from '../support/catalog.js';

const resources = (instances: Declared[]) => discoveryState('s/own', instances).resources;

function check(
  before: Declared[],
  after: Declared[],
  { others = [] as Declared[], policy = {}, flags = {} as GateFlags } = {},
) {
  const fleet = discoveryOf({ 's/own': before, 's/other': others }, { policy: policySettings.parse(policy) });
  const plan = { before: resources(before), after: resources(after) };
  const preview = previewPlan(fleet, plan, placeOfPlan(fleet.states, plan, 's/own')!);
  const result = { ...preview, ...judge(readGate(flags, true), preview.findings, preview) };
  const codes = (name: 'findings' | 'uncertain') => result[name].map(({ code }) => code);
  return { ...result, codes: codes('findings'), doubts: codes('uncertain') };
}

const ONE = { web1: '10.0.0.1' };
const TWO = { ...ONE, web2: '10.0.0.2' };
const api = (fields = {}, hosts: Record<string, any> = TWO) => app('api', fields, hosts);
const dev = { environment: 'dev' };
const renamed = (instances: Declared[]) => instances.map((each) => ({ ...each, module: 'module.m' }));

describe('by default', () => {
  it.each([
    ['destroys a production application', api(), [], ['production-destroyed']],
    ['takes its last host', api(), api({}, {}), ['production-destroyed']],
    ['destroys it on hosts that stay', [...api(), ...app('b', {}, TWO)], app('b', {}, TWO), ['production-destroyed']],
    ['takes it out of production', api(), api(dev), ['production-destroyed']],
    ['deletes metrics from hosts that stay', api(dev), api({ ...dev, metrics: {} }), ['hosts-unmonitored']],
    ['gives them to an application without any', api(), app('b', { metrics: {} }, TWO), ['hosts-unmonitored']],
    ['deletes metrics beside an unknown value', api(), api({ metrics: {} }, { web1: UNKNOWN }), ['hosts-unmonitored']],
  ])('a plan fails that %s', (_, before, after, causes) => {
    expect(check(before, after).failed_on).toEqual(causes);
  });

  it.each([
    ['scales down', api(), api({}, ONE)],
    ['replaces every host', api(), api({}, { web3: '10.0.0.3' })],
    ['renames the application', api(), app('b', {}, TWO)],
    ['renames production', api(), api({ environment: 'eu-prod' })],
    ['moves its resources', api(), renamed(api())],
    ['moves a port', api(), api({ metrics: { app: 9091 } })],
    ['destroys one outside production', api(dev), []],
    ['removes a declaration that nothing uses', api({}, {}), []],
    [
      'leaves the hosts the targets of another application',
      [...api(), ...app('b', {}, TWO)],
      [...api({ metrics: {} }), ...app('b', {}, TWO)],
    ],
  ])('a plan passes that %s', (_, before, after) => {
    expect(check(before, after)).toMatchObject({ codes: [], failed_on: [] });
  });

  it('a plan passes that leaves what another state declares too', () => {
    expect(check(api(), [], { others: api() }).codes).toEqual([]);
  });

  it('a new declaration whose metrics are unknown is only a doubt', () => {
    expect(check(api(), renamed(api({ metrics: UNKNOWN })))).toMatchObject({
      doubts: ['hosts-unmonitored'],
      failed_on: [],
    });
  });
});

describe('a caller', () => {
  const served = { ...dev, domains: ['api.example'], ports: ['80'] };
  const caller = (outbound: string, fields = dev) =>
    app('caller', { ...fields, outbounds: [outbound] }, { c1: '10.0.9.1' });
  const codes = (outbound: string, after: Declared[]) => check(api(served), after, { others: caller(outbound) }).codes;

  it('is warned if its callee, or the name or the host that it calls, goes', () => {
    expect(check(api(served), [], { others: caller('api.example') })).toMatchObject({
      findings: [{ code: 'callee-lost', state: 's/other' }],
      failed_on: [],
    });
    expect(codes('api.example', api(dev))).toEqual(['callee-lost']);
    expect(codes('web2:80', api(served, ONE))).toEqual(['callee-lost']);
    expect(codes('web2:80', app('b', dev, TWO))).toEqual(['callee-lost', 'port-undeclared']);
  });

  it('is not warned if another application takes over, or if it goes too', () => {
    expect(codes('api.example:80', app('b', served, TWO))).toEqual([]);
    expect(check([...api(served), ...caller('api.example')], []).codes).toEqual([]);
  });

  it('keeps a production application that has no hosts from going', () => {
    const others = caller('api.example', { environment: 'prod' });
    expect(check(api({ domains: ['api.example'] }, {}), [], { others }).failed_on).toEqual(['production-destroyed']);
  });

  it('may lose an address that is unknown', () => {
    const replaced = check(api(served, ONE), api(served, { web1: UNKNOWN }), { others: caller('10.0.0.1:80') });
    expect(replaced).toMatchObject({ codes: [], doubts: ['callee-lost'] });
  });

  it('only may be wrong about a port that is unknown', () => {
    expect(check([], api({ ...served, ports: UNKNOWN }), { others: caller('web1:80') })).toMatchObject({
      codes: [],
      doubts: ['port-undeclared'],
    });
  });
});

describe('the policy', () => {
  const policy = { rules: [{ name: 'owned', require: ['labels.team', 'zone'] }] };

  it('fails a plan for the breaches that it adds, and for no others', () => {
    expect(
      check(
        api({}, ONE),
        api({ zone: 'a' }, ONE).map((each, at) => ({ ...each, name: api()[at]!.name })),
        { policy },
      ).codes,
    ).toEqual([]);
    expect(check(api({ zone: 'a' }, ONE), api({ zone: 'a' }), { policy })).toMatchObject({
      findings: [{ message: expect.stringContaining('web2') }],
      failed_on: ['policy-breach'],
    });
  });

  it('waits for the very value that is unknown', () => {
    expect(check([], api({ labels: { team: UNKNOWN } }, { web1: UNKNOWN }), { policy })).toMatchObject({
      findings: [{ message: expect.stringContaining('no zone') }],
      uncertain: [{ message: expect.stringContaining('no label "team"') }],
    });
  });
});

describe('flags', () => {
  it.each([
    [['lost-hosts,lost-targets', 'warnings'], api({}, ONE), ['lost-hosts', 'lost-targets']],
    [['lost-hosts,lost-targets'], api({ metrics: { app: 9091 } }), ['lost-targets']],
    [['warnings'], [...api(), ...app('idle')], ['application-unused']],
    [['lost-hosts'], api({ metrics: {} }), ['hosts-unmonitored']],
  ])('--fail-on %j adds to the default', (failOn, after, causes) => {
    expect(check(api(), after, { flags: { failOn } }).failed_on).toEqual(causes);
  });

  it('--ignore lets a finding pass, and still shows it to the reviewer', () => {
    const result = check(api(), [], { flags: { ignore: ['production-destroyed', ''], failOn: ['warnings'] } });
    expect(result.failed_on).toEqual([]);
    expect(planReport(result).sections).toContainEqual({
      title: 'Ignored findings',
      lines: [
        'production-destroyed: shop/web/api (prod) is in production, and would have no host left: it loses web1 and web2.',
      ],
    });
  });

  it.each([
    [{ failOn: ['lost-host'] }, 'not "lost-host". Did you mean lost-hosts?'],
    [{ ignore: ['ip-resued'] }, 'Did you mean ip-reused?'],
    [{ failOn: ['lost-hosts'] }, 'goes with --plan'],
  ])('refuse %j', (flags, problem) => {
    expect(() => readGate(flags, false)).toThrow(problem);
  });
});

it('shows only the changed keys of a map, also on a host with two applications', () => {
  const other = app('b', { labels: { tier: 'x' } }, ONE);
  const labelled = (labels: object) => [...api({ labels: { same: 'yes', ...labels } }, ONE), ...other];
  const { sections } = planReport(check(labelled({ team: 'a', old: '' }), labelled({ team: 'b' })));
  expect(sections.find(({ title }) => title === 'Hosts')!.lines).toEqual([
    '~ web1  labels.old: "" -> none',
    '~ web1  labels.team: a -> b',
  ]);
});
