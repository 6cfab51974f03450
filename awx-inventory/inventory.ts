// The inventory as data. Hosts and group members are produced when asked for, so the fleet is never held twice.
import type { Catalog, Member } from '../fleet/catalog.js';
import { distinct, memoise } from '../fleet/collections.js';
import { hostOf, selectHosts, type Host } from '../fleet/hosts.js';
import { hostKey } from '../core/model/declaration.js';
import { compareText } from '../core/model/values.js';
import { WHOLE_APPLICATION, type GroupField } from './group-fields.js';
import { CONFLICT_GROUP } from './group-names.js';
import { arrangeGroups, alikeHostsOf, valuesOf, type Grouping, type FieldValue } from './groups.js';
import { DEFAULT_OPTIONS, type InventoryOptions } from './options.js';
import { isMarker } from './unsafe.js';
import { ansibleHost, hostVariables, type Variables } from './variables.js';

export interface Group {
  readonly name: string;
  /** Its own, without those of its children. */
  readonly hosts: readonly string[];
  readonly children: readonly string[];
}

export function isListed(host: Host, { address }: InventoryOptions): boolean {
  if (isMarker(host.hostname)) return false;
  // Without an IP, Ansible resolves the name. Without the label, the host is not on the network that was asked for.
  return address === 'ip' || !host.reachable || ansibleHost(host, address) !== undefined;
}

/** By name. */
export function* listedHosts(catalog: Catalog, options: InventoryOptions): Generator<Host, void> {
  for (const host of selectHosts(catalog, options.filter)) if (isListed(host, options)) yield host;
}

export class Inventory {
  /** A host counts once for each of its declarations. */
  readonly memberCount: number;
  readonly #catalog: Catalog;
  readonly #options: InventoryOptions;
  readonly #grouping: Grouping;
  /** The host's name, for each member that spells it in another case. */
  readonly #respelled = new Map<Member, string>();
  readonly #unreachable = new Set<string>();
  /** Hosts with several declarations, which are asked for once for each. */
  readonly #shared = new Map<string, Host | undefined>();

  constructor(catalog: Catalog, options = DEFAULT_OPTIONS) {
    this.#catalog = catalog;
    this.#options = options;
    const hostSets = catalog.applications.flatMap(({ members }) =>
      alikeHostsOf(members.filter((each) => this.#admit(each))),
    );
    this.memberCount = hostSets.reduce((count, hostSet) => count + hostSet.length, this.#unreachable.size);
    const chosen = options.groupBy.flatMap((field) => valuesOf(field, hostSets));
    const values = [...valuesOf(WHOLE_APPLICATION, hostSets), ...chosen];
    this.#grouping = arrangeGroups(values, options.bareNames ? chosen : [], (name) => this.#isHost(name));
  }

  /** Undefined if the inventory does not list it. */
  host(hostname: string): Host | undefined {
    const key = hostKey(hostname);
    if (this.#shared.has(key)) return this.#shared.get(key);
    const namesakes = this.#catalog.membersNamed(key);
    const found = hostOf(namesakes, this.#options.filter);
    const host = found && isListed(found, this.#options) ? found : undefined;
    if (namesakes.length > 1) this.#shared.set(key, host);
    return host;
  }

  hosts(): Generator<Host, void> {
    return listedHosts(this.#catalog, this.#options);
  }

  variablesOf(host: Host): Variables {
    return hostVariables(host, this.#options.address);
  }

  /** What a play would see as `group_names`. It looks through every group, so it is for single hosts. */
  groupsOf(host: Host): string[] {
    if (!host.reachable) return [this.#isHost(CONFLICT_GROUP) ? 'ungrouped' : CONFLICT_GROUP];
    const members = this.#catalog.membersNamed(host.hostname).filter(this.#options.filter.matches);
    const ownValues = memoise((field: GroupField) => new Set(members.flatMap(field.read)));
    const has = ({ field, value }: FieldValue): boolean => ownValues(field).has(value);
    const { prefixed, bare } = this.#grouping;
    const names = [
      ...[...prefixed].filter(([, fieldValue]) => has(fieldValue)),
      ...[...bare].filter(([, values]) => values.some(has)),
    ].map(([name]) => name);
    return names.length > 0 ? names.sort(compareText) : ['ungrouped'];
  }

  /** By name, then those that Kabang and Ansible fill themselves. None is empty. */
  *groups(): Generator<Group, void> {
    const { names, prefixed, bare, leftOut } = this.#grouping;
    for (const name of [...prefixed.keys(), ...bare.keys()].sort(compareText)) {
      const fieldValue = prefixed.get(name);
      if (fieldValue) {
        yield { name, hosts: this.#hostsOf([fieldValue]), children: [] };
        continue;
      }
      const values = bare.get(name) ?? [];
      const children = distinct(values.map((each) => names.get(each))).filter((child) => prefixed.has(child));
      const childless = values.filter((each) => !prefixed.has(names.get(each) ?? ''));
      yield { name, hosts: this.#hostsOf(childless), children: children.sort(compareText) };
    }

    const unreachable = [...this.#unreachable].sort(compareText);
    const hasConflictGroup = unreachable.length > 0 && !this.#isHost(CONFLICT_GROUP);
    if (hasConflictGroup) yield { name: CONFLICT_GROUP, hosts: unreachable, children: [] };

    // Ansible drops a host that no group lists, and takes those that have another group out of this one itself.
    const lost = leftOut.flatMap(({ values }) => values).filter(({ field }) => field === WHOLE_APPLICATION);
    const ungrouped = [...this.#hostsOf(lost), ...(hasConflictGroup ? [] : unreachable)];
    if (ungrouped.length > 0) yield { name: 'ungrouped', hosts: ungrouped, children: [] };
  }

  /** Whether a member brings its host into groups. It notes what it learns of that host on the way. */
  #admit(member: Member): boolean {
    const host = this.#options.filter.matches(member) ? this.host(member.hostname) : undefined;
    if (!host) return false;
    if (!host.reachable) this.#unreachable.add(host.hostname);
    if (host.hostname !== member.hostname) this.#respelled.set(member, host.hostname);
    return host.reachable;
  }

  /** Ansible tells names apart by case. */
  #isHost(name: string): boolean {
    return this.host(name)?.hostname === name;
  }

  #hostsOf(values: readonly FieldValue[]): string[] {
    const names: string[] = [];
    for (const hostSet of values.flatMap(({ hostSets }) => hostSets)) {
      for (const member of hostSet) names.push(this.#respelled.get(member) ?? member.hostname);
    }
    names.sort(compareText);
    return names.filter((name, at) => name !== names[at - 1]);
  }
}
