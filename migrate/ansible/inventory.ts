// Groups, hosts and variables as an inventory gives them.
import { remembered } from '../../fleet/collections.js';
import { refuse } from '../files/yaml-tree.js';
import { expandPattern } from './patterns.js';
import { typed, type Value, type Variables } from './values.js';
import { overlaid } from './layers.js';

export interface GivenGroup {
  readonly name: string;
  /** Each with the place that makes it one. */
  readonly parents: Map<GivenGroup, string>;
  readonly children: Set<string>;
  readonly hosts: Set<string>;
  readonly variables: Map<string, Value>;
}

export interface GivenHost {
  /** Where it is first named. */
  readonly place: string;
  readonly groups: Set<GivenGroup>;
  variables: Variables;
}

/** A host counts once for each place that names it, and so does a child group. */
const MAX_ENTRIES = 1_000_000;
const MAX_HOSTS = 200_000;

/** Everything is kept in the order in which Ansible meets it. */
export class StaticInventory {
  readonly notes: string[] = [];
  readonly groups = new Map<string, GivenGroup>();
  readonly hosts = new Map<string, GivenHost>();
  hostEntries = 0;
  #childEntries = 0;

  constructor() {
    this.group('all').children.add('ungrouped');
    this.group('ungrouped').parents.set(this.group('all'), '');
  }

  hasGroup(name: string): boolean {
    return this.groups.has(name);
  }

  /** Declares it if it is new. */
  group(name: string): GivenGroup {
    return remembered(this.groups, name, () => ({
      name,
      parents: new Map(),
      children: new Set(),
      hosts: new Set(),
      variables: new Map(),
    }));
  }

  addChild(parent: string, child: string, place: string): void {
    this.#childEntries++;
    this.#checkSize(place);
    if (child === 'all') refuse(place, '"all" holds every group, so it cannot be a child');
    this.group(parent).children.add(child);
    this.group(child).parents.set(this.group(parent), place);
  }

  /** `first` are its variables if it is new. */
  addHost(group: string, name: string, first: Variables, place: string): GivenHost {
    const host = remembered(this.hosts, name, () => ({ place, groups: new Set<GivenGroup>(), variables: first }));
    host.groups.add(this.group(group));
    this.group(group).hosts.add(name);
    return host;
  }

  addHosts(group: string, pattern: string, variables: Variables, place: string): void {
    const { names, port } = expandPattern(pattern, place);
    this.hostEntries += names.length;
    this.#checkSize(place);
    // Ansible takes the port only from the first mention of a host.
    const first: Variables = new Map(port ? [['ansible_port', typed(port)]] : []);
    for (const name of names) {
      const host = this.addHost(group, name, first, place);
      host.variables = overlaid(host.variables, variables);
    }
    if (this.hosts.size > MAX_HOSTS) refuse(place, `the inventory has more than ${MAX_HOSTS} hosts; split it`);
  }

  #checkSize(place: string): void {
    if (this.hostEntries + this.#childEntries <= MAX_ENTRIES) return;
    refuse(place, `the inventory has more than ${MAX_ENTRIES} entries for hosts and children; split it`);
  }
}
