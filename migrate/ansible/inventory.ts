// Groups, hosts and variables as the files give them, and then as a play would see them.
import { memoise, remembered } from '../../fleet/collections.js';
import { someOf } from '../../fleet/phrases.js';
import { compareText } from '../../core/model/values.js';
import { refuse } from '../files/yaml-tree.js';
import { expandPattern } from './patterns.js';
import type { Value } from './values.js';

export type Variables = ReadonlyMap<string, Value>;

export interface StaticHost {
  readonly name: string;
  /** Where it is first named. */
  readonly place: string;
  /** Sorted, with parents, and without `all` and `ungrouped`. */
  readonly groups: readonly string[];
  /** Those that list it themselves. */
  readonly ownGroups: readonly string[];
  readonly variables: Variables;
}

interface Group {
  readonly name: string;
  /** Each with the place that makes it one. */
  readonly parents: Map<Group, string>;
  readonly variables: Map<string, Value>;
}

interface Host {
  readonly place: string;
  readonly groups: Set<Group>;
  variables: Variables;
}

/** A host counts once for each place that names it, and so does a child group. */
const MAX_ENTRIES = 1_000_000;
const MAX_HOSTS = 200_000;
const MAX_DEPTH = 100;
const PRIORITY = 'ansible_group_priority';

/** The ssh plugin prefers the older name. */
export const ADDRESS_VARIABLES = ['ansible_ssh_host', 'ansible_host'];

export function addressVariable({ variables }: StaticHost): Value | undefined {
  return ADDRESS_VARIABLES.map((name) => variables.get(name)).find((value) => value && value.kind !== 'null');
}

function isImplicit({ name }: Group): boolean {
  return name === 'all' || name === 'ungrouped';
}

function namesOf(groups: Iterable<Group>): string[] {
  return [...groups].flatMap((group) => (isImplicit(group) ? [] : group.name)).sort(compareText);
}

/** The hosts of a range share their variables, so they share the result too. */
const layered = memoise((under: Variables) => memoise((over: Variables): Variables => new Map([...under, ...over])));

function overlaid(under: Variables, over: Variables): Variables {
  if (over.size === 0) return under;
  return under.size === 0 ? over : layered(under)(over);
}

export class StaticInventory {
  readonly notes: string[] = [];
  hostEntries = 0;
  /** Whether any group has a parent other than `all`. */
  isNested = false;
  #childEntries = 0;
  readonly #groups = new Map<string, Group>();
  readonly #hosts = new Map<string, Host>();
  readonly #depths = new Map<Group, number>([[this.group('all'), 0]]);
  readonly #ungrouped = this.group('ungrouped');

  hasGroup(name: string): boolean {
    return this.#groups.has(name);
  }

  /** Declares it if it is new. */
  group(name: string): Group {
    return remembered(this.#groups, name, () => ({ name, parents: new Map(), variables: new Map() }));
  }

  addChild(parent: string, child: string, place: string): void {
    this.#childEntries++;
    this.#checkSize(place);
    if (child === 'all') refuse(place, '"all" holds every group, so it cannot be a child');
    this.isNested ||= parent !== 'all';
    this.group(child).parents.set(this.group(parent), place);
  }

  addHosts(group: string, pattern: string, variables: Variables, place: string): void {
    const { names, port } = expandPattern(pattern, place);
    this.hostEntries += names.length;
    this.#checkSize(place);
    // Ansible takes the port only from the first mention of a host.
    const first: Variables = new Map(port ? [['ansible_port', { kind: 'typed', text: port }]] : []);
    for (const name of names) {
      const host = remembered(this.#hosts, name, () => ({ place, groups: new Set<Group>(), variables: first }));
      host.groups.add(this.group(group));
      host.variables = overlaid(host.variables, variables);
    }
    if (this.#hosts.size > MAX_HOSTS) refuse(place, `the inventory has more than ${MAX_HOSTS} hosts; split it`);
  }

  /** By name. Hosts with the same groups share the work. */
  resolve(): StaticHost[] {
    for (const group of this.#groups.values()) this.#depthOf(group, []);
    const kinds = new Map<string, Pick<StaticHost, 'groups' | 'ownGroups' | 'variables'>>();
    const hosts = [...this.#hosts].map(([name, { place, groups, variables }]) => {
      const kind = remembered(kinds, JSON.stringify(namesOf(groups)), () => this.#inherit(groups));
      return { ...kind, name, place, variables: overlaid(kind.variables, variables) };
    });
    const used = new Set([...kinds.values()].flatMap(({ groups }) => groups));
    const empty = namesOf(this.#groups.values()).filter((name) => !used.has(name));
    if (empty.length > 0) this.notes.push(`A group without hosts is never served: ${someOf(empty)}.`);
    return hosts.sort((a, b) => compareText(a.name, b.name));
  }

  #checkSize(place: string): void {
    if (this.hostEntries + this.#childEntries <= MAX_ENTRIES) return;
    refuse(place, `the inventory has more than ${MAX_ENTRIES} entries for hosts and children; split it`);
  }

  /** The longest way up to `all`. */
  #depthOf(group: Group, below: readonly Group[]): number {
    return remembered(this.#depths, group, () => {
      const path = [...below, group];
      let depth = 1;
      for (const [parent, place] of group.parents) {
        if (path.includes(parent)) refuse(place, `group ${parent.name} is among its own children; remove this entry`);
        depth = Math.max(depth, path.length > MAX_DEPTH ? Infinity : this.#depthOf(parent, path) + 1);
        if (depth > MAX_DEPTH) refuse(place, `groups are nested more than ${MAX_DEPTH} deep`);
      }
      return depth;
    });
  }

  /** A deeper group's variable wins; then that of a higher priority; then that of a later name. */
  #inherit(listing: ReadonlySet<Group>): Pick<StaticHost, 'groups' | 'ownGroups' | 'variables'> {
    const own = [...listing].filter((group) => !isImplicit(group));
    const groups = new Set([this.group('all'), ...(own.length > 0 ? own : [this.#ungrouped])]);
    for (const group of groups) for (const parent of group.parents.keys()) groups.add(parent);
    const priority = (group: Group): number => Number(group.variables.get(PRIORITY)?.text ?? 1);
    const ordered = [...groups].sort(
      (a, b) => this.#depthOf(a, []) - this.#depthOf(b, []) || priority(a) - priority(b) || compareText(a.name, b.name),
    );
    const variables = new Map(ordered.flatMap((group) => [...group.variables]));
    variables.delete(PRIORITY);
    return { groups: namesOf(groups), ownGroups: namesOf(own), variables };
  }
}
