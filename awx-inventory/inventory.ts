// The inventory as data. Hosts and group members are produced when asked for, so the fleet is never held twice.
import type { Catalog, Member } from '../fleet/catalog.js';
import { distinct, memoise } from '../fleet/collections.js';
import { selectGroups } from '../fleet/groups.js';
import { hostKeysOf, hostOf, selectHosts, type Host } from '../fleet/hosts.js';
import { atOnce, flatMapping, Lazy, mapping, sorting, type Steps } from '../fleet/steps.js';
import { hostKey } from '../core/model/declaration.js';
import { compareText } from '../core/model/values.js';
import { declaredAlls } from './declared-all.js';
import { WHOLE_APPLICATION, WRITTEN } from '../fleet/group-fields.js';
import { CONFLICT_GROUP, UNGROUPED_GROUP } from '../fleet/group-names.js';
import { depthsByEnvironment, keepingApart } from './environments.js';
import { addingVars } from './group-vars.js';
import { arrangingGroups, alikeHostsOf, valuesOf, type AlikeHosts, type FieldValue } from './groups.js';
import { hostnameProblem } from './hostnames.js';
import { DEFAULT_OPTIONS, type InventoryOptions } from './options.js';
import {
  outlining,
  parentsIn,
  reachedFrom,
  valuesUnder,
  without,
  writtenOutlines,
  type Outline,
  type Outlines,
} from './outlines.js';
import { ansibleHost, hostVariables, type Variables } from './variables.js';

export interface Group {
  readonly name: string;
  /** Its own, without those of its children. */
  readonly hosts: readonly string[];
  readonly children: readonly string[];
  readonly vars: Variables;
  /** It is an application's, with no other members and with the usual rank. */
  readonly isApplication?: boolean;
}

export function isListed(host: Host, { address }: InventoryOptions): boolean {
  if (hostnameProblem(host, address)) return false;
  // Without an IP, Ansible resolves the name. Without the label, the host is not on the network that was asked for.
  return address === 'ip' || !host.reachable || ansibleHost(host, address) !== undefined;
}

/** Those of `members` that `order` names. */
function leading(order: readonly string[], members: readonly string[]): string[] {
  const byKey = new Map(members.map((name) => [hostKey(name), name]));
  return distinct(order.map((name) => byKey.get(hostKey(name))));
}

/** By name. */
export function* listedHosts(catalog: Catalog, options: InventoryOptions): Generator<Host, void> {
  for (const host of selectHosts(catalog, options.filter)) if (isListed(host, options)) yield host;
}

interface Arrangement {
  readonly memberCount: number;
  readonly outlines: Outlines;
  /** Those of the declared groups named `all`. */
  readonly alls: readonly FieldValue[];
  /** Applications whose group is left out. */
  readonly lost: readonly FieldValue[];
}

export class Inventory {
  readonly options: InventoryOptions;
  readonly #catalog: Catalog;
  readonly #arrangement = new Lazy({ start: () => this.#arranging() });
  /** The host's name, for each member that spells it in another case. */
  readonly #respelled = new Map<Member, string>();
  readonly #unreachable = new Set<string>();
  /** Hosts with several declarations, which are asked for once for each. */
  readonly #shared = new Map<string, Host | undefined>();

  constructor(catalog: Catalog, options = DEFAULT_OPTIONS) {
    this.#catalog = catalog;
    this.options = options;
  }

  /** Works out now what is otherwise worked out when first asked for. */
  *prepare(): Steps<void> {
    yield* hostKeysOf.steps(this.#catalog);
    yield* this.#arrangement.steps();
  }

  /** A host counts once for each of its declarations. */
  get memberCount(): number {
    return this.#arrangement.get().memberCount;
  }

  /** Undefined if the inventory does not list it. */
  host(hostname: string): Host | undefined {
    const key = hostKey(hostname);
    if (this.#shared.has(key)) return this.#shared.get(key);
    const namesakes = this.#catalog.membersNamed(key);
    const found = hostOf(namesakes, this.options.filter);
    const host = found && isListed(found, this.options) ? found : undefined;
    if (namesakes.length > 1) this.#shared.set(key, host);
    return host;
  }

  hosts(): Generator<Host, void> {
    return listedHosts(this.#catalog, this.options);
  }

  variablesOf(host: Host): Variables {
    return hostVariables(host, this.options.address);
  }

  /** What a play would see as `group_names`. It looks through every group, so it is for single hosts. */
  groupsOf(host: Host): string[] {
    if (!host.reachable) return [this.#isHost(CONFLICT_GROUP) ? 'ungrouped' : CONFLICT_GROUP];
    const members = new Set(this.#catalog.membersNamed(host.hostname));
    const has = memoise((hostSet: AlikeHosts) => hostSet.some((member) => members.has(member)));
    const { outlines } = this.#arrangement.get();
    const direct = [...outlines].filter(([, { values }]) => values.some(({ hostSets }) => hostSets.some(has)));
    const names = [
      ...reachedFrom(
        direct.map(([name]) => name),
        parentsIn(outlines),
      ),
    ];
    return names.length > 0 ? names.sort(compareText) : ['ungrouped'];
  }

  /** By name, then those that Kabang and Ansible fill themselves. Only one that users write may be empty. */
  groups(): Group[] {
    return atOnce(this.listingGroups());
  }

  *listingGroups(): Steps<Group[]> {
    const { outlines, alls, lost } = yield* this.#arrangement.steps();
    const groups: Group[] = [];
    for (const name of yield* sorting([...outlines.keys()], compareText)) {
      const { values, children, order, vars } = outlines.get(name) as Outline;
      const own = yield* this.#hostsOf(values);
      // Ansible lists a group's own hosts first, so a child's host that is to lead becomes its own too.
      const hosts =
        order.length > 0
          ? distinct([...leading(order, yield* this.#hostsOf(valuesUnder(outlines, name))), ...own])
          : own;
      const isApplication =
        values[0]?.field === WHOLE_APPLICATION && vars.ansible_group_priority === WHOLE_APPLICATION.priority;
      groups.push({ name, hosts, children, vars, isApplication });
    }

    const unreachable = [...this.#unreachable].sort(compareText);
    const hasConflictGroup = unreachable.length > 0 && !this.#isHost(CONFLICT_GROUP);
    if (hasConflictGroup) groups.push({ name: CONFLICT_GROUP, hosts: unreachable, children: [], vars: {} });

    // Ansible drops a host that no group lists, and takes those that have another group out of this one itself.
    const ungrouped = [...(yield* this.#hostsOf(lost)), ...(hasConflictGroup ? [] : unreachable)];
    const children = outlines.has(UNGROUPED_GROUP) ? [UNGROUPED_GROUP] : [];
    if (ungrouped.length + children.length > 0)
      groups.push({ name: 'ungrouped', hosts: ungrouped, children, vars: {} });

    if (alls.length === 0) return groups;
    const first: string[][] = [];
    for (const each of alls) first.push(leading(each.order ?? [], yield* this.#hostsOf([each])));
    const rest = yield* sorting(yield* mapping(this.hosts(), ({ hostname }) => hostname), compareText);
    return [...groups, { name: 'all', hosts: distinct([...first.flat(), ...rest]), children: [], vars: {} }];
  }

  *#arranging(): Steps<Arrangement> {
    const [catalog, options] = [this.#catalog, this.options];
    const hostSets = yield* flatMapping(catalog.applications, ({ members }) =>
      alikeHostsOf(members.filter((each) => this.#admit(each))),
    );
    const chosen = yield* flatMapping(options.groupBy, (field) => valuesOf(field, hostSets));
    const isHost = (name: string): boolean => this.#isHost(name);
    const alls = declaredAlls(catalog, hostSets);
    const values = [
      ...valuesOf(WHOLE_APPLICATION, hostSets),
      ...alls.filter(({ vars = {} }) => Object.keys(vars).length > 0),
      ...chosen,
    ];
    const grouping = yield* arrangingGroups(values, options.bareNames ? chosen : [], isHost);
    const written = writtenOutlines(valuesOf(WRITTEN, hostSets), selectGroups(catalog, options.filter));
    const whole = yield* outlining(grouping, written);
    const outlines = yield* keepingApart(whole, hostSets);
    const depthsFor = depthsByEnvironment(whole, isHost);
    const isShared = ({ hostname }: Member): boolean => this.#shared.has(hostKey(hostname));
    return {
      memberCount: hostSets.reduce((count, hostSet) => count + hostSet.length, this.#unreachable.size),
      outlines: yield* addingVars(yield* without(outlines, isHost), { isHost, isShared, depthsFor }),
      alls,
      lost: grouping.leftOut.flatMap((each) => each.values).filter(({ field }) => field === WHOLE_APPLICATION),
    };
  }

  /** Whether a member brings its host into groups. It notes what it learns of that host on the way. */
  #admit(member: Member): boolean {
    const host = this.options.filter.matches(member) ? this.host(member.hostname) : undefined;
    if (!host) return false;
    if (!host.reachable) this.#unreachable.add(host.hostname);
    if (host.hostname !== member.hostname) this.#respelled.set(member, host.hostname);
    return host.reachable;
  }

  /** Ansible tells names apart by case. */
  #isHost(name: string): boolean {
    return this.host(name)?.hostname === name;
  }

  *#hostsOf(values: Outline['values']): Steps<string[]> {
    const all: string[] = [];
    for (const hostSet of values.flatMap(({ hostSets }) => hostSets)) {
      for (const member of hostSet) all.push(this.#respelled.get(member) ?? member.hostname);
    }
    yield;
    const names = yield* sorting(all, compareText);
    return names.filter((name, at) => name !== names[at - 1]);
  }
}
