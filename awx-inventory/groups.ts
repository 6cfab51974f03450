// Which groups there are, and who is in them. Work is per cohort, not per host.
import type { Member } from '../fleet/catalog.js';
import { groupBy } from '../fleet/collections.js';
import type { GroupField } from './group-fields.js';
import { bareNameProblem, nameGroups, type Subject } from './group-names.js';

/** Members that no field can tell apart: most often all the hosts of an application. */
export type Cohort = readonly [Member, ...Member[]];

/** One value of one field, and who has it. */
export interface Holding extends Subject {
  readonly field: GroupField;
  readonly value: string;
  readonly cohorts: Cohort[];
}

export interface Grouping {
  /** Each holding's prefixed name, whether or not that group is left out. */
  readonly names: ReadonlyMap<Holding, string>;
  readonly collisions: ReadonlyMap<string, readonly Holding[]>;
  readonly prefixed: ReadonlyMap<string, Holding>;
  /** Values as they are written. */
  readonly bare: ReadonlyMap<string, readonly Holding[]>;
  readonly leftOut: readonly LeftOut[];
}

export interface LeftOut {
  readonly name: string;
  readonly isBare: boolean;
  readonly reason: string;
  readonly holdings: readonly Holding[];
}

function alike(a: Member, b: Member): boolean {
  return a.status === b.status && a.declaration.state === b.declaration.state;
}

/** It compares with the last of the same fields only: a cohort that is split gives the same groups. */
export function cohortsOf(members: readonly Member[]): Cohort[] {
  const cohorts: Cohort[] = [];
  const latest = new Map<Member['fields'], [Member, ...Member[]]>();
  for (const member of members) {
    const cohort = latest.get(member.fields);
    if (cohort && alike(cohort[0], member)) {
      cohort.push(member);
      continue;
    }
    const fresh: [Member] = [member];
    latest.set(member.fields, fresh);
    cohorts.push(fresh);
  }
  return cohorts;
}

export function holdingsOf(field: GroupField, cohorts: readonly Cohort[]): Holding[] {
  const holdings = new Map<string, Holding>();

  function hold(value: string | undefined, cohort: Cohort): void {
    if (!value) return;
    const known = holdings.get(value);
    if (known) known.cohorts.push(cohort);
    else holdings.set(value, { prefix: field.prefix, parts: field.parts(value), field, value, cohorts: [cohort] });
  }

  for (const cohort of cohorts) {
    const values = field.read(cohort[0]);
    if (typeof values === 'object') for (const value of values) hold(value, cohort);
    else hold(values, cohort);
  }
  return [...holdings.values()];
}

export function sameCohorts(a: Holding, b: Holding): boolean {
  return a.cohorts.length === b.cohorts.length && a.cohorts.every((cohort, at) => cohort === b.cohorts[at]);
}

/**
 * Whether a service is named after its own project, or an application after its own service or project. That is one
 * name for one family of hosts, and its bare group is just the wider field's.
 */
export function isNamedAfterParent({ field, value, cohorts }: Holding): boolean {
  if (field.name !== 'service' && field.name !== 'application') return false;
  return cohorts.every(
    ([{ fields }]) => fields.project === value || (field.name === 'application' && fields.service === value),
  );
}

/** Ansible would set the host's variables on the group, and so send every member to that one machine. */
export const NAMED_LIKE_HOST = 'a host has that name';

/** `alsoBare` are those of the holdings whose values are to be groups as they are written. */
export function arrangeGroups(
  holdings: readonly Holding[],
  alsoBare: readonly Holding[],
  isHost: (name: string) => boolean,
): Grouping {
  const { names, collisions } = nameGroups(holdings);
  const leftOut: LeftOut[] = [];

  const prefixed = new Map<string, Holding>();
  for (const [holding, name] of names) {
    if (isHost(name)) leftOut.push({ name, isBare: false, reason: NAMED_LIKE_HOST, holdings: [holding] });
    else prefixed.set(name, holding);
  }

  function problemWith(name: string): string | undefined {
    if (isHost(name)) return NAMED_LIKE_HOST;
    // This also rules out cycles: a bare group is never a child, and a prefixed one never a parent.
    if (prefixed.has(name) || collisions.has(name)) return 'that is the prefixed name of another value';
    return bareNameProblem(name);
  }

  const bare = groupBy(alsoBare, ({ value }) => value);
  for (const [name, namesakes] of bare) {
    const reason = problemWith(name);
    if (!reason) continue;
    leftOut.push({ name, isBare: true, reason, holdings: namesakes });
    bare.delete(name);
  }
  return { names, collisions, prefixed, bare, leftOut };
}
