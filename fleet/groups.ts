// The groups that states declare. Like contests, they are judged after the filter.
import type { Vars } from '../core/model/declaration.js';
import { compareText } from '../core/model/values.js';
import { agreement } from './agreement.js';
import type { Catalog, GroupDeclaration, Member } from './catalog.js';
import { distinct, gathered, groupBy, memoise, remembered } from './collections.js';
import { cyclesOf } from './cycles.js';
import { EVERYTHING } from './filter.js';
import { comparePlaces } from './order.js';

/** What the declarations of one name agree on. */
export interface Group {
  readonly name: string;
  /** They need not be declared. None leads back to this group. */
  readonly children: readonly string[];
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

function groupOf(name: string, declarations: readonly GroupDeclaration[]): Group {
  const agreed = declarations.map(({ fields }) => fields).reduce(agreement);
  return { name, children: agreed.children ?? [], vars: agreed.vars ?? {}, order: agreed.order ?? [], declarations };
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

/** The declared groups that pass a filter, by name. `all` is not among them: see `allGroupOf`. */
export function selectGroups(catalog: Catalog, filter = EVERYTHING): Groups {
  return resolveGroups(groupDeclarationsOf(catalog).filter(filter.matchesGroup)).groups;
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

/** The groups that a member's application names, then those that it names itself. */
export function groupsOf({ fields, declaration }: Member): readonly string[] {
  const [inherited, own] = [fields.groups, declaration.fields.groups];
  return inherited && own ? distinct([...inherited, ...own]) : (inherited ?? own ?? []);
}
