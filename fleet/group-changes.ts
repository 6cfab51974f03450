// Which hosts a change to the declared groups can reach.
import type { Catalog, GroupDeclaration, Member } from './catalog.js';
import { exactKey } from './agreement.js';
import { groupBy, memoise } from './collections.js';
import { listingAmong } from './group-listing.js';
import { groupDeclarationsOf } from './groups.js';

/** A state that is read again gives new objects, so they are compared by what they say. */
const sayingOf = memoise(({ fields, implied }: GroupDeclaration) => `${implied} ${exactKey(fields)}`);

function lackedBy(others: readonly GroupDeclaration[], all: readonly GroupDeclaration[]): GroupDeclaration[] {
  const known = new Set(others.map(sayingOf));
  return all.filter((each) => !known.has(sayingOf(each)));
}

/** Tells whether a member may have other groups or variables than before, under any filter. Undefined if none has. */
export function reachOfGroupChanges(before: Catalog, after: Catalog): ((member: Member) => boolean) | undefined {
  const [were, are] = [groupDeclarationsOf(before), groupDeclarationsOf(after)];
  const changed = [...lackedBy(are, were), ...lackedBy(were, are)].map(({ fields }) => fields);
  if (changed.length === 0) return undefined;
  const projects = new Set(changed.filter(({ name }) => name === 'all').map(({ project }) => project));
  const names = new Set(changed.map(({ name }) => name));
  const byName = groupBy([...were, ...are], ({ fields }) => fields.name);
  for (const name of names)
    for (const { fields } of byName.get(name) ?? []) for (const child of fields.children ?? []) names.add(child);
  const listing = listingAmong(names);
  return (member) => projects.has(member.fields.project) || listing(member).length > 0;
}
