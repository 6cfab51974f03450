// Carries a change of states through to the applications and hostnames that it touches, and no further.
import { hostKey } from '../core/model/declaration.js';
import { canonicalIp } from '../core/model/formats.js';
import type { Discovery, HostVerdict, Verdict } from '../core/model/resources.js';
import { compareText } from '../core/model/values.js';
import type { Application, ApplicationDeclaration, DeclaredState, HostDeclaration, Member } from './catalog.js';
import { gathered } from './collections.js';
import { heldVerdicts, unreadVerdicts } from './held.js';
import { joiningApplication } from './join.js';
import { Lookup, type Change } from './lookup.js';
import {
  adoptedHost,
  keysOfHost,
  keysOfMachine,
  machinesOf,
  NO_MACHINES,
  updateMachines,
  type Machines,
} from './machines.js';
import { gathering, Lazy, mapping, type Steps } from './steps.js';

interface Matches {
  /** Declared and adopted hosts, by `keysOfHost`. */
  readonly hosts: Lookup<HostDeclaration>;
  readonly machines: Machines;
  /** The adopted hosts that came and went with the last change. */
  readonly adopted: Change<HostDeclaration>;
}

export interface Indexes {
  readonly declaredApplications: Lookup<ApplicationDeclaration>;
  /** Declared and adopted hosts. */
  readonly hostsByApplication: Lookup<HostDeclaration>;
  /** Those that came with the answer, by `keyOfVerdict`. */
  readonly verdicts: ReadonlyMap<string, HostVerdict>;
  readonly unread: ReadonlySet<string>;
  /** By id. */
  readonly applications: readonly Application[];
  readonly membersByName: Lookup<Member>;
  // Unless hosts are adopted or held, only findings need these two, and they would add a fifth to a restart.
  readonly matches: Lazy<Matches>;
  readonly membersByIp: Lazy<Lookup<Member>>;
}

const NO_CHANGE = { removed: [], added: [] };
const NO_NAMESAKES: Application['namesakes'] = new Map();

export const NO_INDEXES: Indexes = {
  declaredApplications: new Lookup(({ id }) => [id]),
  hostsByApplication: new Lookup(({ applicationId }) => [applicationId]),
  verdicts: new Map(),
  unread: new Set(),
  applications: [],
  membersByName: new Lookup(({ hostname }) => [hostKey(hostname)]),
  matches: new Lazy<Matches>({ value: { hosts: new Lookup(keysOfHost), machines: NO_MACHINES, adopted: NO_CHANGE } }),
  membersByIp: new Lazy({ value: new Lookup<Member>(({ ip }) => (ip ? [canonicalIp(ip) ?? ip] : [])) }),
};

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

function* match(previous: Matches, states: Change<DeclaredState>, adopting: boolean): Steps<Matches> {
  const declared = yield* previous.hosts.with(partOf(states, (record) => record.hosts));
  const { machines, undeclared } = yield* updateMachines(previous.machines, states, declared);
  const { removed, added } = adopting ? undeclared : NO_CHANGE;
  const adopted = { removed: yield* mapping(removed, adoptedHost), added: yield* mapping(added, adoptedHost) };
  return { hosts: yield* declared.with(adopted), machines, adopted };
}

/** The applications of the hosts in doubt that share a name, an address or an id with what changed. */
function* neighboursInDoubt(
  known: Matches,
  hosts: readonly HostDeclaration[],
  states: Change<DeclaredState>,
  isInDoubt: (host: HostDeclaration) => boolean,
): Steps<Set<string>> {
  const candidates = yield* machinesOf(both(states), 'candidates');
  const unaddressed = yield* machinesOf(both(states), 'unaddressed');
  const keys = yield* gathering([...hosts, ...candidates, ...unaddressed], (each) =>
    'machine' in each ? keysOfMachine(each.machine) : keysOfHost(each),
  );
  return yield* gathering(keys, (key) =>
    known.hosts.get(key).flatMap((host) => (isInDoubt(host) ? host.applicationId : [])),
  );
}

/** The hosts that have some key in common with one whose state has become unreadable, or readable again. */
function judgedByReading({ hosts }: Matches, before: Indexes['unread'], after: Indexes['unread']): HostDeclaration[] {
  const toggled = new Set([...before, ...after].filter((id) => before.has(id) !== after.has(id)));
  if (toggled.size === 0) return [];
  return hosts
    .shared()
    .filter((sharing) => sharing.some(({ state }) => toggled.has(state.id)))
    .flat();
}

function keyOfVerdict(state: string, address: string, held: boolean, application: string): string {
  return JSON.stringify([state, address, held, application]);
}

function applicationsJudgedAnew(before: Indexes['verdicts'], after: Indexes['verdicts']): string[] {
  return [...before, ...after]
    .filter(([key]) => before.get(key)?.verdict !== after.get(key)?.verdict)
    .map(([, { application }]) => application);
}

/** Tells every application on some hosts, and every one that was joined again, who else is on its hosts. */
function* withNamesakes(
  previous: Indexes,
  joined: ReadonlyMap<string, Omit<Application, 'namesakes'>>,
  changed: readonly Member[],
  membersByName: Lookup<Member>,
): Steps<Application[]> {
  const names = yield* gathering(changed, ({ hostname }) => [hostKey(hostname)]);
  const neighbours = yield* gathering(names, (name) =>
    membersByName.get(name).map(({ declaration }) => declaration.applicationId),
  );
  const applications: Application[] = [];
  for (const id of new Set([...joined.keys(), ...neighbours])) {
    const { declarations, members } = (joined.get(id) ?? findApplication(previous.applications, id)) as Application;
    let namesakes: Map<string, readonly Member[]> | undefined;
    for (const { hostname } of members) {
      const all = membersByName.get(hostKey(hostname));
      if (all.length > 1) (namesakes ??= new Map()).set(hostKey(hostname), all);
    }
    applications.push({ id, declarations, members, namesakes: namesakes ?? NO_NAMESAKES });
    yield;
  }
  return applications;
}

export function* updateIndexes(
  previous: Indexes,
  states: Change<DeclaredState>,
  heading: Pick<Discovery, 'adopt_machines' | 'verdicts' | 'unread'>,
): Steps<Indexes> {
  const { adopt_machines: adopting, verdicts: given = [] } = heading;
  const unread = new Set(heading.unread);
  const isInDoubt = ({ held, state }: HostDeclaration): boolean => held || unread.has(state.id);
  const [matchesBefore, ipsBefore] = [yield* previous.matches.steps(), yield* previous.membersByIp.steps()];
  const matches = new Lazy({ start: () => match(matchesBefore, states, adopting) });
  const { adopted } = adopting ? yield* matches.steps() : { adopted: NO_CHANGE };

  const declared = partOf(states, (record) => record.applications);
  const declaredApplications = yield* previous.declaredApplications.with(declared);
  const hosts = partOf(states, (record) => record.hosts);
  const hostsByApplication = yield* (yield* previous.hostsByApplication.with(hosts)).with(adopted);
  const verdicts = new Map(
    given.map((each) => [keyOfVerdict(each.state, each.address, each.held, each.application), each]),
  );

  // A first build joins everything, and so need not look for the neighbours of what changed.
  const isFirst = previous === NO_INDEXES;
  const changedHosts = both(hosts).concat(both(adopted));
  const neighbours = isFirst ? [] : yield* neighboursInDoubt(matchesBefore, changedHosts, states, isInDoubt);
  const redeclared = new Set(both(declared).map(({ id }) => id));
  const affected = new Set([...redeclared, ...applicationsJudgedAnew(previous.verdicts, verdicts)]);
  for (const { applicationId } of changedHosts) affected.add(applicationId);
  for (const { applicationId } of judgedByReading(matchesBefore, previous.unread, unread)) affected.add(applicationId);
  for (const id of neighbours) affected.add(id);

  let judges: Record<'held' | 'unread', (host: HostDeclaration) => Verdict | undefined> | undefined;
  function verdictOn(host: HostDeclaration): Verdict | undefined {
    const { state, address, held, applicationId } = host;
    const known = verdicts.size > 0 ? verdicts.get(keyOfVerdict(state.id, address, held, applicationId)) : undefined;
    return known?.verdict ?? (isInDoubt(host) ? judges?.[held ? 'held' : 'unread'](host) : undefined);
  }

  const joined = new Map<string, Omit<Application, 'namesakes'>>();
  const members = { removed: [] as Member[], added: [] as Member[] };
  for (const id of affected) {
    const own = hostsByApplication.get(id);
    if (!judges && own.some(isInDoubt)) {
      const all = yield* matches.steps();
      judges = { held: heldVerdicts(all.hosts, all.machines), unread: unreadVerdicts(all.hosts, unread) };
    }
    const before = findApplication(previous.applications, id)?.members ?? [];
    const kept = redeclared.has(id) ? [] : before;
    const application = yield* joiningApplication(declaredApplications.get(id), own, verdictOn, kept);
    joined.set(id, { id, ...application });
    const left = new Set(before);
    for (const member of application.members) if (!left.delete(member)) members.added.push(member);
    for (const member of left) members.removed.push(member);
    yield;
  }
  const membersByName = yield* previous.membersByName.with(members);
  const fresh = yield* withNamesakes(previous, joined, isFirst ? [] : both(members), membersByName);
  return {
    declaredApplications,
    hostsByApplication,
    verdicts,
    unread,
    applications: merged(previous.applications, fresh),
    membersByName,
    matches,
    membersByIp: new Lazy({ start: () => ipsBefore.with(members) }),
  };
}
