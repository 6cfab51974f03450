// Which virtual machines no host declares, kept up to date one change at a time.
import { hostKey } from '../core/model/declaration.js';
import { canonicalIp } from '../core/model/formats.js';
import type { Machine } from '../core/model/resources.js';
import { addingHosts, adopt, nameAsHostname, namedApart, tagOf } from './adopt.js';
import type { DeclaredState, HostDeclaration, StateMachine } from './catalog.js';
import { distinct, groupBy, memoise, remembered } from './collections.js';
import { declaredIp, machineIp } from './host-vars.js';
import { Lookup, type Change } from './lookup.js';
import { atOnce, gathering, isPause, Lazy, mapping, visiting, type Steps } from './steps.js';

/** What a host and its machine can be matched by. The kinds share one index, so a hit is only a candidate. */
export function keysOfHost(host: HostDeclaration): string[] {
  return distinct([hostKey(host.fields.hostname), declaredIp(host), host.fields.instance_id]);
}

export function keysOfMachine(machine: Machine): string[] {
  return distinct([nameKey(machine), ...machine.ips.map(canonicalIp), ...machine.ids]);
}

function nameKey(machine: Machine): string | undefined {
  return nameAsHostname(machine)?.toLowerCase();
}

/** Names and private addresses repeat between networks, so they count only if ids and environments do not differ. */
function matches(
  { fields, held }: HostDeclaration,
  machine: Machine,
  environment: string | undefined,
  isBeside: boolean,
): boolean {
  const { hostname, ip = machineIp(fields.vars?.ansible_host), instance_id: id } = fields;
  if (id !== undefined && machine.ids.length > 0) return machine.ids.includes(id);
  if (environment && fields.environment && environment.toLowerCase() !== fields.environment.toLowerCase()) return false;
  if (hostKey(hostname) === nameKey(machine)) return true;
  // The address of a host that has left may have passed to another state's machine.
  if (ip === undefined || (held && !machine.held && !isBeside)) return false;
  return machine.ips.some((each) => canonicalIp(each) === canonicalIp(ip));
}

/** What a host declares beats the default of its own state, so only a tag can contradict it. */
function declaresBeside(host: HostDeclaration, machine: Machine): boolean {
  return matches(host, machine, tagOf(machine, 'environment'), true);
}

export function declares(host: HostDeclaration, { state, machine, host: own }: StateMachine): boolean {
  if (host.adopted) return false;
  return host.state.id === state.id
    ? declaresBeside(host, machine)
    : matches(host, machine, own.fields.environment, false);
}

/** By environment in lower case, where `""` is none and `undefined` is any. */
const withoutId = memoise((hosts: readonly HostDeclaration[]) => {
  const all = hosts.filter(({ fields, adopted }) => !adopted && fields.instance_id === undefined);
  return groupBy<HostDeclaration, string | undefined>(all, ({ fields }) => fields.environment?.toLowerCase() ?? '').set(
    undefined,
    all,
  );
});

/** Thousands of hosts may have one name or address, each in its own network: those that cannot match are passed over. */
function isDeclared(
  machine: Machine,
  environment: string | undefined,
  hostsWith: (key: string) => readonly HostDeclaration[],
  isMatch: (host: HostDeclaration) => boolean,
): boolean {
  return keysOfMachine(machine).some((key) => {
    const hosts = hostsWith(key);
    if (hosts.length < 2 || machine.ids.length === 0 || machine.ids.includes(key)) return hosts.some(isMatch);
    return [environment?.toLowerCase(), ''].some((name) => withoutId(hosts).get(name)?.some(isMatch));
  });
}

/** Tells whether one of some hosts declares a machine of their own state. */
export function declaredAmong(hosts: readonly HostDeclaration[]): (machine: Machine) => boolean {
  return atOnce(indexing(hosts));
}

function* indexing(hosts: readonly HostDeclaration[]): Steps<(machine: Machine) => boolean> {
  const byKey = new Map<string, HostDeclaration[]>();
  yield* visiting(hosts, (host) => keysOfHost(host).forEach((key) => remembered(byKey, key, () => []).push(host)));
  return (machine) =>
    isDeclared(
      machine,
      tagOf(machine, 'environment'),
      (key) => byKey.get(key) ?? [],
      (host) => declaresBeside(host, machine),
    );
}

/** A held machine that was replaced or moved within its own state counts for nothing. */
function standingMachines(machines: readonly Machine[]): readonly Machine[] {
  if (!machines.some(({ held }) => held)) return machines;
  const live = new Set(machines.flatMap(({ held, address, ids }) => (held ? [] : [address, ...ids])));
  return machines.filter(({ held, address, ids }) => !held || ![address, ...ids].some((each) => live.has(each)));
}

interface Unaccounted {
  /** The running machines that no host beside them declares. */
  readonly candidates: readonly StateMachine[];
  /** Those that one declares by name or id alone, so that only the machine tells who has its address. */
  readonly unaddressed: readonly StateMachine[];
}

/** They are few in most fleets. */
function* findUnaccounted(record: DeclaredState): Steps<Unaccounted> {
  const machines = standingMachines(yield* mapping(record.machines(), (machine) => machine));
  if (machines.length === 0) return { candidates: [], unaddressed: [] };
  const isDeclaredBeside = yield* indexing(record.hosts);
  const open = yield* gathering(machines, (machine) =>
    machine.running && !isDeclaredBeside(machine) ? [machine] : [],
  );
  const given = new Set(record.hosts.map(({ held, fields: { ip } }) => !held && ip && canonicalIp(ip)));
  const unaddressed = machines.filter(
    (each) => each.running && !each.held && !open.has(each) && !each.ips.some((ip) => given.has(ip)),
  );
  // All of them are named, so that stopping or declaring one renames no other.
  const named = open.size === 0 ? [] : yield* namedApart(yield* addingHosts(record, machines));
  return {
    candidates: named.filter(({ machine }) => open.has(machine)),
    unaddressed: yield* addingHosts(record, unaddressed),
  };
}

const unaccountedIn = memoise((record: DeclaredState) => new Lazy({ start: () => findUnaccounted(record) }));

export function candidatesIn(record: DeclaredState): readonly StateMachine[] {
  return unaccountedIn(record).get().candidates;
}

export function* machinesOf(records: readonly DeclaredState[], kind: keyof Unaccounted): Steps<StateMachine[]> {
  const machines: StateMachine[] = [];
  for (const record of records) {
    yield;
    for (const each of (yield* unaccountedIn(record).steps())[kind]) machines.push(each);
  }
  return machines;
}

export interface Machines {
  readonly candidates: Lookup<StateMachine>;
  /** By address. */
  readonly unaddressed: Lookup<StateMachine>;
  /** The candidates that no host in another state declares either, by `keyOfPlace`. */
  readonly undeclared: Lookup<StateMachine>;
}

function keyOfPlace({ state, machine }: StateMachine): string {
  return `${state.id}\0${machine.address}`;
}

export const NO_MACHINES: Machines = {
  candidates: new Lookup(({ machine }) => keysOfMachine(machine)),
  unaddressed: new Lookup(({ machine }) => machine.ips),
  undeclared: new Lookup((each) => [keyOfPlace(each)]),
};

/** The same object for the same machine, so that an index can remove it again. */
export const adoptedHost = memoise(adopt);

/**
 * Looks again at the machines that share a key with a changed host, and says which began or ceased to be undeclared.
 * `hosts` has every declared host after the change.
 */
export function* updateMachines(
  previous: Machines,
  states: Change<DeclaredState>,
  hosts: Lookup<HostDeclaration>,
): Steps<{ machines: Machines; undeclared: Change<StateMachine> }> {
  const [gone, come] = [yield* machinesOf(states.removed, 'candidates'), yield* machinesOf(states.added, 'candidates')];
  const candidates = yield* previous.candidates.with({ removed: gone, added: come });

  const unaddressed = yield* previous.unaddressed.with({
    removed: yield* machinesOf(states.removed, 'unaddressed'),
    added: yield* machinesOf(states.added, 'unaddressed'),
  });

  const keys = new Set<string>();
  for (const record of previous === NO_MACHINES ? [] : [...states.removed, ...states.added]) {
    for (const host of record.hosts) for (const key of keysOfHost(host)) keys.add(key);
    yield;
  }
  const neighbours = yield* gathering(keys, (key) => candidates.get(key));
  const reviewed = yield* gathering([...come, ...neighbours], (each) => [each]);

  const wasUndeclared = (each: StateMachine): boolean => previous.undeclared.get(keyOfPlace(each)).includes(each);
  const change = {
    removed: [...(yield* gathering(gone, (each) => (wasUndeclared(each) ? [each] : [])))],
    added: [] as StateMachine[],
  };
  let count = 0;
  for (const each of reviewed) {
    const declared = isDeclared(
      each.machine,
      each.host.fields.environment,
      (key) => hosts.get(key),
      (host) => declares(host, each),
    );
    if (declared === wasUndeclared(each)) change[declared ? 'removed' : 'added'].push(each);
    if (isPause(count++)) yield;
  }
  return {
    machines: { candidates, unaddressed, undeclared: yield* previous.undeclared.with(change) },
    undeclared: change,
  };
}
