// What the inventory has to rename or leave out. A request's options are not known here, so the whole fleet is judged.
import type { Application, ApplicationDeclaration, Catalog, Place } from '../fleet/catalog.js';
import { distinct, groupBy, memoise, remembered } from '../fleet/collections.js';
import { groupDeclarationsOf, selectGroups } from '../fleet/groups.js';
import { findHost } from '../fleet/hosts.js';
import { someOf } from '../fleet/phrases.js';
import { flatMapping, sorting, stepwise, type Steps } from '../fleet/steps.js';
import { hostKey, type ApplicationFields } from '../core/model/declaration.js';
import { compareFindings, finding, type Finding } from '../core/model/findings.js';
import { isMarker, isTemplate } from '../core/model/variables.js';
import { DEFAULT_FIELDS, labelField, NAMED_FIELDS, WHOLE_APPLICATION, WRITTEN } from '../fleet/group-fields.js';
import { CONFLICT_GROUP, CONTROL_NODE, UNGROUPED_GROUP } from '../fleet/group-names.js';
import {
  arrangingGroups,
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
import { hostnameProblem } from './hostnames.js';
import { valuesUnder, writtenOutlines, type Outline, type Outlines } from './outlines.js';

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
    [field === WRITTEN ? fields.groups : field.read({ ...member, fields })].flat().includes(value);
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

function hostsOf(values: Outline['values']): Set<string> {
  return new Set(values.flatMap(({ hostSets }) => hostSets.flat().map(({ hostname }) => hostKey(hostname))));
}

function sameHosts(a: FieldValue, b: FieldValue): boolean {
  if (sameHostSets(a, b)) return true;
  const [ours, theirs] = [hostsOf([a]), hostsOf([b])];
  return ours.size === theirs.size && [...ours].every((host) => theirs.has(host));
}

function merged({ bare, names }: Grouping, written: Outlines): Finding[] {
  const findings: Finding[] = [];
  for (const [name, values] of bare) {
    const [first, ...others] = values.filter((each) => !isNamedAfterParent(each));
    if (!first || written.has(name) || others.every((other) => sameHosts(first, other))) continue;
    const message = `With group_names=both, the Ansible group ${quoted(name)} holds the hosts of ${listed(values)}, which differ.`;
    const children = distinct(values.map((fieldValue) => names.get(fieldValue))).join(' or ');
    findings.push(collisionAt(placeOf(first), message, `Use ${children} in plays, or rename one of the values.`));
  }
  return findings;
}

/** Written groups that are left out, and those that share a name with a group of Kabang's that has other hosts. */
function displaced(
  catalog: Catalog,
  { prefixed, bare }: Grouping,
  written: Outlines,
  isHost: (name: string) => boolean,
): Finding[] {
  const declarations = groupBy(groupDeclarationsOf(catalog), ({ fields }) => fields.name);
  return [...written].flatMap(([name, { values, children }]) => {
    const place = declarations.get(name)?.[0] ?? placeOf(values[0] as FieldValue | undefined);
    const group = `Ansible group ${quoted(name)}`;
    if (isHost(name))
      return collisionAt(place, `The ${group} is left out: ${NAMED_LIKE_HOST}.`, 'Rename the host or the group.');
    const ours = prefixed.get(name);
    const rivals = ours ? [ours] : bare.get(name);
    if (!rivals || (ours && values.length + children.length === 0)) return [];
    const members = hostsOf(valuesUnder(written, name));
    const others = [...hostsOf(rivals)].filter((host) => !members.has(host));
    if (others.length === 0) return [];
    const which = `${someOf(others, String)} of ${listed(rivals)}`;
    return ours
      ? collisionAt(
          place,
          `The ${group} also holds ${which}, since Kabang makes a group of that name.`,
          'Rename the group.',
        )
      : collisionAt(
          place,
          `With group_names=both, the ${group} is the declared one, which lacks ${which}.`,
          'Use the prefixed group in plays, or rename the group.',
        );
  });
}

function* reservedHostnames(catalog: Catalog): Steps<Finding[]> {
  const markers = yield* flatMapping(catalog.applications, markerHostsIn);
  const suspects = [...markers.map(({ hostname }) => hostname), ...CONTROL_NODE];
  const hosts = distinct(suspects).flatMap((name) => {
    const host = findHost(catalog, name);
    const problem = host && hostnameProblem(host);
    const message = `Host ${name} is left out of the inventory: ${problem}.`;
    return problem ? host.members.map(({ declaration }) => collisionAt(declaration, message, 'Rename the host.')) : [];
  });
  const groups = [CONFLICT_GROUP, UNGROUPED_GROUP].flatMap((name) => {
    const rivals = catalog.membersNamed(name).filter(({ hostname }) => hostname === name);
    const message = `The Ansible group ${name} is left out: ${NAMED_LIKE_HOST}.`;
    return rivals.map(({ declaration }) => collisionAt(declaration, message, 'Rename the host.'));
  });
  return [...hosts, ...groups];
}

/** `vars` with such a key are refused when they are read. */
const templateKeysIn = memoise(({ declarations, members }: Application): Finding[] =>
  [...declarations, ...members.map(({ declaration }) => declaration)].flatMap((declaration) => {
    const { labels, metrics } = declaration.fields as ApplicationFields;
    return [...Object.keys(labels ?? {}), ...Object.keys(metrics ?? {})].filter(isTemplate).map((key) => {
      const message = `The key ${quoted(key)} is left out of the inventory: Ansible would run it as a template.`;
      return collisionAt(declaration, message, 'Rename the key.');
    });
  }),
);

/** Each label is looked up only where it occurs: a fleet may have as many keys as hosts. */
function* valuesOfEveryField(hostSets: readonly AlikeHosts[]): Steps<FieldValue[]> {
  const labelled = new Map<string, AlikeHosts[]>();
  for (const hostSet of hostSets) {
    for (const key in hostSet[0].fields.labels) remembered(labelled, key, () => []).push(hostSet);
  }
  return [
    ...(yield* flatMapping([WHOLE_APPLICATION, ...NAMED_FIELDS], (field) => valuesOf(field, hostSets))),
    ...(yield* flatMapping(labelled, ([key, some]) => valuesOf(labelField(key), some))),
  ];
}

/** Bare names are judged for the default fields only: among labels, values such as `true` repeat in every fleet. */
export const inventoryFindings = stepwise(function* (catalog: Catalog): Steps<readonly Finding[]> {
  const hostSets = yield* flatMapping(catalog.applications, ({ members }) => alikeHostsOf(members));
  const values = yield* valuesOfEveryField(hostSets);
  const bare = values.filter(({ field }) => DEFAULT_FIELDS.includes(field));
  const isHost = (name: string): boolean => catalog.membersNamed(name).some(({ hostname }) => hostname === name);
  const grouping = yield* arrangingGroups(values, bare, isHost);
  const written = writtenOutlines(valuesOf(WRITTEN, hostSets), selectGroups(catalog));
  const leftOut = grouping.leftOut.filter(({ name, isBare }) => !(isBare && written.has(name)));
  const findings = [
    renamed(grouping),
    leftOut.map(omitted),
    merged(grouping, written),
    displaced(catalog, grouping, written, isHost),
    yield* reservedHostnames(catalog),
    yield* flatMapping(catalog.applications, templateKeysIn),
  ];
  return yield* sorting(findings.flat(), compareFindings);
});
