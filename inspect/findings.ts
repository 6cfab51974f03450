import { inventoryFindings } from '../awx-inventory/findings.js';
import type { Catalog, FieldFault, Place } from '../fleet/catalog.js';
import { groupBy, memoise } from '../fleet/collections.js';
import { findingsOf } from '../fleet/findings.js';
import { stepwise, type Steps } from '../fleet/steps.js';
import { hostKey } from '../core/model/declaration.js';
import { compareFindings, type Finding } from '../core/model/findings.js';
import { canonicalIp } from '../core/model/formats.js';

/** The findings of the sync, of the catalog and of the inventory, errors first. */
export const allFindings = stepwise(function* (catalog: Catalog): Steps<readonly Finding[]> {
  return withMore(yield* findingsOf.steps(catalog), yield* inventoryFindings.steps(catalog));
});

export function withMore(findings: readonly Finding[], more: readonly Finding[] = []): readonly Finding[] {
  return more.length === 0 ? findings : [...findings, ...more].sort(compareFindings);
}

const findingsByState = memoise((catalog: Catalog) => groupBy(allFindings(catalog), ({ state }) => state));

/** Those of some declarations, of their states as a whole, and of sources that cannot be listed. */
export function findingsAt(catalog: Catalog, places: readonly Pick<Place, 'state' | 'address'>[]): Finding[] {
  const byState = findingsByState(catalog);
  const own = [...groupBy(places, ({ state }) => state.id)].flatMap(([id, inState]) => {
    const addresses = new Set(inState.map(({ address }) => address));
    return (byState.get(id) ?? []).filter(({ address }) => address === undefined || addresses.has(address));
  });
  return [...own, ...(byState.get(undefined) ?? [])].sort(compareFindings);
}

/** The faults of declarations that write this hostname or IP address, even those that were left out for them. */
export function faultsOfHost({ states }: Catalog, nameOrIp: string): Finding[] {
  const address = canonicalIp(nameOrIp);
  const isCalled = ({ hostname, ip }: FieldFault): boolean =>
    (hostname !== undefined && hostKey(hostname) === hostKey(nameOrIp)) ||
    (address !== undefined && canonicalIp(ip ?? '') === address);
  return [...states.values()]
    .flatMap(({ faults }) => faults.filter(isCalled))
    .map(({ finding }) => finding)
    .sort(compareFindings);
}
