// Catalogs and discovery answers from hand-made instances.
import { buildCatalog } from '../../fleet/snapshot.js';
import type { Discovery, DiscoveryState, Machine } from '../../core/model/resources.js';
import type { Instance } from './states.js';

export type Declared = Instance & { held?: true; removed?: true };

export function held(instance: Instance): Declared {
  return { ...instance, held: true };
}

/** An application that is kept only for hosts in other states. */
export function removed(instance: Instance): Declared {
  return { ...instance, held: true, removed: true };
}

/** The id is `<source>/<path>`. Each state has a lineage of its own. */
export function discoveryState(id: string, instances: Declared[], more: Partial<DiscoveryState> = {}): DiscoveryState {
  const [source = '', ...path] = id.split('/');
  const resources = instances.map(({ type, name, attributes, module = '', tainted = false, ...marks }) => ({
    address: `${module && `${module}.`}${type}.${name}`,
    module,
    mode: 'managed' as const,
    type,
    name,
    index: null,
    tainted,
    attributes,
    ...(marks.held && { held: marks.held }),
    ...(marks.removed && { removed: marks.removed }),
  }));
  const identity = { id, source, path: path.join('/'), workspace: 'default', lineage: `lineage of ${id}`, serial: 1 };
  return { ...identity, environment: null, resources, machines: [], ...more };
}

export function machine(name: string, more: Partial<Machine> = {}): Machine {
  const place = { address: `aws_instance.${name}`, module: '', type: 'aws_instance', resource_name: name };
  return { ...place, name, ids: [`i-${name}`], ips: [], tags: {}, running: true, ...more };
}

/** Whole states, or the instances of each state id, or the instances of the one state `lab/main.tfstate`. */
export type Fleet = DiscoveryState[] | Record<string, Declared[]> | Declared[];

function statesOf(fleet: Fleet): DiscoveryState[] {
  if (!Array.isArray(fleet)) return Object.entries(fleet).map(([id, instances]) => discoveryState(id, instances));
  if (fleet.every((each) => 'resources' in each)) return fleet;
  return [discoveryState('lab/main.tfstate', fleet)];
}

export function discoveryOf(fleet: Fleet, more: Partial<Discovery> = {}): Discovery {
  const rest = { findings: [], incomplete: [], adopt_machines: false };
  return { revision: '1', full: true, removed: [], states: statesOf(fleet), ...rest, ...more };
}

export function catalogOf(fleet: Fleet, more: Partial<Discovery> = {}) {
  return buildCatalog(discoveryOf(fleet, more));
}
