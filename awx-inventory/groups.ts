// Which groups there are, and who is in them. Work is for each set of alike hosts, not for each host.
import type { Vars } from '../core/model/declaration.js';
import { sameValue } from '../fleet/agreement.js';
import type { Member } from '../fleet/catalog.js';
import { groupBy, remembered } from '../fleet/collections.js';
import { type Steps } from '../fleet/steps.js';
import type { GroupField } from '../fleet/group-fields.js';
import { bareNameProblem, namingGroups, type Subject } from '../fleet/group-names.js';

/** Members that no field can tell apart: most often all the hosts of an application. */
export type AlikeHosts = readonly [Member, ...Member[]];

/** One value of one field, and who has it. */
export interface FieldValue extends Subject {
  readonly field: GroupField;
  readonly value: string;
  readonly hostSets: AlikeHosts[];
  /** Those of a declared `all`. */
  readonly vars?: Vars;
  readonly order?: readonly string[];
}

export interface Grouping {
  /** Each value's prefixed name, whether or not that group is left out. */
  readonly names: ReadonlyMap<FieldValue, string>;
  readonly collisions: ReadonlyMap<string, readonly FieldValue[]>;
  readonly prefixed: ReadonlyMap<string, FieldValue>;
  /** Values as they are written. */
  readonly bare: ReadonlyMap<string, readonly FieldValue[]>;
  readonly leftOut: readonly LeftOut[];
}

export interface LeftOut {
  readonly name: string;
  readonly isBare: boolean;
  readonly reason: string;
  readonly values: readonly FieldValue[];
}

function alike(a: Member, b: Member): boolean {
  return (
    a.status === b.status &&
    a.declaration.state === b.declaration.state &&
    sameValue(a.declaration.fields.groups, b.declaration.fields.groups)
  );
}

/** It compares with the last of the same fields only: a set that is split gives the same groups. */
export function alikeHostsOf(members: readonly Member[]): AlikeHosts[] {
  const hostSets: AlikeHosts[] = [];
  const latest = new Map<Member['fields'], [Member, ...Member[]]>();
  for (const member of members) {
    const hostSet = latest.get(member.fields);
    if (hostSet && alike(hostSet[0], member)) {
      hostSet.push(member);
      continue;
    }
    const fresh: [Member] = [member];
    latest.set(member.fields, fresh);
    hostSets.push(fresh);
  }
  return hostSets;
}

export function valuesOf(field: GroupField, hostSets: readonly AlikeHosts[]): FieldValue[] {
  const having = new Map<string, AlikeHosts[]>();
  for (const hostSet of hostSets) {
    const read = field.read(hostSet[0]);
    for (const value of typeof read === 'object' ? read : [read])
      if (value) remembered(having, value, () => []).push(hostSet);
  }
  return [...having].map(([value, own]) => ({
    prefix: field.prefix,
    parts: field.parts(value),
    field,
    value,
    hostSets: own,
  }));
}

export function sameHostSets(a: FieldValue, b: FieldValue): boolean {
  return a.hostSets.length === b.hostSets.length && a.hostSets.every((hostSet, at) => hostSet === b.hostSets[at]);
}

/**
 * Whether a service is named after its own project, or an application after its own service or project. That is one
 * name for one family of hosts, and its bare group is just the wider field's.
 */
export function isNamedAfterParent({ field, value, hostSets }: FieldValue): boolean {
  if (field.name !== 'service' && field.name !== 'application') return false;
  return hostSets.every(
    ([{ fields }]) => fields.project === value || (field.name === 'application' && fields.service === value),
  );
}

/** Ansible would set the host's variables on the group, and so send every member to that one machine. */
export const NAMED_LIKE_HOST = 'a host has that name';

/** `alsoBare` are those of the values that are to be groups as they are written. */
export function* arrangingGroups(
  values: readonly FieldValue[],
  alsoBare: readonly FieldValue[],
  isHost: (name: string) => boolean,
): Steps<Grouping> {
  const { names, collisions } = yield* namingGroups(values);
  const leftOut: LeftOut[] = [];

  const prefixed = new Map<string, FieldValue>();
  for (const [fieldValue, name] of names) {
    if (isHost(name)) leftOut.push({ name, isBare: false, reason: NAMED_LIKE_HOST, values: [fieldValue] });
    else prefixed.set(name, fieldValue);
    yield;
  }

  function problemWith(name: string): string | undefined {
    if (isHost(name)) return NAMED_LIKE_HOST;
    if (prefixed.has(name) || collisions.has(name)) return 'that is the prefixed name of another value';
    return bareNameProblem(name);
  }

  const bare = groupBy(alsoBare, ({ value }) => value);
  for (const [name, namesakes] of bare) {
    yield;
    const reason = problemWith(name);
    if (!reason) continue;
    leftOut.push({ name, isBare: true, reason, values: namesakes });
    bare.delete(name);
  }
  return { names, collisions, prefixed, bare, leftOut };
}
