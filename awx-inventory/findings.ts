// What the inventory has to rename or leave out. A request's options are not known here, so the whole fleet is judged.
import type { Application, ApplicationDeclaration, Catalog, Place } from '../fleet/catalog.js';
import { distinct, memoise } from '../fleet/collections.js';
import { someOf } from '../fleet/phrases.js';
import { hostKey } from '../core/model/declaration.js';
import { compareFindings, finding, type Finding } from '../core/model/findings.js';
import { WHOLE_APPLICATION } from './group-fields.js';
import { CONFLICT_GROUP } from './group-names.js';
import {
  arrangeGroups,
  isNamedAfterParent,
  NAMED_LIKE_HOST,
  sameCohorts,
  type Grouping,
  type Holding,
  type LeftOut,
} from './groups.js';
import { suspectHoldings } from './suspects.js';
import { isMarker } from './unsafe.js';

const MAX_QUOTED = 80;

const markerHostsIn = memoise(({ members }: Application) => members.filter(({ hostname }) => isMarker(hostname)));

function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

function described({ field, value }: Holding): string {
  return `${field === WHOLE_APPLICATION ? 'application' : field.name} ${quoted(value)}`;
}

function listed(holdings: readonly Holding[]): string {
  return someOf(holdings, described);
}

function collisionAt(place: Place | undefined, message: string, fix: string): Finding {
  return finding('name-collision', { message, fix, state: place?.state.id, address: place?.address });
}

/** The first declaration that gives the value: an application's, if the host has it from there. */
function placeOf(holding: Holding | undefined): Place | undefined {
  const member = holding?.cohorts[0]?.[0];
  if (!holding || !member) return undefined;
  const { field, value } = holding;
  const gives = ({ fields }: ApplicationDeclaration): boolean =>
    [field.read({ ...member, fields })].flat().includes(value);
  return member.join.applications.find(gives) ?? member.declaration;
}

function renamed({ collisions, names }: Grouping): Finding[] {
  return [...collisions].flatMap(([name, rivals]) => {
    const all = listed(rivals);
    return rivals.map((holding) =>
      collisionAt(
        placeOf(holding),
        `The Ansible group of ${described(holding)} is ${names.get(holding)}, because ${all} would share the name ${name}.`,
        'Spell them alike if they mean the same. Otherwise rename one, or use the name with the suffix in plays.',
      ),
    );
  });
}

function omitted({ name, isBare, reason, holdings }: LeftOut): Finding {
  const group = isBare ? `With group_names=both, the Ansible group ${quoted(name)}` : `The Ansible group ${name}`;
  const rename = reason === NAMED_LIKE_HOST ? 'the host or the value' : 'the value';
  const fix = isBare ? `Use the prefixed group in plays, or rename ${rename}.` : `Rename ${rename}.`;
  return collisionAt(placeOf(holdings[0]), `${group} of ${listed(holdings)} is left out: ${reason}.`, fix);
}

function sameHosts(a: Holding, b: Holding): boolean {
  if (sameCohorts(a, b)) return true;
  const hostsOf = ({ cohorts }: Holding): Set<string> =>
    new Set(cohorts.flat().map(({ hostname }) => hostKey(hostname)));
  const [ours, theirs] = [hostsOf(a), hostsOf(b)];
  return ours.size === theirs.size && [...ours].every((host) => theirs.has(host));
}

function merged({ bare, names }: Grouping): Finding[] {
  const findings: Finding[] = [];
  for (const [name, holdings] of bare) {
    const [first, ...others] = holdings.filter((each) => !isNamedAfterParent(each));
    if (!first || others.every((other) => sameHosts(first, other))) continue;
    const message = `With group_names=both, the Ansible group ${quoted(name)} holds the hosts of ${listed(holdings)}, which differ.`;
    const children = distinct(holdings.map((holding) => names.get(holding))).join(' or ');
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

/** Prefixed names are judged for every field, and bare ones for the default fields. */
export const inventoryFindings = memoise((catalog: Catalog): readonly Finding[] => {
  const { prefixed, bare } = suspectHoldings(catalog);
  const isHost = (name: string): boolean => catalog.membersNamed(name).some(({ hostname }) => hostname === name);
  const grouping = arrangeGroups(prefixed, bare, isHost);
  const findings = [renamed(grouping), grouping.leftOut.map(omitted), merged(grouping), reservedHostnames(catalog)];
  return findings.flat().sort(compareFindings);
});
