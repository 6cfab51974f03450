import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Catalog } from '../../fleet/catalog.js';
import { confine } from '../../fleet/confine.js';
import { findingsOf } from '../../fleet/findings.js';
import { findHost, selectHosts, type Host } from '../../fleet/hosts.js';
import { readFilter } from '../../fleet/query.js';
import { buildCatalog, Snapshot } from '../../fleet/snapshot.js';
import { finding } from '../../core/model/findings.js';
import type { Discovery } from '../../core/model/resources.js';
import { catalogOf, discoveryOf, discoveryState, held, machine } from '../support/catalog.js';
import { application, host } from '../support/states.js';
import { anyHistory, confineDiscovery, contentsOf } from './fleets.js';

const SHOP = { project: ['shop'] };
const secret = { project: 'secret' };
const about = (state?: string, address?: string) => ({
  message: `of ${state ?? 'secret'} ${address}`,
  fix: '',
  state,
  address,
});

const headings = (hosts: Iterable<Host>) =>
  [...hosts].map(({ members, ...heading }) => ({ ...heading, members: members.map(({ declaration }) => declaration) }));

const DISCOVERY = discoveryOf(
  [
    discoveryState(
      's/shared',
      [application(), host('web01', { ip: '10.0.0.1' }), host('secret01', { ip: '10.0.0.1', ...secret })],
      {
        machines: [machine('secret01', { tags: { project: 'shop' } }), machine('secret02')],
      },
    ),
    discoveryState('secret/own', [host('web01', { ip: '10.9.9.9', ...secret }), host('secret name', secret)]),
  ],
  {
    incomplete: ['secret/never-read', 'secret/own'],
    findings: [
      finding('source-unreachable', about()),
      finding('lock-stale', about('secret/own')),
      finding('lock-stale', about('s/shared')),
      finding('removal-held', about('s/shared', 'kabang-resource_host.secret01')),
    ],
  },
);

describe.each([
  ['a confined catalog', () => confine(buildCatalog(DISCOVERY), SHOP)],
  ['the catalog of a confined answer', () => buildCatalog(confineDiscovery(DISCOVERY, SHOP, buildCatalog(DISCOVERY)))],
])('%s', (_, confined) => {
  it('shows nothing of another project', () => {
    const catalog = confined();
    expect(contentsOf(catalog) + JSON.stringify([catalog.incomplete, [...catalog.states]])).not.toMatch(/secret|10\.9/);
    expect(findHost(catalog, 'web01')).toMatchObject({ ip: '10.0.0.1', contested: false });
  });

  it('is still incomplete, and still hears of trouble that may touch it', () => {
    expect(confined().incomplete).toHaveLength(1);
    expect(findingsOf(confined()).map(({ code }) => code)).toEqual(['source-unreachable', 'lock-stale']);
  });
});

it('is memoised, and keeps untouched applications across revisions', () => {
  const before = catalogOf({ 's/1': [application(), host('web01')] });
  const after = buildCatalog(discoveryOf({ 's/2': [host('x', secret)] }, { full: false }), before);
  expect(confine(before, { project: ['shop'] })).toBe(confine(before, SHOP));
  expect(confine(after, SHOP).applications[0]).toBe(confine(before, SHOP).applications[0]);
  expect(confine(before, undefined)).toBe(before);
});

it('gives the hosts that the same filter gives', () => {
  const filter = readFilter({ project: 'shop', environment: 'prod' });
  fc.assert(
    fc.property(anyHistory(), (history) => {
      const catalog = buildCatalog(history.at(-1)!.whole);
      const confined = confine(catalog, { ...SHOP, environment: ['prod'] });
      expect(headings(selectHosts(confined))).toEqual(headings(selectHosts(catalog, filter)));
      expect(contentsOf(confined)).not.toMatch(/secret|classified/);
    }),
  );
});

it('lets a follower of confined changes reach the confined whole', () => {
  fc.assert(
    fc.property(anyHistory(), (history) => {
      const only = { ...SHOP, environment: ['prod'] };
      let [server, follower] = [Snapshot.EMPTY, Snapshot.EMPTY];
      for (const { update, whole } of history) {
        server = buildCatalog(update, server);
        const answer = confineDiscovery(update, only, server);
        expect(JSON.stringify(answer)).not.toMatch(/secret|classified/);
        follower = buildCatalog(answer, follower);
        expect(contentsOf(follower)).toBe(contentsOf(buildCatalog(confineDiscovery(whole, only, server))));
      }
    }),
  );
});

it('keeps a host whose environment is inherited, and the application that all environments share', () => {
  const fleet = {
    's/1': [application({ environment: 'prod' }), host('a')],
    's/2': [application()],
    's/3': [host('b', { environment: 'qa' }), host('c')],
  };
  const catalog = buildCatalog(confineDiscovery(discoveryOf(fleet), { environment: ['prod', 'qa'] }, catalogOf(fleet)));
  expect([...selectHosts(catalog)].map(({ hostname, members }) => `${hostname} ${members[0].join.outcome}`)).toEqual([
    'a joined',
    'b joined',
  ]);
});

it('removes a state that an earlier process showed, without naming any that it did not', () => {
  const only = { project: ['shop', 'new to this process'] };
  const follower = catalogOf({ 's/gone': [host('a')], 's/emptied': [host('b')], 's/kept': [host('c')] });
  const update = discoveryOf({ 's/emptied': [host('b', secret)] }, { full: false, removed: ['s/gone', 'secret/gone'] });
  const answer = confineDiscovery(update, only, catalogOf({ 's/kept': [host('c')] }));
  expect(JSON.stringify(answer)).not.toContain('secret');
  expect([...buildCatalog(answer, follower).states.keys()]).toEqual(['s/kept']);
});

it('names a removed state that it has shown', () => {
  confineDiscovery(discoveryOf({ 's/mine': [host('a')] }), SHOP, catalogOf([]));
  expect(confineDiscovery(discoveryOf([], { full: false, removed: ['s/mine'] }), SHOP, catalogOf([])).removed).toEqual([
    's/mine',
  ]);
});

describe('what other teams mean for a host', () => {
  const ip = '10.0.0.5';
  const CASES = [
    ['maintenance', host('h', { ip }), host('h', { ...secret, status: 'maintenance' }), { disabled: 'maintenance' }],
    [
      'a taken address',
      held(host('h', { ip })),
      host('secret01', { ...secret, ip }),
      { disabled: 'address-taken', ip: undefined },
    ],
    ['a successor', held(host('h', { ip })), host('h', { ...secret, ip: '10.9.9.9' }), undefined],
  ] as const;

  it.each(CASES)('reaches a follower whose own state did not change, and ends again: %s', (_, own, other, expected) => {
    let [server, follower] = [Snapshot.EMPTY, Snapshot.EMPTY];
    function publish(update: Discovery) {
      server = buildCatalog(update, server);
      const answer = confineDiscovery(update, SHOP, server);
      expect(JSON.stringify(answer)).not.toMatch(/secret|10\.9/);
      follower = buildCatalog(answer, follower);
      return [findHost(follower, 'h'), findHost(confine(server, SHOP), 'h')];
    }
    const enabled = Array(2).fill({ ip, disabled: undefined });
    expect(publish(discoveryOf({ 's/own': [own] }))).toMatchObject(enabled);
    expect(publish(discoveryOf({ 'secret/1': [other] }, { full: false, revision: '2' }))).toMatchObject([
      expected,
      expected,
    ]);
    expect(publish(discoveryOf([], { full: false, revision: '3', removed: ['secret/1'] }))).toMatchObject(enabled);
  });

  it('gives a reader that joins the same hosts, and enables none that the server does not', () => {
    const names = (catalog: Catalog) => [...selectHosts(catalog)].map(({ hostname }) => hostname);
    fc.assert(
      fc.property(anyHistory(), fc.constantFrom(SHOP, { environment: ['prod'] }), (history, only) => {
        const { whole } = history.at(-1)!;
        const server = buildCatalog(whole);
        const [ours, theirs] = [confine(server, only), buildCatalog(confineDiscovery(whole, only, server))];
        expect(names(theirs)).toEqual(names(ours));
        for (const { hostname, ip, disabled } of selectHosts(theirs))
          if (!disabled) expect(findHost(ours, hostname)).toMatchObject({ ip, disabled });
      }),
      { numRuns: 500 },
    );
  });

  it('is never told from a catalog of another revision', () => {
    expect(() => confineDiscovery(discoveryOf([], { revision: '2' }), SHOP, catalogOf([]))).toThrow(
      expect.objectContaining({ status: 503 }),
    );
  });
});
