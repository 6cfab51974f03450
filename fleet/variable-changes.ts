// A host's variables and groups, as history and automation compare them.
import type { Json, Vars } from '../core/model/declaration.js';
import type { Catalog, Member } from './catalog.js';
import { distinct, memoise, remembered } from './collections.js';
import type { Filter } from './filter.js';
import { declarationsFor, groupsAround, varsFor, type Group } from './groups.js';

/** What a declared group gives a host. It keeps its project, since a confined token may not see all of them. */
export interface GroupFacts {
  readonly name: string;
  readonly project: string;
  readonly vars?: Vars;
}

const known = memoise((_group: Group) => new Map<string | undefined, GroupFacts[]>());

function factsFrom(group: Group, environment: string | undefined): GroupFacts[] {
  return remembered(known(group), environment, () => {
    const served = varsFor(group, environment);
    const all = declarationsFor(group.declarations, environment).map(({ fields: { name, project, vars = {} } }) => ({
      name,
      project,
      vars: Object.fromEntries(Object.entries(vars).filter(([key]) => key in served)),
    }));
    return [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
  });
}

/** Undefined if it is in no declared group. */
export function groupFactsOf(catalog: Catalog, member: Member, filter?: Filter): GroupFacts[] | undefined {
  const groups = groupsAround(catalog, member, filter);
  return groups.length > 0 ? groups.flatMap((group) => factsFrom(group, member.fields.environment)) : undefined;
}

interface Sources {
  /** The application's. */
  readonly vars?: Vars;
  readonly own_vars?: Vars;
  readonly groups?: readonly string[];
  readonly declared_groups?: readonly GroupFacts[];
}

/**
 * Which group wins a variable also depends on the playbooks' own files, so each group's value counts, as NAME@GROUP.
 * The host's own beat them all.
 */
export function variablesIn({ vars, own_vars: own = {}, declared_groups: groups = [] }: Sources): Vars | undefined {
  const inherited = groups.flatMap((group) =>
    Object.entries(group.vars ?? {})
      .filter(([name]) => !Object.hasOwn(own, name))
      .map(([name, value]): [string, Json] => [`${name}@${group.name}`, value]),
  );
  const entries = [...inherited, ...Object.entries({ ...vars, ...own })];
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function groupNamesIn({ groups = [], declared_groups: declared = [] }: Sources): string[] | undefined {
  const names = distinct([...groups, ...declared.map(({ name }) => name)]).filter((name) => name !== 'all');
  return names.length > 0 ? names : undefined;
}
