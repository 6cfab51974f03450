// layout=compact: the same inventory to a play, in fewer words. Ansible's time goes by variables and memberships.
import { isDeepStrictEqual } from 'node:util';
import { distinct, gathered } from '../fleet/collections.js';
import type { Host } from '../fleet/hosts.js';
import { flatMapping, mapping, visiting, type Steps } from '../fleet/steps.js';
import { PRIORITIES } from '../fleet/group-fields.js';
import type { Group, Inventory } from './inventory.js';
import type { Variables } from './variables.js';

export interface Layout extends Pick<Inventory, 'variablesOf'> {
  readonly groups: readonly Group[];
}

/** A host's own `vars` stay on it too: `group_vars/` would beat them on a group. AWX reads `kabang_enabled` there. */
const MOVABLE = /^kabang_(?!(?:hostname|ip|instance_id|enabled|disabled_reason)$)/;

function* agreedVariables(inventory: Inventory, hostnames: readonly string[]): Steps<Variables> {
  let agreed: [string, unknown][] | undefined;
  yield* visiting(hostnames, (hostname) => {
    const own = inventory.variablesOf(inventory.host(hostname) as Host);
    agreed ??= Object.entries(own).filter(([name]) => MOVABLE.test(name));
    agreed = agreed.filter(([name, value]) => isDeepStrictEqual(own[name], value));
  });
  return Object.fromEntries(agreed ?? []);
}

function hasOneApplication({ members }: Host): boolean {
  return members.every(({ declaration }) => declaration.applicationId === members[0].declaration.applicationId);
}

function applicationsByHost(applications: readonly Group[]): Map<string, Group> {
  const byHost = new Map<string, Group>();
  for (const group of applications) for (const host of group.hosts) byHost.set(host, group);
  return byHost;
}

/** Ansible lists a group's own hosts, then each child's. So only whole applications at its end can become children. */
function nested(group: Group, applicationOf: ReadonlyMap<string, Group>): Group {
  const { hosts } = group;
  const children: string[] = [];
  let end = hosts.length;
  for (;;) {
    const child = applicationOf.get(hosts[end - 1] ?? '');
    const start = end - (child?.hosts.length ?? 0);
    if (!child?.hosts.every((host, at) => host === hosts[start + at])) break;
    children.push(child.name);
    end = start;
  }
  return { ...group, hosts: hosts.slice(0, end), children: children.reverse() };
}

function* hostsIn(groups: readonly Group[]): Steps<Set<string>> {
  const all = new Set<string>();
  for (const { hosts } of groups) yield hosts.forEach((host) => all.add(host));
  return all;
}

/** Ansible orders `all` by its top-level groups, which nesting changes, unless `all` lists the hosts itself. */
function* allOf(groups: readonly Group[], children: ReadonlySet<string>): Steps<Group> {
  const others = groups.filter(({ name }) => name !== 'ungrouped');
  const grouped = yield* hostsIn(others);
  const loose = groups.find(({ name }) => name === 'ungrouped')?.hosts.filter((host) => !grouped.has(host)) ?? [];
  const hosts = yield* hostsIn(others.filter(({ name }) => !children.has(name)));
  return { name: 'all', hosts: distinct([...loose, ...hosts]), children: [], vars: {} };
}

/** A deeper group beats any priority, so an application may go deeper only if it beats its hosts' other groups anyway. */
function* withNesting(groups: readonly Group[]): Steps<Group[]> {
  const children = new Set(gathered(groups, (group) => group.children));
  const isBelow = ({ name, vars }: Group): boolean =>
    !children.has(name) && Number(vars.ansible_group_priority ?? 1) < PRIORITIES.app;
  const rivals = new Map<string, number>();
  for (const group of groups) {
    if (group.name === 'all' || isBelow(group)) continue;
    for (const host of group.hosts) rivals.set(host, (rivals.get(host) ?? 0) + 1);
    yield;
  }
  const maySink = ({ isApplication, name, hosts }: Group): boolean =>
    !!isApplication && !children.has(name) && hosts.every((host) => rivals.get(host) === 1);
  const applicationOf = applicationsByHost(groups.filter(maySink));
  const result = yield* flatMapping(groups, (group) => [
    isBelow(group) && group.children.length === 0 ? nested(group, applicationOf) : group,
  ]);
  const isAllAtRisk = result.some((group, at) => group.hosts.length < (groups[at] as Group).hosts.length);
  return isAllAtRisk && !groups.some(({ name }) => name === 'all')
    ? [...result, yield* allOf(groups, children)]
    : result;
}

export function* compacting(inventory: Inventory): Steps<Layout> {
  const groups = yield* inventory.listingGroups();
  const applications = groups.filter(({ isApplication }) => isApplication);
  const agreed = new Map<string | undefined, Variables>();
  for (const { name, hosts } of applications) {
    agreed.set(name, yield* agreedVariables(inventory, hosts));
    yield;
  }
  const applicationOf = applicationsByHost(applications);
  return {
    groups: yield* mapping(yield* withNesting(groups), (group) =>
      group.isApplication ? { ...group, vars: { ...agreed.get(group.name), ...group.vars } } : group,
    ),
    variablesOf(host) {
      const moved = (hasOneApplication(host) && agreed.get(applicationOf.get(host.hostname)?.name)) || {};
      const own = Object.entries(inventory.variablesOf(host)).filter(([name]) => !Object.hasOwn(moved, name));
      return Object.fromEntries(own);
    },
  };
}
