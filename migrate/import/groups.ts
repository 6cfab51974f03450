// The groups that need a declaration of their own: those with children, variables or an order, and the empty ones.
import type { GroupFields, Vars } from '../../core/model/declaration.js';
import { FIELDS } from '../../core/model/fields.js';
import { compareText } from '../../core/model/values.js';
import { distinct } from '../../fleet/collections.js';
import { isImplicit, membersOf, type Estate } from '../ansible/estate.js';
import { filled } from './applications.js';
import type { Declarations } from './hcl.js';
import type { Membership, Surroundings } from './memberships.js';
import { identifier, NameBook } from './names.js';

/** Notes each group that Kabang cannot serve. */
export function servedGroups({ groups, hosts }: Estate, notes: Surroundings['notes']): Set<string> {
  const names = [...groups.keys()].filter((name) => {
    const complaint = hosts.has(name) ? 'a host has its name' : FIELDS.group.name.rule(name);
    if (complaint) notes.add(`A group is left out: ${complaint}`, name);
    return !complaint;
  });
  return new Set(names);
}

function only<Item>(items: readonly Item[]): Item | undefined {
  return new Set(items).size === 1 ? items[0] : undefined;
}

/** Kabang serves by name those that `order` leaves out. `all` is long, and follows no rule at all unless it is declared. */
function orderOf(group: string, hosts: readonly string[]): readonly string[] | undefined {
  const unsorted = hosts.findLastIndex((host, at) => compareText(host, hosts[at + 1] ?? host) > 0) + 1;
  if (group === 'all' && hosts.length > 1) return hosts.slice(0, Math.max(unsorted, 1));
  return unsorted > 0 ? hosts : undefined;
}

export function gatherGroups(
  estate: Estate,
  memberships: readonly Membership[],
  { isServed }: Surroundings,
  varsOf: (group: string) => Vars | undefined,
): Declarations['groups'] {
  const mains = new Map(
    memberships
      .filter(({ isMain, own }) => isMain && estate.hosts.has(own.hostname))
      .map((each) => [each.own.hostname, each]),
  );
  const places = [...mains.values()];
  const projects = distinct(places.map(({ shared }) => shared.project));
  const environment = only(places.map(({ own }) => own.environment));
  const resources = new NameBook('_');

  const groups = [...estate.groups.values()]
    .filter(({ name }) => isServed(name))
    .sort((a, b) => compareText(a.name, b.name));
  return groups.flatMap(({ name, ...group }) => {
    const members = membersOf(estate, name).filter((host) => mains.has(host));
    const listed = name === 'all' ? members : group.hosts.filter((host) => mains.has(host));
    const children = name === 'all' ? [] : group.children.filter((child) => isServed(child) && !isImplicit(child));
    const content = { children: filled(children), order: orderOf(name, listed), vars: varsOf(name) };
    if (!Object.values(content).some(Boolean) && (listed.length > 0 || isImplicit(name))) return [];
    // A project sees only the groups that it declares, so each that has members declares the same.
    const owners = filled(distinct(members.map((host) => mains.get(host)?.shared.project)));
    return (owners ?? projects).map((project) => {
      const fields: GroupFields = { name, project, environment, ...content };
      return {
        resource: resources.take([identifier(name, 'group'), identifier(`${project} ${name}`, 'group')]),
        fields,
      };
    });
  });
}
