import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Catalog } from '../../fleet/catalog.js';
import { findHost, selectHosts, selectMembers } from '../../fleet/hosts.js';
import { readFilter } from '../../fleet/query.js';
import { catalogOf, discoveryState, held, machine, removed } from '../support/catalog.js';
import { application, host, NAMES } from '../support/states.js';

const member = (catalog: Catalog, name = 'web01') => findHost(catalog, name)!.members[0];
const filter = (query: string) => readFilter(new URLSearchParams(query));
const ips = (catalog: Catalog) => findHost(catalog, 'web01')!.members.map(({ ip }) => ip);
const app = (description: string, fields = {}, more = {}) => application({ description, ...fields }, more);

describe('candidates', () => {
  it.each([
    // The host's environment, the application's, in one state, in two.
    [undefined, undefined, 'joined', 'joined'],
    ['prod', 'prod', 'joined', 'joined'],
    ['prod', undefined, 'joined', 'joined'],
    [undefined, 'prod', 'joined', 'missing'],
    ['prod', 'dev', 'missing', 'missing'],
  ])('a host of %s and an application of %s: %s in one state, %s in two', (ofHost, ofApplication, together, apart) => {
    const [web, api] = [host('web01', { environment: ofHost }), application({ environment: ofApplication })];
    expect(member(catalogOf([web, api])).join.outcome).toBe(together);
    expect(member(catalogOf({ 'a/1': [web], 'a/2': [api] })).join.outcome).toBe(apart);
  });

  it("gives declarations their state's environment, unless they name one", () => {
    const catalog = catalogOf([
      discoveryState('prod/hosts', [host('web01'), host('web02', { environment: 'dev' })], { environment: 'prod' }),
      discoveryState('prod/app', [app('prod')], { environment: 'prod' }),
      discoveryState('dev/app', [app('dev')], { environment: 'dev' }),
    ]);
    expect(member(catalog).fields).toMatchObject({ environment: 'prod', description: 'prod' });
    expect(member(catalog, 'web02').fields).toMatchObject({ environment: 'dev', description: 'dev' });
  });

  it('leaves a host with no candidate its own fields', () => {
    expect(member(catalogOf([host('web01', { zone: 'a' })])).fields).toEqual({ ...NAMES, zone: 'a' });
  });
});

describe('neighbours', () => {
  it('never change what a host joins or inherits', () => {
    const maybe = (...values) => fc.constantFrom(undefined, ...values);
    const placement = fc.record({
      state: fc.constantFrom('a/1', 'a/2'),
      module: maybe('module.m'),
      fields: fc.record({ environment: maybe('prod'), zone: maybe('z'), labels: maybe({ a: '1' }, { a: '2' }) }),
    });
    fc.assert(
      fc.property(fc.array(placement, { maxLength: 4 }), fc.array(placement, { minLength: 8 }), (apps, hosts) => {
        const applications = apps.map(({ state, module, fields }, n) => ({
          state,
          declared: app(`${n}`, fields, { module, name: `a${n}` }),
        }));
        const all = hosts.map(({ state, module, fields }, n) => ({
          state,
          declared: host(`h${n}`, fields, { module }),
        }));
        const fleetOf = (some) =>
          catalogOf(
            ['a/1', 'a/2'].map((id) =>
              discoveryState(
                id,
                [...applications, ...some].filter(({ state }) => state === id).map(({ declared }) => declared),
              ),
            ),
          );
        const together = fleetOf(all);
        for (const [n, one] of all.entries())
          expect(member(together, `h${n}`)).toEqual(member(fleetOf([one]), `h${n}`));
      }),
    );
  });
});

describe('narrowing', () => {
  const web = host('web01', { environment: 'prod', zone: 'a' }, { module: 'module.m' });
  const rivals = [
    ['module', 'a/own', app('module', {}, { module: 'module.m' })],
    ['state', 'a/own', app('state', {}, { module: 'module.other' })],
    ['environment', 'a/2', app('environment', { environment: 'prod' })],
    ['zone', 'a/3', app('zone', { zone: 'a' })],
    ['none', 'a/4', app('none', { zone: 'b' })],
  ] as const;

  it.each([0, 1, 2, 3, 4])('prefers rival %i to all that follow it', (first) => {
    const fleet: Record<string, ReturnType<typeof host>[]> = { 'a/own': [web] };
    for (const [, state, rival] of rivals.slice(first)) (fleet[state] ??= []).push(rival);
    const { join, fields } = member(catalogOf(fleet));
    expect([join.outcome, fields.description, join.steps[0] ?? 'none']).toEqual([
      'joined',
      rivals[first]![0],
      rivals[first]![0],
    ]);
  });

  it('gives an ambiguous host each field, item and entry that all agree on', () => {
    const shared = { deployment: 'docker', scrape: { app: { path: '/m' } } };
    const { join, fields } = member(
      catalogOf({
        'a/1': [
          app('one', { ...shared, accounts: ['x', 'y'], metrics: { app: 1, jmx: 2 }, keys: ['k'], labels: { a: '1' } }),
        ],
        'a/2': [
          app('two', { ...shared, accounts: ['z', 'y'], metrics: { app: 1, jmx: 3 }, keys: ['l'], labels: { a: '2' } }),
        ],
        'a/3': [host('web01')],
      }),
    );
    expect(join.outcome).toBe('ambiguous');
    expect(fields).toEqual({ ...NAMES, ...shared, accounts: ['y'], metrics: { app: 1 } });
  });

  it('does not take the order of a list for a difference', () => {
    const fleet = { 'a/1': [application({ accounts: ['x', 'y'] })], 'a/2': [application({ accounts: ['y', 'x'] })] };
    expect(member(catalogOf({ ...fleet, 'a/3': [host('web01')] })).join.outcome).toBe('joined');
  });
});

it("inherits environment, zone and labels, and the host's own win", () => {
  const labels = JSON.parse('{"__proto__": "app", "tier": "app"}');
  const api = application({ environment: 'prod', zone: 'a', labels });
  const catalog = catalogOf([
    api,
    host('web01', { zone: 'b', labels: { tier: 'host' } }),
    host('web02'),
    host('web03'),
  ]);
  expect(member(catalog).fields).toMatchObject({ environment: 'prod', zone: 'b' });
  expect(JSON.stringify(member(catalog).fields.labels)).toBe('{"__proto__":"app","tier":"host"}');
  expect(member(catalog, 'web02').fields).toBe(member(catalog, 'web03').fields);
});

describe('one hostname declared several times', () => {
  it('is one machine, in any case and any spelling of its address', () => {
    const catalog = catalogOf([
      host('WEB01', { ip: '2001:DB8::0:1', application: 'z' }),
      host('web01', { ip: '2001:db8::1' }),
    ]);
    expect([...selectHosts(catalog)]).toMatchObject([
      { hostname: 'web01', ip: '2001:db8::1', contested: false, members: { length: 2 } },
    ]);
  });

  it('collapses identical declarations, but after the filter', () => {
    const twice = [application(), host('web01', { ip: '10.0.0.1' })];
    const catalog = catalogOf({ 'a/1': twice, 'b/1': twice, 'c/1': [application(), host('web01')] });
    const states = (query: string) =>
      selectMembers(catalog.applications[0]!, filter(query)).map((each) => each.declaration.state.id);
    expect([states(''), states('source=b'), states('source=c')]).toEqual([['a/1'], ['b/1'], ['c/1']]);
  });

  it('is contested by two addresses, among what the filter keeps', () => {
    const catalog = catalogOf({
      'a/1': [host('web01', { ip: '10.0.0.1', environment: 'prod' })],
      'a/2': [host('web01', { ip: '10.0.0.2', environment: 'dev' })],
      'a/3': [host('web01', { environment: 'prod', application: 'agent' })],
    });
    expect(findHost(catalog, 'web01')).toMatchObject({ contested: true, ip: undefined });
    expect(findHost(catalog, 'web01', filter('environment=prod'))).toMatchObject({ contested: false, ip: '10.0.0.1' });
  });
});

describe('held declarations', () => {
  const old = held(host('web01', { ip: '10.0.0.1', environment: 'prod' }));

  it.each([
    ['its replacement', { ip: '10.0.0.2' }, ['10.0.0.2']],
    ['another application at another address', { ip: '10.0.0.2', application: 'z' }, ['10.0.0.2']],
    ['a host of another environment', { ip: '10.0.0.2', environment: 'dev' }, ['10.0.0.2', '10.0.0.1']],
    ['another application on the same machine', { ip: '10.0.0.1', application: 'z' }, ['10.0.0.1', '10.0.0.1']],
    ['another application with no address', { application: 'z' }, ['10.0.0.1', undefined]],
  ])('a held host beside %s', (_, fields, expected) => {
    expect(ips(catalogOf({ 'a/1': [old], 'a/2': [host('WEB01', fields)] }))).toEqual(expected);
  });

  it.each([
    [{}, 'live'],
    [{ zone: 'b' }, 'held'],
    [{ environment: 'dev' }, 'held'],
  ])('a held application beside a live one with %j', (fields, expected) => {
    expect(
      member(catalogOf({ 'a/1': [held(app('held')), host('web01')], 'a/2': [app('live', fields)] })).fields.description,
    ).toBe(expected);
  });

  it.each([
    ['dev', ['10.0.0.1']],
    ['prod', ['10.0.0.2']],
  ])('a held host that inherits prod, beside a live one that inherits %s', (environment, expected) => {
    const catalog = catalogOf({
      'a/1': [app('', { environment: 'prod' }), held(host('web01', { ip: '10.0.0.1' }))],
      'a/2': [app('', { environment }), host('web01', { ip: '10.0.0.2' })],
    });
    expect(findHost(catalog, 'web01', filter('environment=prod'))?.members.map(({ ip }) => ip)).toEqual(expected);
  });

  it('keeps a held application for the hosts that cannot join its successor', () => {
    const prod = { environment: 'prod' };
    const catalog = catalogOf({ 'a/1': [held(app('held', prod)), host('web01')], 'a/2': [app('live', prod)] });
    expect(member(catalog).fields.description).toBe('held');
  });
});

describe('a removed application', () => {
  const gone = removed(app('removed'));
  const joined = (fleet: Parameters<typeof catalogOf>[0]) => member(catalogOf(fleet)).fields.description;

  it('serves a host of another state that would join nothing else, also once that host is held', () => {
    expect(joined({ 'a/1': [gone], 'a/2': [held(host('web01'))] })).toBe('removed');
    expect(joined({ 'a/1': [gone], 'a/2': [host('web01')] })).toBe('removed');
  });

  it.each([
    ['a host of its own state', { 'a/1': [gone, host('web01')] }, undefined],
    [
      'a host that has a live one',
      { 'a/1': [gone], 'a/2': [host('web01')], 'a/3': [app('live', { zone: 'b' })] },
      'live',
    ],
  ])('does not serve %s, and is not listed', (_, fleet, expected) => {
    expect(joined(fleet)).toBe(expected);
    expect(catalogOf(fleet).applications[0]!.declarations.filter((each) => each.removed)).toEqual([]);
  });

  it('leaves no trace once no host names it', () => {
    expect(catalogOf({ 'a/1': [gone] }).applications).toEqual([]);
  });
});

describe('in the workspace blue', () => {
  const blue = (declared: ReturnType<typeof host>[], more = {}) =>
    catalogOf([discoveryState('a/1', declared, { workspace: 'blue', environment: 'blue', ...more })], {
      adopt_machines: true,
    });
  const outcome = (catalog: Catalog, name?: string) =>
    `${member(catalog, name).join.outcome} ${member(catalog, name).fields.environment}`;
  const prod = { environment: 'prod' };

  it.each([
    ['the application', [application(prod), host('web01')], 'joined prod'],
    ['its hosts', [application(), host('web01', prod)], 'joined prod'],
    ['nobody', [application(), host('web01')], 'joined blue'],
    ['another host alone', [application(), host('web01'), host('web02', prod)], 'joined blue'],
    ['another application', [application(), app('', { ...prod, application: 'db' }), host('web01')], 'joined blue'],
  ])('an environment is declared by %s', (_, declared, expected) => {
    expect(outcome(blue(declared))).toBe(expected);
  });

  it('a host follows the application of its own module', () => {
    const inModule = { module: 'module.m' };
    const catalog = blue([application(), host('web01'), application(prod, inModule), host('web02', {}, inModule)]);
    expect([outcome(catalog), outcome(catalog, 'web02')]).toEqual(['joined blue', 'joined prod']);
  });

  it('an adopted machine follows its application too', () => {
    expect(outcome(blue([application(prod)], { machines: [machine('web01', { tags: NAMES })] }))).toBe('joined prod');
  });

  it("the source's environment stands", () => {
    expect(outcome(blue([application(prod), host('web01')], { environment: 'dev' }))).toBe('missing dev');
  });
});
