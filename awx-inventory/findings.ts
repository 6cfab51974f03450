// What the inventory has to rename or leave out. A request's options are not known here, so the whole fleet is judged.
import type { Application, ApplicationDeclaration, Catalog, Place } from '../fleet/catalog.js';
import { distinct, gathered, memoise, remembered } from '../fleet/collections.js';
import { someOf } from '../fleet/phrases.js';
import { hostKey } from '../core/model/declaration.js';
import { compareFindings, finding, type Finding } from '../core/model/findings.js';
import { DEFAULT_FIELDS, labelField, NAMED_FIELDS, WHOLE_APPLICATION } from './group-fields.js';
import { CONFLICT_GROUP } from './group-names.js';
import {
  arrangeGroups,
  alikeHostsOf,
  valuesOf,
  type AlikeHosts,
  isNamedAfterParent,
  NAMED_LIKE_HOST,
  sameHostSets,
  type Grouping,
  type FieldValue,
  type LeftOut,
} from './groups.js';
import { isMarker } from './unsafe.js';

const MAX_QUOTED = 80;

const markerHostsIn = memoise(({ members }: Application) => members.filter(({ hostname }) => isMarker(hostname)));

function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

function described({ field, value }: FieldValue): string {
  return `${field === WHOLE_APPLICATION ? 'application' : field.name} ${quoted(value)}`;
}

function listed(values: readonly FieldValue[]): string {
  return someOf(values, described);
}

function collisionAt(place: Place | undefined, message: string, fix: string): Finding {
  return finding('name-collision', { message, fix, state: place?.state.id, address: place?.address });
}

/** The first declaration that gives the value: an application's, if the host has it from there. */
function placeOf(fieldValue: FieldValue | undefined): Place | undefined {
  const member = fieldValue?.hostSets[0]?.[0];
  if (!fieldValue || !member) return undefined;
  const { field, value } = fieldValue;
  const gives = ({ fields }: ApplicationDeclaration): boolean =>
    [field.read({ ...member, fields })].flat().includes(value);
  return member.join.applications.find(gives) ?? member.declaration;
}

function renamed({ collisions, names }: Grouping): Finding[] {
  return [...collisions].flatMap(([name, rivals]) => {
    const all = listed(rivals);
    return rivals.map((fieldValue) =>
      collisionAt(
        placeOf(fieldValue),
        `The Ansible group of ${described(fieldValue)} is ${names.get(fieldValue)}, because ${all} would share the name ${name}.`,
        'Spell them alike if they mean the same. Otherwise rename one, or use the name with the suffix in plays.',
      ),
    );
  });
}

function omitted({ name, isBare, reason, values }: LeftOut): Finding {
  const group = isBare ? `With group_names=both, the Ansible group ${quoted(name)}` : `The Ansible group ${name}`;
  const rename = reason === NAMED_LIKE_HOST ? 'the host or the value' : 'the value';
  const fix = isBare ? `Use the prefixed group in plays, or rename ${rename}.` : `Rename ${rename}.`;
  return collisionAt(placeOf(values[0]), `${group} of ${listed(values)} is left out: ${reason}.`, fix);
}

function sameHosts(a: FieldValue, b: FieldValue): boolean {
  if (sameHostSets(a, b)) return true;
  const hostsOf = ({ hostSets }: FieldValue): Set<string> =>
    new Set(hostSets.flat().map(({ hostname }) => hostKey(hostname)));
  const [ours, theirs] = [hostsOf(a), hostsOf(b)];
  return ours.size === theirs.size && [...ours].every((host) => theirs.has(host));
}

function merged({ bare, names }: Grouping): Finding[] {
  const findings: Finding[] = [];
  for (const [name, values] of bare) {
    const [first, ...others] = values.filter((each) => !isNamedAfterParent(each));
    if (!first || others.every((other) => sameHosts(first, other))) continue;
    const message = `With group_names=both, the Ansible group ${quoted(name)} holds the hosts of ${listed(values)}, which differ.`;
    const children = distinct(values.map((fieldValue) => names.get(fieldValue))).join(' or ');
    findings.push(collisionAt(placeOf(first), message, `Use ${children} in plays, or rename one of the values.`));
  }
  return findings;
}

function reservedHostnames(catalog: Catalog): Finding[] {
  const markers = catalog.applications.flatMap(markerHostsIn).map(({ hostname, declaration }) => {
    const message = `Host ${hostname} is left out of the inventory: Ansible reserves names that start "__ansible_".`;
    return collisionAt(declaration, message, 'Rename the host.');
  });
  const rivals = catalog.membersNamed(CONFLICT_GROUP).filter(({ hostname }) => hostname === CONFLICT_GROUP);
  const message = `The Ansible group ${CONFLICT_GROUP} is left out: ${NAMED_LIKE_HOST}.`;
  return [...markers, ...rivals.map(({ declaration }) => collisionAt(declaration, message, 'Rename the host.'))];
}

/** Each label is looked up only where it occurs: a fleet may have as many keys as hosts. */
function valuesOfEveryField(hostSets: readonly AlikeHosts[]): FieldValue[] {
  const labelled = new Map<string, AlikeHosts[]>();
  for (const hostSet of hostSets) {
    for (const key in hostSet[0].fields.labels) remembered(labelled, key, () => []).push(hostSet);
  }
  return [
    ...[WHOLE_APPLICATION, ...NAMED_FIELDS].flatMap((field) => valuesOf(field, hostSets)),
    ...[...labelled].flatMap(([key, some]) => valuesOf(labelField(key), some)),
  ];
}

/** Bare names are judged for the default fields only: among labels, values such as `true` repeat in every fleet. */
export const inventoryFindings = memoise((catalog: Catalog): readonly Finding[] => {
  const values = valuesOfEveryField(gathered(catalog.applications, ({ members }) => alikeHostsOf(members)));
  const bare = values.filter(({ field }) => DEFAULT_FIELDS.includes(field));
  const isHost = (name: string): boolean => catalog.membersNamed(name).some(({ hostname }) => hostname === name);
  const grouping = arrangeGroups(values, bare, isHost);
  const findings = [renamed(grouping), grouping.leftOut.map(omitted), merged(grouping), reservedHostnames(catalog)];
  return findings.flat().sort(compareFindings);
});
