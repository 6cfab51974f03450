// Which application a host belongs to, and what it inherits.
import type { ApplicationFields, HostFields, SharedFields } from '../core/model/declaration.js';
import { JOIN_STEPS, type JoinStep } from '../core/model/joining.js';
import { textMap } from '../core/model/read-fields.js';
import type { Verdict } from '../core/model/resources.js';
import { compareText } from '../core/model/values.js';
import { agreement, sameValue } from './agreement.js';
import type { Application, ApplicationDeclaration, HostDeclaration, Join, Member, Place } from './catalog.js';
import { distinct, groupBy, memoise, remembered } from './collections.js';
import { compareMembers, comparePlaces } from './order.js';
import { isPause, sorting, type Steps } from './steps.js';

type Declarations = readonly ApplicationDeclaration[];

const MISSING: Join = { outcome: 'missing', applications: [], steps: [], agreed: undefined };

const SHARES: Record<JoinStep, (host: HostDeclaration, application: ApplicationDeclaration) => boolean> = {
  module: (host, application) => host.state.id === application.state.id && host.module === application.module,
  state: (host, application) => host.state.id === application.state.id,
  environment: (host, application) => host.fields.environment === application.fields.environment,
  zone: (host, application) => host.fields.zone === application.fields.zone,
};

export function nameDifferentEnvironments(a: SharedFields, b: SharedFields): boolean {
  return a.environment !== undefined && b.environment !== undefined && a.environment !== b.environment;
}

export function isCandidate(host: HostDeclaration, application: ApplicationDeclaration): boolean {
  if (SHARES.state(host, application)) return !nameDifferentEnvironments(host.fields, application.fields);
  if (host.inheritsEnvironment) return false;
  return application.fields.environment === undefined || SHARES.environment(host, application);
}

/** The step at which a candidate was dropped. */
export function stepFailed({ declaration, join }: Member, application: ApplicationDeclaration): JoinStep | undefined {
  return join.steps.find((step) => !SHARES[step](declaration, application));
}

function narrow(host: HostDeclaration, among: readonly ApplicationDeclaration[]): Join {
  let applications = among.filter((application) => isCandidate(host, application));
  if (applications.length === 0) return MISSING;
  const steps: JoinStep[] = [];
  for (const step of JOIN_STEPS) {
    const left = applications.filter((application) => SHARES[step](host, application));
    if (left.length === 0) continue;
    applications = left;
    steps.push(step);
  }
  const fields = applications.map((application) => application.fields);
  if (fields.every((each) => sameValue(each, fields[0])))
    return { outcome: 'joined', applications, steps, agreed: fields[0] };
  return { outcome: 'ambiguous', applications, steps, agreed: fields.reduce(agreement) };
}

const byEnvironment = memoise((all: Declarations) => groupBy(all, ({ fields }) => fields.environment));
const byZone = memoise((all: Declarations) => groupBy(all, ({ fields }) => fields.zone));
const joinsAmong = memoise((_all: Declarations) => new Map<string, Join>());

/** The same as `narrow`, for declarations that are equally near. Of thousands, it looks only at those that can be left. */
function narrowEquals(host: HostDeclaration, among: Declarations = []): Join {
  if (among.length < 2) return narrow(host, among);
  const { environment, zone } = host.fields;
  const unnamed = environment === undefined ? among : byEnvironment(among).get(undefined);
  const inEnvironment = byEnvironment(among).get(environment) ?? unnamed ?? [];
  const left = byZone(inEnvironment).get(zone) ?? inEnvironment;
  const traits = `${environment === undefined} ${host.inheritsEnvironment}`;
  return remembered(joinsAmong(left), traits, () => narrow(host, left));
}

function moduleOf({ state, module }: Place): string {
  return `${state.id}\0${module}`;
}

/** Joins hosts to the applications of one name. Hosts that are placed alike get one and the same answer. */
export function joiner(applications: readonly ApplicationDeclaration[]): (host: HostDeclaration) => Join {
  const byState = groupBy(applications, ({ state }) => state.id);
  const byModule = groupBy(applications, moduleOf);
  const joins = new Map<string, Join>();

  /** A candidate in the host's own module always wins, and then one in its own state, so the rest need no look. */
  function nearestFirst(host: HostDeclaration, traits: string): Join {
    const inModule = narrowEquals(host, byModule.get(moduleOf(host)));
    if (inModule !== MISSING) return inModule;
    const { id } = host.state;
    const inState = remembered(joins, `${traits}\0${id}`, () => narrowEquals(host, byState.get(id)));
    return inState === MISSING ? remembered(joins, traits, () => narrowEquals(host, applications)) : inState;
  }

  return (host) => {
    const traits = `${host.fields.environment ?? ''}\0${host.fields.zone ?? ''}\0${host.inheritsEnvironment}`;
    return remembered(joins, `${traits}\0${moduleOf(host)}`, () => nearestFirst(host, traits));
  };
}

function inherit(host: HostFields, inherited: ApplicationFields | undefined): ApplicationFields {
  const { project, service, application, environment, zone } = host;
  const merged = Object.entries({ ...inherited?.labels, ...host.labels });
  const labels = textMap(merged.sort(([a], [b]) => compareText(a, b)));
  const own = { ...(environment && { environment }), ...(zone && { zone }), ...(labels && { labels }) };
  const fields = { project, service, application, ...inherited, ...own };
  return inherited && sameValue(fields, inherited) ? inherited : fields;
}

/** A held application gives way to a live one, unless their environments or zones differ. */
function standing(applications: ApplicationDeclaration[]): ApplicationDeclaration[] {
  if (!applications.some(({ held }) => held)) return applications;
  const site = ({ fields }: ApplicationDeclaration): string => JSON.stringify([fields.environment, fields.zone]);
  const live = new Set(applications.filter(({ held }) => !held).map(site));
  return applications.filter((application) => !application.held || !live.has(site(application)));
}

/** Whether all that decides a host's join and inherited fields is the same. It may miss equal labels. */
function placedAlike(a: HostDeclaration, b: HostDeclaration): boolean {
  if (a.state !== b.state || a.module !== b.module || a.held !== b.held) return false;
  return (
    a.fields.environment === b.fields.environment &&
    a.inheritsEnvironment === b.inheritsEnvironment &&
    a.fields.zone === b.fields.zone &&
    a.fields.labels === b.fields.labels
  );
}

/** Joins a host to a live application, else to a held one that gave way, else to one that only other states removed. */
function fallingBack(all: ApplicationDeclaration[], served: ApplicationDeclaration[]): (host: HostDeclaration) => Join {
  const joinServed = joiner(served);
  if (served.length === all.length) return joinServed;
  const joinHeld = joiner(all.filter(({ removed }) => !removed));
  const joinRemoved = joiner(all.filter(({ removed }) => removed));
  return (host) => {
    let join = joinServed(host);
    if (join === MISSING) join = joinHeld(host);
    if (join !== MISSING) return join;
    join = joinRemoved(host);
    return join.applications[0]?.state === host.state ? MISSING : join;
  };
}

/** Joins all that is declared under one name. Members of `previous` are kept where nothing changed for them. */
export function* joiningApplication(
  applications: readonly ApplicationDeclaration[],
  hosts: readonly HostDeclaration[],
  verdictOn: (host: HostDeclaration) => Verdict | undefined,
  previous: readonly Member[],
): Steps<Pick<Application, 'declarations' | 'members'>> {
  const all = applications.toSorted(comparePlaces);
  const served = standing(all.filter(({ removed }) => !removed));
  const joinOf = fallingBack(all, served);
  const shared = new Map<Join, Map<string, ApplicationFields>>();
  const kept = new Map(previous.map((member) => [member.declaration, member]));
  let last: Member | undefined;

  function joined(declaration: HostDeclaration): Pick<Member, 'fields' | 'join'> {
    const { environment, zone, labels } = declaration.fields;
    const join = joinOf(declaration);
    const variants = remembered(shared, join, () => new Map<string, ApplicationFields>());
    const variant = JSON.stringify([environment, zone, labels]);
    return { join, fields: remembered(variants, variant, () => inherit(declaration.fields, join.agreed)) };
  }

  function memberOf(declaration: HostDeclaration, verdict: Member['verdict']): Member {
    const { hostname, status = 'active' } = declaration.fields;
    const ip = verdict === 'address-taken' ? undefined : declaration.fields.ip;
    // Most hosts are placed like the one before. Joining each would add about a quarter to building a large catalog.
    const { fields, join } = last && placedAlike(last.declaration, declaration) ? last : joined(declaration);
    return (last = { hostname, ip, status, verdict, fields, join, declaration });
  }

  const members: Member[] = [];
  for (const host of hosts) {
    const [verdict, before] = [verdictOn(host), kept.get(host)];
    if (verdict !== 'replaced') members.push(before && before.verdict === verdict ? before : memberOf(host, verdict));
    if (isPause(members.length)) yield;
  }
  const removed = all.filter((each) => each.removed);
  const needed = removed.length > 0 ? joinedBy(members) : undefined;
  return {
    declarations: served.concat(removed.filter((each) => needed?.has(each))),
    members: yield* sorting(members, compareMembers),
  };
}

/** The applications that some members have joined. */
export function joinedBy(members: readonly Member[]): Set<ApplicationDeclaration> {
  return new Set(distinct(members.map(({ join }) => join)).flatMap((join) => join.applications));
}
