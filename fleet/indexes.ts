// Carries a change of states through to the applications and hostnames that it touches, and no further.
import { hostKey } from '../core/model/declaration.js';
import { canonicalIp } from '../core/model/formats.js';
import { compareText } from '../core/model/values.js';
import type {
  Application,
  ApplicationDeclaration,
  HostDeclaration,
  Member,
  StateMachine,
  DeclaredState,
} from './catalog.js';
import { distinct, gathered } from './collections.js';
import { standingAmong } from './held.js';
import { joinApplication } from './join.js';
import { Lookup, type Change } from './lookup.js';
import { hostClues, NO_MACHINES, machinesToWatch, updateMachines, type Machines } from './machines.js';
import type { Steps } from './steps.js';

export interface Indexes {
  readonly declaredApplications: Lookup<ApplicationDeclaration>;
  /** Declared hosts by hostname, IP and instance id. */
  readonly hostsByClue: Lookup<HostDeclaration>;
  /** Declared and adopted hosts. */
  readonly hostsByApplication: Lookup<HostDeclaration>;
  readonly machines: Machines;
  /** By id. */
  readonly applications: readonly Application[];
  readonly membersByName: Lookup<Member>;
  readonly membersByIp: Lookup<Member>;
  /**
   * Whether `hostsByClue`, `machines` and `membersByIp` are still empty. They take half of a first build, and most
   * fleets need them only for findings, so targets need not wait for them.
   */
  readonly partial: boolean;
}

export const NO_INDEXES: Indexes = {
  declaredApplications: new Lookup(({ id }) => [id]),
  hostsByClue: new Lookup(({ fields }) => hostClues(fields)),
  hostsByApplication: new Lookup(({ applicationId }) => [applicationId]),
  machines: NO_MACHINES,
  applications: [],
  membersByName: new Lookup(({ hostname }) => [hostKey(hostname)]),
  membersByIp: new Lookup(({ ip }) => (ip ? [canonicalIp(ip) ?? ip] : [])),
  partial: false,
};

const NO_CHANGE = { removed: [], added: [] };

function partOf<Item>(
  states: Change<DeclaredState>,
  itemsOf: (record: DeclaredState) => readonly Item[],
): Change<Item> {
  return { removed: gathered(states.removed, itemsOf), added: gathered(states.added, itemsOf) };
}

function both<Item>({ removed, added }: Change<Item>): Item[] {
  return removed.concat(added);
}

/** Where an id is in a sorted list of applications, or would be. */
function positionOf(applications: readonly Application[], id: string): number {
  let [low, high] = [0, applications.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((applications[middle] as Application).id < id) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function findApplication(applications: readonly Application[], id: string): Application | undefined {
  const found = applications[positionOf(applications, id)];
  return found?.id === id ? found : undefined;
}

/** Puts applications in the place of their namesakes, and drops those with nothing left. */
function merged(applications: readonly Application[], fresh: Iterable<Application>): Application[] {
  const result: Application[] = [];
  let next = 0;
  const keepUpTo = (end: number): void => {
    while (next < end) result.push(applications[next++] as Application);
  };
  for (const application of [...fresh].sort((a, b) => compareText(a.id, b.id))) {
    keepUpTo(positionOf(applications, application.id));
    if (applications[next]?.id === application.id) next++;
    if (application.declarations.length + application.members.length > 0) result.push(application);
  }
  keepUpTo(applications.length);
  return result;
}

type Matching = Pick<Indexes, 'hostsByClue' | 'machines'> & { adopted: Change<HostDeclaration> };

function* match(previous: Indexes, states: Change<DeclaredState>, adopting: boolean): Steps<Matching> {
  const hosts = partOf(states, (record) => record.hosts);
  const hostsByClue = yield* previous.hostsByClue.with(hosts);
  const machines = {
    removed: yield* machinesOf(states.removed, adopting),
    added: yield* machinesOf(states.added, adopting),
  };
  const update = { machines, changedHosts: both(hosts), hosts: hostsByClue, adopting };
  return { hostsByClue, ...(yield* updateMachines(previous.machines, update)) };
}

function* machinesOf(records: readonly DeclaredState[], adopting: boolean): Steps<StateMachine[]> {
  const machines: StateMachine[] = [];
  for (const record of records) {
    yield;
    for (const each of yield* machinesToWatch(record, adopting)) machines.push(each);
  }
  return machines;
}

/** Fills in what a first build left for later. */
export function* completeIndexes(indexes: Indexes, states: readonly DeclaredState[]): Steps<Indexes> {
  const { hostsByClue, machines } = yield* match(NO_INDEXES, { removed: [], added: states }, false);
  const members = gathered(indexes.applications, (application) => application.members);
  const membersByIp = yield* indexes.membersByIp.with({ removed: [], added: members });
  return { ...indexes, hostsByClue, machines, membersByIp, partial: false };
}

/** `previous` must not be partial. */
export function* updateIndexes(previous: Indexes, states: Change<DeclaredState>, adopting: boolean): Steps<Indexes> {
  const declared = partOf(states, (record) => record.applications);
  const declaredApplications = yield* previous.declaredApplications.with(declared);
  const hosts = partOf(states, (record) => record.hosts);
  const changedHosts = both(hosts);
  const isFirst = previous === NO_INDEXES;
  const partial = isFirst && !adopting && !changedHosts.some(({ held }) => held);
  const { hostsByClue, machines, adopted } = yield* match(previous, partial ? NO_CHANGE : states, adopting);
  const hostsByApplication = yield* (yield* previous.hostsByApplication.with(hosts)).with(adopted);

  const redeclared = new Set(both(declared).map(({ id }) => id));
  const heldNamesakes = isFirst
    ? []
    : distinct(changedHosts.map(({ fields }) => hostKey(fields.hostname))).flatMap((key) =>
        hostsByClue.get(key).filter(({ held }) => held),
      );
  const affected = new Set(redeclared);
  for (const { applicationId } of changedHosts.concat(both(adopted), heldNamesakes)) affected.add(applicationId);

  const fresh = new Map<string, Application>();
  const members = { removed: [] as Member[], added: [] as Member[] };
  const stands = standingAmong(hostsByClue, declaredApplications);
  for (const id of affected) {
    const before = findApplication(previous.applications, id)?.members ?? [];
    const standing = hostsByApplication.get(id).filter(stands);
    const application = joinApplication(id, declaredApplications.get(id), standing, redeclared.has(id) ? [] : before);
    fresh.set(id, application);
    const left = new Set(before);
    for (const member of application.members) if (!left.delete(member)) members.added.push(member);
    for (const member of left) members.removed.push(member);
    yield;
  }
  const membersByName = yield* previous.membersByName.with(members);
  const membersByIp = yield* previous.membersByIp.with(partial ? NO_CHANGE : members);

  // What a view says of an application can depend on the others on its hosts, so those get a new identity too.
  const touchedNames = isFirst ? [] : distinct(both(members).map(({ hostname }) => hostKey(hostname)));
  for (const { declaration } of touchedNames.flatMap((key) => membersByName.get(key))) {
    const id = declaration.applicationId;
    const neighbour = fresh.has(id) ? undefined : findApplication(previous.applications, id);
    if (neighbour) fresh.set(id, { ...neighbour });
  }
  const applications = merged(previous.applications, fresh.values());
  return {
    declaredApplications,
    hostsByClue,
    hostsByApplication,
    machines,
    applications,
    membersByName,
    membersByIp,
    partial,
  };
}
