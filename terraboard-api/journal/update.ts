// Gives a catalog the journal's states in the form in which the live feed gives it the published ones.
import type { DiscoveryUpdate, PackedState } from '../../core/model/resources.js';
import { stateOf } from '../sync/discovery.js';
import type { PastState } from './chains.js';
import { machinesOf, partOf } from './patches.js';
import type { Move } from './revisions.js';

function* decoded(states: readonly PastState[]): Iterable<PackedState> {
  for (const { record, chain } of states)
    if (record.current)
      yield stateOf(
        record,
        () => partOf(chain, 'resources'),
        () => machinesOf(chain),
      );
}

/** The part of a catalog's update that a move decides. Its states are decoded one at a time. */
export function updateOf(move: Move): Omit<DiscoveryUpdate<PackedState>, 'revision' | 'findings' | 'incomplete'> {
  return { full: false, removed: move.ids, states: decoded(move.states), adopt_machines: move.adoptMachines };
}
