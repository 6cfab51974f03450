// A declared `all` is served as a group below every other. The real one would give its variables to other projects'
// hosts, and AWX never deletes a variable of it.
import type { Catalog } from '../fleet/catalog.js';
import { distinct, memoise } from '../fleet/collections.js';
import { allGroupOf, type Group } from '../fleet/groups.js';
import { PRIORITIES, type GroupField } from '../fleet/group-fields.js';
import { valuesOf, type AlikeHosts, type FieldValue } from './groups.js';

/** Its project, and its environment if it has one. */
const scopeOf = memoise(({ declarations }: Group) =>
  JSON.stringify([declarations[0]?.fields.project, ...distinct(declarations.map(({ fields }) => fields.environment))]),
);

export function declaredAlls(catalog: Catalog, hostSets: readonly AlikeHosts[]): FieldValue[] {
  const field: GroupField = {
    name: 'all',
    prefix: 'kabang_all',
    priority: PRIORITIES.all,
    read(member) {
      const group = allGroupOf(catalog, member);
      return group && scopeOf(group);
    },
    parts: (scope) => JSON.parse(scope) as string[],
  };
  return valuesOf(field, hostSets).map((each) => {
    const { vars, order } = allGroupOf(catalog, (each.hostSets[0] as AlikeHosts)[0]) as Group;
    return { ...each, vars, order };
  });
}
