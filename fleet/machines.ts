// Which virtual machines no host declares, kept up to date one change at a time.
import { hostKey, type HostFields } from '../core/model/declaration.js';
import { canonicalIp } from '../core/model/formats.js';
import type { Machine } from '../core/model/resources.js';
import { adopt, addressAsHostname, nameAsHostname, uniqueHostname } from './adopt.js';
import type { HostDeclaration, StateMachine, DeclaredState } from './catalog.js';
import { distinct, remembered } from './collections.js';
import { Lookup, type Change } from './lookup.js';
import { isPause, type Steps } from './steps.js';

/** A running machine that no host declares. */
interface Stray {
  readonly of: StateMachine;
  /** The hostname that it gets unless somebody else has it too. */
  readonly wanted: string;
}

interface Adoption {
  readonly wanted: string;
  readonly host: HostDeclaration;
}

export interface Machines {
  readonly byClue: Lookup<StateMachine>;
  readonly strays: Lookup<Stray>;
  readonly adoptions: Lookup<Adoption>;
}

export const NO_MACHINES: Machines = {
  byClue: new Lookup(({ machine }) => machineClues(machine)),
  strays: new Lookup(({ wanted }) => [hostKey(wanted)]),
  adoptions: new Lookup(({ wanted }) => [hostKey(wanted)]),
};

/** What a host and its machine can be matched by. The kinds share one index, so a hit is only a candidate. */
export function hostClues({ hostname, ip, instance_id }: HostFields): string[] {
  return distinct([hostKey(hostname), ip && canonicalIp(ip), instance_id]);
}

export function machineClues(machine: Machine): string[] {
  return distinct([nameKey(machine), ...machine.ips.map(canonicalIp), ...machine.ids]);
}

function nameKey(machine: Machine): string | undefined {
  const name = nameAsHostname(machine);
  return name && hostKey(name);
}

export function declares({ hostname, ip, instance_id }: HostFields, machine: Machine): boolean {
  if (instance_id !== undefined && machine.ids.includes(instance_id)) return true;
  if (hostKey(hostname) === nameKey(machine)) return true;
  return ip !== undefined && machine.ips.some((each) => canonicalIp(each) === canonicalIp(ip));
}

/** Whether a live machine is a held one again, moved to another address or state. */
function succeeds({ machine: live }: StateMachine, { machine: held }: StateMachine): boolean {
  if (live.held || nameKey(live) !== nameKey(held)) return false;
  return live.ids.some((id) => held.ids.includes(id)) || live.ips.some((ip) => held.ips.includes(ip));
}

/** A held machine that was replaced within its own state counts for nothing. */
function standingMachines(machines: readonly StateMachine[]): readonly StateMachine[] {
  if (!machines.some(({ machine }) => machine.held)) return machines;
  const live = new Set(machines.filter(({ machine }) => !machine.held).map(({ machine }) => machine.address));
  return machines.filter(({ machine }) => !machine.held || !live.has(machine.address));
}

function* withoutOwn(machines: readonly StateMachine[], { hosts }: DeclaredState): Steps<readonly StateMachine[]> {
  if (machines.length === 0) return machines;
  const declared = new Set<string>();
  for (const [at, { fields }] of hosts.entries()) {
    declared.add(`name ${hostKey(fields.hostname)}`);
    if (fields.ip) declared.add(`ip ${canonicalIp(fields.ip)}`);
    if (isPause(at)) yield;
  }
  return machines.filter(
    ({ machine }) =>
      !declared.has(`name ${nameKey(machine)}`) && !machine.ips.some((ip) => declared.has(`ip ${canonicalIp(ip)}`)),
  );
}

const watched = {
  adopting: new WeakMap<DeclaredState, readonly StateMachine[]>(),
  reporting: new WeakMap<DeclaredState, readonly StateMachine[]>(),
};

/**
 * The machines of a state that are worth an index, as the same objects each time. Most have a host beside them, and
 * can never be strays; those matter only to adoption, which must know every name that is taken.
 */
export function* machinesToWatch(record: DeclaredState, adopting: boolean): Steps<readonly StateMachine[]> {
  const known = adopting ? watched.adopting : watched.reporting;
  let machines = known.get(record);
  if (machines) return machines;
  machines = standingMachines(record.machines);
  if (!adopting) machines = yield* withoutOwn(machines, record);
  known.set(record, machines);
  return machines;
}

function givesWay(each: StateMachine, byClue: Lookup<StateMachine>): boolean {
  if (!each.machine.held) return false;
  // A successor shares an id or an address, so the thousands that may share the name need no look.
  const clues = distinct([...each.machine.ips.map(canonicalIp), ...each.machine.ids]);
  return clues.some((clue) => byClue.get(clue).some((other) => succeeds(other, each)));
}

function isStray(each: StateMachine, byClue: Lookup<StateMachine>, hosts: Lookup<HostDeclaration>): boolean {
  const { machine } = each;
  if (!machine.running) return false;
  const declared = machineClues(machine).some((clue) =>
    hosts.get(clue).some(({ fields }) => declares(fields, machine)),
  );
  return !declared && !givesWay(each, byClue);
}

/** Gives a stray its own name, or its address where the name is missing or repeats. */
function namer(byClue: Lookup<StateMachine>): (machine: Machine) => string {
  const repeats = new Map<string, boolean>();
  const isRepeated = (key: string): boolean =>
    byClue.get(key).filter((each) => nameKey(each.machine) === key && !givesWay(each, byClue)).length > 1;
  return (machine) => {
    const name = nameAsHostname(machine);
    if (name === undefined) return addressAsHostname(machine);
    const key = hostKey(name);
    const isShared = byClue.get(key).length > 1 && remembered(repeats, key, () => isRepeated(key));
    return isShared ? addressAsHostname(machine) : name;
  };
}

function adoptionsOf(key: string, strays: Lookup<Stray>, hosts: Lookup<HostDeclaration>): Adoption[] {
  const rivals = strays.get(key);
  const taken = rivals.length > 1 || hosts.get(key).some(({ fields }) => hostKey(fields.hostname) === key);
  return rivals.map(({ of, wanted }) => ({ wanted, host: adopt(of, taken ? uniqueHostname(wanted, of) : wanted) }));
}

function* cluesOf(hosts: readonly HostDeclaration[], machines: readonly StateMachine[]): Steps<Set<string>> {
  const clues = new Set<string>();
  for (const [at, each] of [...hosts, ...machines].entries()) {
    for (const clue of 'machine' in each ? machineClues(each.machine) : hostClues(each.fields)) clues.add(clue);
    if (isPause(at)) yield;
  }
  return clues;
}

/** A stray is filed under its name or under its address. */
function* straysOf(machines: ReadonlySet<StateMachine>, strays: Lookup<Stray>): Steps<Stray[]> {
  const found: Stray[] = [];
  const asked = new Set<string>();
  for (const [at, { machine }] of [...machines].entries()) {
    for (const key of [nameKey(machine), hostKey(addressAsHostname(machine))]) {
      if (key === undefined || asked.has(key)) continue;
      asked.add(key);
      for (const stray of strays.get(key)) if (machines.has(stray.of)) found.push(stray);
    }
    if (isPause(at)) yield;
  }
  return found;
}

interface MachineUpdate {
  readonly machines: Change<StateMachine>;
  readonly changedHosts: readonly HostDeclaration[];
  /** Every declared host, by its clues, after the change. */
  readonly hosts: Lookup<HostDeclaration>;
  readonly adopting: boolean;
}

/** Looks again at the machines that share a clue with what changed, and says which adopted hosts came and went. */
export function* updateMachines(
  previous: Machines,
  { machines, changedHosts, hosts, adopting }: MachineUpdate,
): Steps<{ machines: Machines; adopted: Change<HostDeclaration> }> {
  const byClue = yield* previous.byClue.with(machines);
  const isFirst = previous === NO_MACHINES;
  const clues = isFirst ? new Set<string>() : yield* cluesOf(changedHosts, [...machines.removed, ...machines.added]);
  const reviewed = new Set(machines.added);
  let count = 0;
  for (const clue of clues) {
    for (const each of byClue.get(clue)) reviewed.add(each);
    if (isPause(count++)) yield;
  }
  const removed = isFirst ? [] : yield* straysOf(new Set([...machines.removed, ...reviewed]), previous.strays);
  const added: Stray[] = [];
  const nameOf = namer(byClue);
  for (const each of reviewed) {
    if (isStray(each, byClue, hosts)) added.push({ of: each, wanted: nameOf(each.machine) });
    if (isPause(count++)) yield;
  }
  const strays = yield* previous.strays.with({ removed, added });

  const names = adopting ? distinct([...clues, ...[...removed, ...added].map(({ wanted }) => hostKey(wanted))]) : [];
  const ended = names.flatMap((key) => previous.adoptions.get(key));
  const begun: Adoption[] = [];
  for (const key of names) {
    for (const adoption of adoptionsOf(key, strays, hosts)) begun.push(adoption);
    if (isPause(count++)) yield;
  }
  return {
    machines: { byClue, strays, adoptions: yield* previous.adoptions.with({ removed: ended, added: begun }) },
    adopted: { removed: ended.map(({ host }) => host), added: begun.map(({ host }) => host) },
  };
}
