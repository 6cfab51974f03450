// The groups that states declare. Like contests, they are judged after the filter.
import type { GroupFields, Vars } from '../core/model/declaration.js';
import { compareText } from '../core/model/values.js';
import { agreement } from './agreement.js';
import type { Catalog, GroupDeclaration, Member } from './catalog.js';
import { distinct, gathered, groupBy, memoise, remembered } from './collections.js';
import { cyclesOf } from './cycles.js';
import { EVERYTHING, type Filter } from './filter.js';
import { listingAmong } from './group-listing.js';
import { mergeVars, NO_VARS } from './host-vars.js';
import { comparePlaces } from './order.js';

/** What the declarations of one name agree on. */
export interface Group {
  readonly name: string;
  /** They need not be declared. None leads back to this group. */
  readonly children: readonly string[];
  /** A host may get others, by its environment: see `varsFor`. */
  readonly vars: Vars;
  /** The hostnames that come first. Compare them by `hostKey`. */
  readonly order: readonly string[];
  readonly declarations: readonly GroupDeclaration[];
}

export type Groups = ReadonlyMap<string, Group>;

/** Every declaration that is served, by name. A held one gives way to a live one of its project and environment. */
export const groupDeclarationsOf = memoise(({ states }: Catalog): readonly GroupDeclaration[] => {
  const all = gathered([...states.values()], ({ groups }) => groups);
  const site = ({ fields }: GroupDeclaration): string =>
    JSON.stringify([fields.name, fields.project, fields.environment]);
  const live = new Set(all.filter(({ held }) => !held).map(site));
  return all
    .filter((each) => !each.held || !live.has(site(each)))
    .sort((a, b) => compareText(a.fields.name, b.fields.name) || comparePlaces(a, b));
});

/** Resources of Ansible's providers add up, as they do in their own inventory programs. Others must agree. */
export function combined(declarations: readonly GroupDeclaration[]): Pick<GroupFields, 'children' | 'vars' | 'order'> {
  const all = declarations.map(({ fields }) => fields);
  if (declarations.some(({ implied }) => !implied)) return all.reduce(agreement);
  return {
    children: distinct(all.flatMap(({ children }) => children)),
    vars: mergeVars(distinct(all.map(({ vars }) => vars))).vars,
  };
}

/** Those that count for a host of an environment. Where either names none, they do not differ. */
export function declarationsFor(all: readonly GroupDeclaration[], environment: string | undefined): GroupDeclaration[] {
  return all.filter(({ fields }) => !environment || !fields.environment || fields.environment === environment);
}

/** The declarations that meet on a host, for each environment that has some. */
export function byEnvironment(all: readonly GroupDeclaration[]): GroupDeclaration[][] {
  const sets = groupBy(all, ({ fields }) => fields.environment);
  const everywhere = sets.get(undefined) ?? [];
  sets.delete(undefined);
  return sets.size === 0 ? [everywhere] : [...sets.values()].map((own) => [...own, ...everywhere]);
}

function groupOf(name: string, declarations: readonly GroupDeclaration[]): Group {
  const { children = [], vars = NO_VARS } = combined(declarations);
  // Each environment orders hosts of its own.
  const order = distinct(byEnvironment(declarations).flatMap((own) => combined(own).order));
  return { name, children, vars, order, declarations };
}

const varsByEnvironment = memoise((_group: Group) => new Map<string | undefined, Vars>());

/** What a group gives a host of an environment, which is nothing if it is declared only for others. */
export function varsFor(group: Group, environment: string | undefined): Vars {
  return remembered(varsByEnvironment(group), environment, () => {
    const own = declarationsFor(group.declarations, environment);
    if (own.length === group.declarations.length) return group.vars;
    return (own.length > 0 && combined(own).vars) || NO_VARS;
  });
}

const childrenByEnvironment = memoise((_group: Group) => new Map<string | undefined, ReadonlySet<string>>());

/** The children through which a host of an environment is in a group: one environment must not widen another's play. */
export function childrenFor(group: Group, environment: string | undefined): ReadonlySet<string> {
  return remembered(childrenByEnvironment(group), environment, () => {
    const named = new Set(
      gathered(declarationsFor(group.declarations, environment), ({ fields }) => fields.children ?? []),
    );
    return new Set(group.children.filter((child) => named.has(child)));
  });
}

/** The groups that some declarations make, and the cycles that were cut out of them. */
export function resolveGroups(declarations: readonly GroupDeclaration[]): { groups: Groups; cycles: string[][] } {
  const byName = groupBy(declarations, ({ fields }) => fields.name);
  byName.delete('all');
  const groups = new Map([...byName].map(([name, own]) => [name, groupOf(name, own)]));
  const cycles = cyclesOf(groups.keys(), (name) => groups.get(name)?.children ?? []);
  for (const cycle of cycles) {
    const within = new Set(cycle);
    for (const name of cycle) {
      const group = groups.get(name) as Group;
      groups.set(name, { ...group, children: group.children.filter((child) => !within.has(child)) });
    }
  }
  return { groups, cycles };
}

const selections = memoise((catalog: Catalog) =>
  memoise((filter: Filter) => resolveGroups(groupDeclarationsOf(catalog).filter(filter.matchesGroup)).groups),
);

/** The declared groups that pass a filter, by name. `all` is not among them: see `allGroupOf`. */
export function selectGroups(catalog: Catalog, filter = EVERYTHING): Groups {
  return selections(catalog)(filter);
}

const allGroupsOf = memoise((catalog: Catalog) => ({
  byProject: groupBy(
    groupDeclarationsOf(catalog).filter(({ fields }) => fields.name === 'all'),
    ({ fields }) => fields.project,
  ),
  known: new Map<string, Group>(),
}));

/** No host asks to be in `all`, so a declaration of it reaches only the hosts of its own project and environment. */
export function allGroupOf(catalog: Catalog, { fields }: Pick<Member, 'fields'>): Group | undefined {
  const { byProject, known } = allGroupsOf(catalog);
  const own = byProject
    .get(fields.project)
    ?.filter(({ fields: { environment } }) => environment === undefined || environment === fields.environment);
  if (!own?.length) return undefined;
  const environment = own.find((each) => each.fields.environment)?.fields.environment;
  return remembered(known, JSON.stringify([fields.project, environment]), () => groupOf('all', own));
}

const parentsIn = memoise((groups: Groups) => {
  const parents = new Map<string, Group[]>();
  for (const group of groups.values())
    for (const child of group.children) remembered(parents, child, () => []).push(group);
  return parents;
});

const listingIn = memoise((groups: Groups) => listingAmong(new Set([...groups.keys(), ...parentsIn(groups).keys()])));

/** The declared groups that a member is in, itself or through their children, `all` first and then by name. */
export function groupsAround(catalog: Catalog, member: Member, filter = EVERYTHING): Group[] {
  if (groupDeclarationsOf(catalog).length === 0) return [];
  const groups = selectGroups(catalog, filter);
  const names = new Set(listingIn(groups)(member));
  for (const name of names) {
    for (const parent of parentsIn(groups).get(name) ?? [])
      if (childrenFor(parent, member.fields.environment).has(name)) names.add(parent.name);
  }
  return distinct([allGroupOf(catalog, member), ...[...names].sort(compareText).map((name) => groups.get(name))]);
}
