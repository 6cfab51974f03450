import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findHost } from '../../../core/catalog/hosts.js';
import { buildCatalog, Snapshot } from '../../../core/catalog/snapshot.js';
import { catalogOf, discoveryOf } from '../../support/catalog.js';
import { application, host } from '../../support/states.js';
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
