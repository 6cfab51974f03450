// Kabang's inventory, read back from the bytes that Ansible gets.
import { Inventory } from '../../awx-inventory/inventory.js';
import type { InventoryOptions } from '../../awx-inventory/options.js';
import { inventoryPieces } from '../../awx-inventory/render.js';
import type { Catalog } from '../../fleet/catalog.js';
import { resolve, type Estate } from '../ansible/estate.js';
import { StaticInventory } from '../ansible/inventory.js';
import { NONE, type Layer } from '../ansible/layers.js';
import { fromJson, type Variables } from '../ansible/values.js';

type Given = Record<string, unknown>;

export interface Listing {
  readonly groups: readonly [name: string, group: { hosts?: string[]; children?: string[]; vars?: Given }][];
  readonly hostvars: Readonly<Record<string, Given>>;
}

export interface Served {
  readonly listing: Listing;
  /** Without the contested hosts, which are listed but which no play reaches. */
  readonly estate: Estate;
}

/** To save memory, it can leave out those of Kabang's own variables that are not `used` in the files. */
export function variablesIn(given: Given | undefined, used?: ReadonlySet<string>): Variables {
  const entries = Object.entries(given ?? {}).filter(
    ([name]) => !name.startsWith('kabang_') || !used || used.has(name),
  );
  return entries.length > 0 ? new Map(entries.map(([name, value]) => [name, fromJson(value)])) : NONE;
}

export function servedInventory(
  catalog: Catalog,
  options: InventoryOptions,
  layers: readonly Layer[],
  used: ReadonlySet<string>,
): Served {
  const source = new Inventory(catalog, options);
  const { _meta, ...groups } = JSON.parse([...inventoryPieces(source)].join(''));
  const listing: Listing = { groups: Object.entries(groups), hostvars: _meta.hostvars };
  const hostvars = new Map(Object.entries(listing.hostvars).map(([name, own]) => [name, variablesIn(own, used)]));
  for (const host of source.hosts()) if (!host.reachable) hostvars.delete(host.hostname);

  const inventory = new StaticInventory();
  for (const [name, { hosts = [], children = [], vars }] of listing.groups) {
    const group = inventory.group(name);
    for (const [variable, value] of variablesIn(vars, used)) group.variables.set(variable, value);
    for (const child of children) inventory.addChild(name, child, 'the served inventory');
    for (const host of hosts) if (hostvars.has(host)) inventory.addHost(name, host, hostvars.get(host) ?? NONE, '');
  }
  return { listing, estate: resolve(inventory, layers) };
}
