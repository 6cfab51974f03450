// An inventory as a play sees it: who is in each group and in what order, and the value that wins on each host.
import { compareText } from '../../core/model/values.js';
import { remembered } from '../../fleet/collections.js';
import { refuse } from '../files/yaml-tree.js';
import type { GivenGroup, StaticInventory } from './inventory.js';
import { joined, overlaid, type Layer } from './layers.js';
import type { Value, Variables } from './values.js';

export interface EstateHost {
  readonly name: string;
  readonly place: string;
  /** With parents and `all`, from the one whose variables lose to the one whose variables win. */
  readonly groups: readonly string[];
  /** Those that list it themselves, as they do so; `ungrouped` if none does. */
  readonly ownGroups: readonly string[];
  /** Those that the inventory itself gives this host. */
  readonly ownVariables: Variables;
  readonly variables: Variables;
}

export interface EstateGroup {
  readonly name: string;
  /** Without those of its children. */
  readonly hosts: readonly string[];
  readonly children: readonly string[];
  /** Those that the inventory itself gives this group. */
  readonly variables: Variables;
}

export interface Estate {
  /** Sorted by name. */
  readonly hosts: ReadonlyMap<string, EstateHost>;
  readonly groups: ReadonlyMap<string, EstateGroup>;
}

const MAX_DEPTH = 100;
export const PRIORITY = 'ansible_group_priority';

/** The ssh plugin prefers the older name. */
const ADDRESS_VARIABLES = ['ansible_ssh_host', 'ansible_host'];

export function addressVariable({ variables }: EstateHost): Value | undefined {
  return ADDRESS_VARIABLES.map((name) => variables.get(name)).find((value) => value && value.kind !== 'null');
}

export function isImplicit(group: string): boolean {
  return group === 'all' || group === 'ungrouped';
}

/** What `groups[name]` gives: its own hosts, then those of its children, a generation at a time. */
export function membersOf({ groups }: Estate, name: string): string[] {
  const family = new Set([name]);
  const members = new Set<string>();
  for (const each of family) {
    for (const host of groups.get(each)?.hosts ?? []) members.add(host);
    for (const child of groups.get(each)?.children ?? []) family.add(child);
  }
  return [...members];
}

/** A deeper group's variable wins; then that of a higher priority; then that of a later name. */
function rankingOf(inventory: StaticInventory): (a: GivenGroup, b: GivenGroup) => number {
  const depths = new Map([[inventory.group('all'), 0]]);
  function depthOf(group: GivenGroup, below: readonly GivenGroup[] = []): number {
    return remembered(depths, group, () => {
      const path = [...below, group];
      let depth = 1;
      for (const [parent, place] of group.parents) {
        if (path.includes(parent)) refuse(place, `group ${parent.name} is among its own children; remove this entry`);
        depth = Math.max(depth, path.length > MAX_DEPTH ? Infinity : depthOf(parent, path) + 1);
        if (depth > MAX_DEPTH) refuse(place, `groups are nested more than ${MAX_DEPTH} deep`);
      }
      return depth;
    });
  }
  for (const group of inventory.groups.values()) depthOf(group);
  const priority = (group: GivenGroup): number => Number(group.variables.get(PRIORITY)?.text ?? 1);
  return (a, b) => depthOf(a) - depthOf(b) || priority(a) - priority(b) || compareText(a.name, b.name);
}

/** Any folder beats every group variable of the inventory itself. Among folders, `all` goes first. */
function groupVariables(ranked: readonly GivenGroup[], layers: readonly Layer[]): Variables {
  const variables = new Map(ranked.flatMap((group) => [...group.variables]));
  variables.delete(PRIORITY);
  const fromFolders = [ranked.slice(0, 1), ranked.slice(1)].flatMap((groups) =>
    layers.flatMap((layer) => groups.map(({ name }) => layer('group_vars', name))),
  );
  for (const given of fromFolders) for (const [name, value] of given) variables.set(name, value);
  return variables;
}

function groupsOf({ groups }: StaticInventory, loose: ReadonlySet<string>): Map<string, EstateGroup> {
  const topmost = [...groups.values()].filter(({ name, parents }) => name !== 'all' && parents.size === 0);
  const resolved = [...groups.values()].map(({ name, hosts, children, variables }): EstateGroup => {
    const own = name === 'ungrouped' ? new Set([...[...hosts].filter((host) => loose.has(host)), ...loose]) : hosts;
    const more = name === 'all' ? topmost.map((group) => group.name) : [];
    return { name, hosts: [...own], children: [...children, ...more], variables };
  });
  return new Map(resolved.map((group) => [group.name, group]));
}

/** `layers` are the folders of variables that apply, of which the last wins. Hosts with the same groups share the work. */
export function resolve(inventory: StaticInventory, layers: readonly Layer[] = []): Estate {
  const byRank = rankingOf(inventory);
  const folders = joined(layers);
  const kinds = new Map<string, Pick<EstateHost, 'groups' | 'ownGroups' | 'variables'>>();
  const hosts = [...inventory.hosts].map(([name, { place, groups: listing, variables: own }]): EstateHost => {
    const named = [...listing].map((group) => group.name).filter((group) => !isImplicit(group));
    const ownGroups = named.length > 0 ? named : ['ungrouped'];
    const kind = remembered(kinds, JSON.stringify(ownGroups), () => {
      const groups = new Set(['all', ...ownGroups].map((group) => inventory.group(group)));
      for (const group of groups) for (const parent of group.parents.keys()) groups.add(parent);
      const ranked = [...groups].sort(byRank);
      return { ownGroups, groups: ranked.map((group) => group.name), variables: groupVariables(ranked, layers) };
    });
    const variables = overlaid(overlaid(kind.variables, own), folders('host_vars', name));
    return { ...kind, name, place, ownVariables: own, variables };
  });
  const loose = new Set(hosts.filter(({ ownGroups }) => ownGroups[0] === 'ungrouped').map(({ name }) => name));
  hosts.sort((a, b) => compareText(a.name, b.name));
  return { hosts: new Map(hosts.map((host) => [host.name, host])), groups: groupsOf(inventory, loose) };
}
