// An answer of `view=discovery` as a token with `only` sees it.
import type { Only } from '../core/model/access.js';
import type { Discovery, DiscoveryState, DiscoveryUpdate } from '../core/model/resources.js';
import type { Catalog, DeclaredState } from './catalog.js';
import { remembered } from './collections.js';
import { confine, keyOfOnly } from './confine.js';
import { hiddenId } from './hidden.js';
import { readState } from './read-state.js';
import { confineIncomplete, confineRecord, confineSyncFindings } from './visibility.js';

/** For each `only`, the ids of the states that this process has let it see. */
const everShown = new Map<string, Set<string>>();

function reduceState(state: DiscoveryState, { applications, hosts, machines, faults }: DeclaredState): DiscoveryState {
  const key = (address: string | undefined, held: boolean | undefined): string =>
    `${held ? 'held' : 'live'} ${address}`;
  const shown = new Set([
    ...[...applications, ...hosts].map(({ address, held }) => key(address, held)),
    ...faults.map(({ finding }) => key(finding.address, false)),
  ]);
  const resources = state.resources.filter(({ address, held }) => shown.has(key(address, held)));
  return { ...state, resources, machines: machines.map(({ machine }) => machine) };
}

/**
 * `catalog` is the server's own, unconfined: it tells which of the states outside an incremental answer may be named.
 *
 * A state that is gone, or has nothing left to show, must leave the reader's copy even if an earlier process showed
 * it. So one that is not known to have been shown is removed under its `hiddenId`, which names nothing.
 */
export function confineDiscovery(update: DiscoveryUpdate, only: Only, catalog: Catalog | undefined): Discovery {
  const known = catalog && !update.full ? confine(catalog, only).states : [];
  const records = new Map<string, DeclaredState | undefined>(known);
  const named = remembered(everShown, keyOfOnly(only), () => new Set<string>());
  for (const id of records.keys()) named.add(id);

  const states: DiscoveryState[] = [];
  const gone = [...update.removed];
  for (const state of update.states) {
    const record = confineRecord(only, readState(state));
    records.set(state.id, record);
    if (record) {
      named.add(state.id);
      states.push(reduceState(state, record));
    } else if (!update.full) {
      gone.push(state.id);
    }
  }
  const shown = (id: string): DeclaredState | undefined => records.get(id);
  return {
    revision: update.revision,
    full: update.full,
    removed: gone.map((id) => (named.has(id) ? id : hiddenId(id))),
    states,
    findings: confineSyncFindings(update.findings, shown),
    incomplete: confineIncomplete(update.incomplete, shown),
    adopt_machines: update.adopt_machines,
  };
}
