// The groups of the inventory, with what states declare of them.
import type { Group } from '../../awx-inventory/inventory.js';
import type { Catalog } from '../../fleet/catalog.js';
import { groupBy, memoise } from '../../fleet/collections.js';
import { groupsOf } from '../../fleet/group-fields.js';
import { groupDeclarationsOf } from '../../fleet/groups.js';
import { findHost } from '../../fleet/hosts.js';
import { gathering, Lazy, type Steps } from '../../fleet/steps.js';
import { closestFirst } from '../../core/model/closeness.js';
import type { Vars } from '../../core/model/declaration.js';
import { ApiError } from '../../core/model/errors.js';
import type { GroupDetail, GroupListing, ListedGroup, Slice } from '../../core/model/pages.js';
import { compareText } from '../../core/model/values.js';
import { describeHost, describePlace } from '../../inspect/lists.js';
import { inventoryOf } from '../../inspect/trace.js';

const MOST_DECLARATIONS = 20;

interface Served {
  readonly groups: ReadonlyMap<string, Group>;
  /** Those that users write come before those that Kabang makes. */
  readonly names: readonly string[];
  readonly written: ReadonlySet<string>;
}

const declarationsByName = memoise((catalog: Catalog) =>
  groupBy(groupDeclarationsOf(catalog), ({ fields }) => fields.name),
);

function* serving(catalog: Catalog): Steps<Served> {
  const groups = new Map((yield* inventoryOf(catalog).listingGroups()).map((group) => [group.name, group]));
  const named = yield* gathering(catalog.applications, ({ members }) => members.flatMap(groupsOf));
  const children = groupDeclarationsOf(catalog).flatMap(({ fields }) => fields.children ?? []);
  const written = new Set([...declarationsByName(catalog).keys(), ...named, ...children]);
  const names = [...groups.keys()].sort((a, b) => Number(written.has(b)) - Number(written.has(a)) || compareText(a, b));
  return { groups, names, written };
}

const servedOf = memoise((catalog: Catalog) => new Lazy({ start: () => serving(catalog) }));

/** Its own first, and then those of its children. */
function hostsUnder({ groups }: Served, name: string): string[] {
  const [reached, hosts] = [new Set([name]), new Set<string>()];
  for (const each of reached) {
    for (const host of groups.get(each)?.hosts ?? []) hosts.add(host);
    for (const child of groups.get(each)?.children ?? []) reached.add(child);
  }
  return [...hosts];
}

function describeGroup(catalog: Catalog, served: Served, name: string): ListedGroup {
  const declarations = declarationsByName(catalog).get(name) ?? [];
  const { ansible_group_priority: _, ...vars } = served.groups.get(name)?.vars ?? {};
  return {
    name,
    vars: vars as Vars,
    written: served.written.has(name),
    total: hostsUnder(served, name).length,
    children: [...(served.groups.get(name)?.children ?? [])],
    declarations: declarations
      .slice(0, MOST_DECLARATIONS)
      .map((each) => ({ ...describePlace(each), fields: each.fields })),
    declarations_total: declarations.length,
  };
}

export function* listingGroups(catalog: Catalog, { q, offset, limit }: Slice & { q: string }): Steps<GroupListing> {
  const served = yield* servedOf(catalog).steps();
  const names = closestFirst(served.names, q, String);
  const groups: ListedGroup[] = [];
  for (const name of names.slice(offset, offset + limit)) {
    groups.push(describeGroup(catalog, served, name));
    yield;
  }
  return { total: names.length, groups };
}

export function* tracingGroup(catalog: Catalog, { id, offset, limit }: Slice & { id: string }): Steps<GroupDetail> {
  const served = yield* servedOf(catalog).steps();
  if (!served.groups.has(id)) throw new ApiError(404, 'No such group', `The inventory has no group ${id}.`);
  const page = hostsUnder(served, id).slice(offset, offset + limit);
  return {
    ...describeGroup(catalog, served, id),
    parents: served.names.filter((name) => served.groups.get(name)?.children.includes(id)),
    hosts: page.flatMap((name) => findHost(catalog, name) ?? []).map(describeHost),
  };
}
