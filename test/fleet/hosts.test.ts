// When a host is enabled.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { canonicalIp } from '../../core/model/formats.js';
import { findingsOf } from '../../fleet/findings.js';
import { findHost, ipOf, selectHosts } from '../../fleet/hosts.js';
import { readFilter } from '../../fleet/query.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import { catalogOf, discoveryOf, discoveryState, held, machine, type Declared } from '../support/catalog.js';
import { host } from '../support/states.js';
import { anyHistory } from './fleets.js';

const ip = '10.0.0.5';
const [prod, dev] = [{ environment: 'prod' }, { environment: 'dev' }];

/** Each declaration has a state of its own. */
const fleetOf = (...declared: Declared[]) =>
  catalogOf(Object.fromEntries(declared.map((each, n) => [`s/${n}`, [each]])));

describe('an address', () => {
  it.each([
    ['another environment', prod, { ...dev, ip }],
    ['a declaration of no environment, which two environments would share', prod, dev, { ip }],
    ['DNS, for two environments', prod, dev],
  ])('is never taken from %s', (_, ...declared) => {
    const catalog = fleetOf(...declared.map((fields) => host('h', fields)));
    expect(findHost(catalog, 'h')).toMatchObject({ ip: undefined, disabled: 'contested' });
    expect(
      findingsOf(catalog)
        .filter(({ code }) => code === 'host-conflict')
        .map(({ state }) => state),
    ).toEqual(['s/0', 's/1']);
    expect(findHost(catalog, 'h', readFilter(prod))).toMatchObject({ ip: undefined, disabled: undefined });
  });

  it.each([
    ['within an environment', prod, { ...prod, ip }],
    ['with a declaration of no environment', {}, { ...prod, ip }],
    ['by environments that each give it', { ...dev, ip }, { ...prod, ip }],
  ])('is shared %s', (_, ...declared) => {
    expect(findHost(fleetOf(...declared.map((fields) => host('h', fields))), 'h')).toMatchObject({
      ip,
      disabled: undefined,
    });
  });
});

describe('maintenance', () => {
  const active = host('h', { ...prod, ip, application: 'a' });
  const other = (fields = {}) => host('h', { application: 'b', status: 'maintenance', ...fields });

  it.each([{}, { status: 'active' }, { application: 'a' }, prod])(
    'belongs to the machine, under the filter %j',
    (query) => {
      expect(findHost(fleetOf(active, other()), 'h', readFilter(query))).toMatchObject({
        ip,
        status: 'maintenance',
        disabled: 'maintenance',
      });
    },
  );

  it.each([dev, { ...dev, ip }, { ...prod, ip: '10.0.0.6' }])(
    'of a namesake with %j is that of another machine',
    (fields) => {
      expect(findHost(fleetOf(active, other(fields)), 'h', readFilter({ application: 'a' }))).toMatchObject({
        status: 'active',
        disabled: undefined,
      });
    },
  );

  it('ends when a live declaration replaces the held one that said so', () => {
    expect(findHost(fleetOf(active, held(other({ application: 'a' }))), 'h')!.disabled).toBeUndefined();
  });
});

describe('a held host', () => {
  const olddb = held(host('olddb', { ...prod, ip, application: 'db' }));

  it('is enabled while its address is its own', () => {
    expect(findHost(fleetOf(olddb, host('olddb', { ip })), 'olddb')).toMatchObject({ ip, disabled: undefined });
  });

  it.each([{}, { application: 'db' }, prod])(
    'loses an address that a live host has taken, under the filter %j',
    (query) => {
      const catalog = fleetOf(olddb, host('newweb', { ...dev, ip }));
      expect(findHost(catalog, 'olddb', readFilter(query))).toMatchObject({
        ip: undefined,
        disabled: 'address-taken',
        members: [{ ip: undefined }],
      });
      expect(findHost(catalog, 'newweb')).toMatchObject({ ip, disabled: undefined });
    },
  );

  it('does not get it back when that host is held in turn, and neither stops being monitored', () => {
    const doubtful = { ip: undefined, disabled: 'address-shared', members: [{ ip }] };
    expect([...selectHosts(fleetOf(olddb, held(host('newweb', { ip }))))]).toMatchObject([doubtful, doubtful]);
  });

  it.each([
    ['another machine', { ips: ['192.0.2.1', ip] }, 'address-shared'],
    ['a namesake in another environment', { name: 'olddb', ips: [ip], tags: dev }, 'address-shared'],
    ['its own machine', { name: 'olddb', ips: [ip] }, undefined],
    ['a stopped machine', { ips: [ip], running: false }, undefined],
  ])('stays monitored while %s that is not adopted has its address', (_, facts, disabled) => {
    const vms = [discoveryState('s/vms', [], { machines: [machine('vm', facts)] })];
    const beside = buildCatalog(discoveryOf(vms, { full: false }), fleetOf(olddb));
    expect(findHost(beside, 'olddb')).toMatchObject({ disabled, members: [{ ip }] });
    const alone = buildCatalog(discoveryOf([], { full: false, removed: ['s/vms'] }), beside);
    expect(findHost(alone, 'olddb')).toMatchObject({ ip, disabled: undefined });
  });

  it.each([
    ['another host', 'newweb', 'address-shared'],
    ['its own host', 'olddb', undefined],
  ])('minds the address of a machine that %s declares without an ip', (_, name, disabled) => {
    const machines = [machine('vm', { name, ips: [ip] })];
    const vms = [discoveryState('s/vms', [host(name, { ip: undefined, application: 'other' })], { machines })];
    const beside = buildCatalog(discoveryOf(vms, { full: false }), fleetOf(olddb));
    expect(findHost(beside, 'olddb')!.disabled).toBe(disabled);
    const alone = buildCatalog(discoveryOf([], { full: false, removed: ['s/vms'] }), beside);
    expect(findHost(alone, 'olddb')).toMatchObject({ ip, disabled: undefined });
  });

  it('is judged again when only the other state changes', () => {
    const taken = buildCatalog(discoveryOf({ 's/new': [host('newweb', { ip })] }, { full: false }), fleetOf(olddb));
    const freed = buildCatalog(discoveryOf([], { full: false, removed: ['s/new'] }), taken);
    expect([taken, freed].map((catalog) => findHost(catalog, 'olddb')!.disabled)).toEqual(['address-taken', undefined]);
  });
});

it('never enables a host at an address that is not certainly its own', () => {
  fc.assert(
    fc.property(anyHistory(), fc.constantFrom({}, prod, { application: 'db' }), (history, query) => {
      const catalog = buildCatalog(history.at(-1)!.whole);
      for (const { hostname, ip: address, disabled, members } of selectHosts(catalog, readFilter(query))) {
        if (disabled || !address) continue;
        const givers = members.filter((member) => member.ip);
        expect(new Set(givers.map(ipOf))).toEqual(new Set([canonicalIp(address)]));
        const environments = givers.map(({ fields }) => fields.environment);
        for (const { environment } of members.map(({ fields }) => fields))
          expect(!environment || environments.includes(environment) || environments.includes(undefined)).toBe(true);
        const live = catalog.membersAt(address).filter(({ declaration }) => !declaration.held);
        expect(live.length === 0 || live.some((each) => catalog.membersNamed(hostname).includes(each))).toBe(true);
      }
    }),
    { numRuns: 300 },
  );
});
