// Static inventories against the served one.
import { Inventory } from '../../awx-inventory/inventory.js';
import type { InventoryOptions } from '../../awx-inventory/options.js';
import { ansibleHost } from '../../awx-inventory/variables.js';
import type { Catalog } from '../../fleet/catalog.js';
import { remembered } from '../../fleet/collections.js';
import { canonicalIp, REDACTED } from '../../core/model/formats.js';
import { compareText } from '../../core/model/values.js';
import { addressVariable, type StaticHost } from '../ansible/inventory.js';
import { scrubbed } from '../files/secrets.js';

export interface Members {
  readonly group: string;
  readonly hosts: readonly string[];
}

export interface AddressChange {
  readonly host: string;
  readonly before: string;
  readonly after: string;
}

interface Side<Host> {
  readonly hosts: Host[];
  readonly groups: Members[];
  /** Of groups that both sides have. */
  readonly members: Members[];
  /** An address where the file had none is a gain. Any other change is a loss. */
  readonly addresses: AddressChange[];
}

export interface InventoryChanges {
  readonly lost: Side<{ host: string; place: string }>;
  readonly gained: Side<string>;
}

type Groups = Map<string, Set<string>>;

function fileGroups(hosts: readonly StaticHost[]): Groups {
  const members: Groups = new Map();
  for (const { name, groups } of hosts)
    for (const group of groups) remembered(members, group, () => new Set()).add(name);
  return members;
}

/** With the hosts of children, which have none of their own. */
function servedGroups(inventory: Inventory): Groups {
  const groups = new Map([...inventory.groups()].map((group) => [group.name, group]));
  groups.delete('ungrouped');
  const members: Groups = new Map();
  for (const { name, hosts, children } of groups.values()) {
    members.set(name, new Set([...hosts, ...children.flatMap((child) => groups.get(child)?.hosts ?? [])]));
  }
  return members;
}

/** What `ours` has and `theirs` lacks. */
function surplus(ours: Groups, theirs: Groups): Pick<Side<never>, 'groups' | 'members'> {
  const all = [...ours]
    .map(([group, hosts]) => ({ group, hosts: [...hosts].filter((host) => !theirs.get(group)?.has(host)) }))
    .filter(({ hosts }) => hosts.length > 0)
    .sort((a, b) => compareText(a.group, b.group));
  return {
    groups: all.filter(({ group }) => !theirs.has(group)),
    members: all.filter(({ group }) => theirs.has(group)),
  };
}

function isSameAddress(a: string, b: string): boolean {
  return (canonicalIp(a) ?? a.toLowerCase()) === (canonicalIp(b) ?? b.toLowerCase());
}

/** Names are compared as Ansible compares them, by case too: host_vars/ and `--limit` depend on that. */
export function compareInventory(
  wanted: readonly StaticHost[],
  catalog: Catalog,
  options: InventoryOptions,
): InventoryChanges {
  const inventory = new Inventory(catalog, options);
  const served = new Map([...inventory.hosts()].map((host) => [host.hostname, host]));
  const [before, after] = [fileGroups(wanted), servedGroups(inventory)];
  const lost: InventoryChanges['lost'] = { hosts: [], ...surplus(before, after), addresses: [] };
  const gained: InventoryChanges['gained'] = { hosts: [], ...surplus(after, before), addresses: [] };

  for (const entry of wanted) {
    const { name, place } = entry;
    const host = served.get(name);
    served.delete(name);
    // A contested host is listed, but no play reaches it.
    if (!host?.reachable) {
      lost.hosts.push({ host: scrubbed(name), place });
      continue;
    }
    const given = addressVariable(entry);
    const address = given ? scrubbed(given.text ?? REDACTED) : name;
    const change = { host: name, before: address, after: ansibleHost(host, options.address) ?? name };
    if (!isSameAddress(change.before, change.after))
      (given || canonicalIp(name) ? lost : gained).addresses.push(change);
  }
  return { lost, gained: { ...gained, hosts: [...served.keys()] } };
}
