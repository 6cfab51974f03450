import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { findHost } from '../../fleet/hosts.js';
import { buildCatalog, Snapshot } from '../../fleet/snapshot.js';
import { inTurns } from '../../fleet/steps.js';
import type { Machine } from '../../core/model/resources.js';
import { catalogOf, discoveryOf, discoveryState, machine } from '../support/catalog.js';
import { application, host } from '../support/states.js';
import { anyHistory, contentsOf } from './fleets.js';

it('equals a rebuild after any updates, and leaves earlier snapshots as they were', () => {
  fc.assert(
    fc.property(anyHistory(), (history) => {
      let catalog = Snapshot.EMPTY;
      const snapshots = history.map(({ update }) => (catalog = buildCatalog(update, catalog)));
      for (const [n, { whole }] of history.entries())
        expect(contentsOf(snapshots[n]!)).toBe(contentsOf(buildCatalog(whole)));
    }),
    { numRuns: 300 },
  );
});

it('keeps an application object only while all its hosts stay the same', () => {
  fc.assert(
    fc.property(anyHistory(), (history) => {
      const seen = new Map<object, string>();
      let catalog = Snapshot.EMPTY;
      for (const { update } of history) {
        catalog = buildCatalog(update, catalog);
        for (const each of catalog.applications) {
          const hosts = JSON.stringify(each.members.map(({ hostname }) => findHost(catalog, hostname)));
          expect(seen.get(each) ?? hosts).toBe(hosts);
          seen.set(each, hosts);
        }
      }
    }),
  );
});

it('keeps the identity of the applications that a change does not touch', () => {
  const team = (name: string, hostname = name) => [
    application({ application: name }),
    host(hostname, { application: name }),
  ];
  const before = catalogOf({ 's/a': team('a'), 's/b': team('b', 'a'), 's/c': team('c') });
  const after = buildCatalog(discoveryOf({ 's/a': [host('other', { application: 'a' })] }, { full: false }), before);
  expect(after.applications.map((each) => before.applications.includes(each))).toEqual([false, false, true]);
});

it('forgets what a full answer lacks', () => {
  const after = buildCatalog(discoveryOf({ 's/b': [host('b')] }), catalogOf({ 's/a': [host('a')] }));
  expect([findHost(after, 'a'), findHost(after, 'b')?.hostname]).toEqual([undefined, 'b']);
});

describe('what only findings need', () => {
  const vm = machine('vm', { ips: ['10.0.0.9'] });
  const states = () => [
    discoveryState('s/a', [host('a', { ip: '10.0.0.1' })]),
    discoveryState('s/b', [], { machines: [vm] }),
  ];
  const undeclared = (catalog: Snapshot) => catalog.undeclared().map((each) => each.machine.name);
  const decodedBy = (machines: () => Machine[]) =>
    buildCatalog({ ...discoveryOf([]), states: [{ ...discoveryState('s/b', [host('a')]), machines }] });

  it('follows adoption being turned on and off, although nobody has asked for it', () => {
    const toggled = (catalog: Snapshot, adopt_machines: boolean) =>
      buildCatalog(discoveryOf([], { full: false, adopt_machines }), catalog);
    const on = toggled(catalogOf(states()), true);
    const off = toggled(on, false);
    expect([on.membersAt('10.0.0.9').length, undeclared(on)]).toEqual([1, []]);
    expect([off.membersAt('10.0.0.9').length, undeclared(off), findHost(off, 'vm')]).toEqual([0, ['vm'], undefined]);
  });

  it('does not delay the hosts, and is worked out once, however many ask', async () => {
    const decode = vi.fn(() => [vm]);
    const catalog = decodedBy(decode);
    expect([findHost(catalog, 'a')?.hostname, decode.mock.calls.length]).toEqual(['a', 0]);
    const background = inTurns(catalog.prepare());
    expect(undeclared(catalog)).toEqual(['vm']);
    await background;
    expect([undeclared(catalog), decode.mock.calls.length]).toEqual([['vm'], 1]);
  });

  it('is never taken for empty after a failure', () => {
    const decode = vi.fn(() => [vm]);
    decode.mockImplementationOnce(() => {
      throw new Error('cannot decode');
    });
    const catalog = decodedBy(decode);
    expect(() => undeclared(catalog)).toThrow('cannot decode');
    expect(undeclared(catalog)).toEqual(['vm']);
  });
});
