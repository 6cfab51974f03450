// The state that a plan would leave, as the discovery view would show it.
import { nearNames } from '../../fleet/near.js';
import { declaredId, readDeclaration } from '../../core/model/carriers.js';
import { withHeld } from '../../fleet/holding.js';
import { environmentText } from '../../fleet/phrases.js';
import type { DiscoveryState, Machine, Resource } from '../../core/model/resources.js';
import { discover } from '../../terraboard-api/state/discover.js';
import type { MachineSettings } from '../../terraboard-api/state/machines.js';
import { settleUnknowns } from './unknowns.js';

export interface Plan {
  readonly before: readonly Resource[];
  readonly after: readonly Resource[];
}

export interface PlannedPlace {
  readonly state: DiscoveryState;
  /** What a reader should know about how it was found. */
  readonly notes: string[];
}

function declaredIds(resources: DiscoveryState['resources'] | readonly Resource[]): Set<string> {
  const declarations = resources.filter((resource) => !('held' in resource)).map((each) => readDeclaration(each));
  return new Set(declarations.flatMap((declaration) => (declaration && declaredId(declaration)) ?? []));
}

function declaresExactly({ resources }: DiscoveryState, ids: ReadonlySet<string>): boolean {
  const own = declaredIds(resources);
  return own.size === ids.size && [...own].every((id) => ids.has(id));
}

/** The discovery view does not list a source's settings, but its other states show them. */
function newState(id: string, states: readonly DiscoveryState[]): DiscoveryState {
  const source = id.slice(0, id.indexOf('/'));
  const path = id.slice(source.length + 1);
  const workspace = /(?:^|\/)(?:terraform\.tfstate\.d|env:)\/([^/]+)\//.exec(path)?.[1] ?? 'default';
  const ofSource = states.find(
    (other) => other.source === source && other.environment && other.environment !== other.workspace,
  );
  const environment = ofSource?.environment ?? (workspace === 'default' ? null : workspace);
  return { id, source, path, workspace, lineage: null, serial: null, environment, resources: [], machines: [] };
}

/** The ids of the states that a plan may be for: those that declare what it starts from, else those named like `id`. */
export function likelyStates(states: readonly DiscoveryState[], { before }: Plan, id = ''): string[] {
  const ids = declaredIds(before);
  const alike = ids.size > 0 ? states.filter((state) => declaresExactly(state, ids)) : [];
  return alike.length > 0
    ? alike.map((state) => state.id)
    : nearNames(
        id,
        states.map((state) => state.id),
      );
}

/** Undefined if the fleet lacks the state although the plan starts from declarations: the id must then be wrong. */
export function placeOfPlan(states: readonly DiscoveryState[], { before }: Plan, id: string): PlannedPlace | undefined {
  const ids = declaredIds(before);
  const present = states.find((state) => state.id === id);
  if (present) {
    const mismatch = `The plan does not start from what ${id} declares now. It may be out of date, or be for another state.`;
    return { state: present, notes: declaresExactly(present, ids) ? [] : [mismatch] };
  }
  if (ids.size > 0 || !/^[^/]+\/./.test(id)) return undefined;
  const state = newState(id, states);
  return {
    state,
    notes: [`${id} is taken to be a new state, with ${environmentText(state.environment ?? undefined)} by default.`],
  };
}

/** A machine that is replaced has no id or address in the plan yet, and is taken to keep those that it has. */
function plannedMachines(planned: readonly Machine[], present: readonly Machine[], { after }: Plan): Machine[] {
  const earlier = new Map(present.filter(({ held }) => !held).map((machine) => [machine.address, machine]));
  const recognised = planned.map((machine) => {
    const { name = null, ids = [], ips = [] } = earlier.get(machine.address) ?? {};
    earlier.delete(machine.address);
    return {
      ...machine,
      name: machine.name ?? name,
      ids: machine.ids.length > 0 ? machine.ids : ids,
      ips: machine.ips.length > 0 ? machine.ips : ips,
    };
  });
  // The server may be configured with machine types that this command does not know.
  return [...recognised, ...after.flatMap(({ address }) => earlier.get(address) ?? [])];
}

interface Assumptions {
  readonly machineSettings: MachineSettings | undefined;
  readonly ipsChange: boolean;
}

export function plannedState(
  present: DiscoveryState,
  plan: Plan,
  { machineSettings, ipsChange }: Assumptions,
): DiscoveryState {
  const { resources, machines } = discover(plan.after, machineSettings);
  settleUnknowns(
    resources,
    present.resources.filter(({ held }) => !held),
    ipsChange,
  );
  const planned = { resources, machines: plannedMachines(machines, present.machines, plan) };
  return { ...present, ...withHeld(present, planned).certain };
}
