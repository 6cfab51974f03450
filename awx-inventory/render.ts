// The inventory as the JSON of Ansible's script protocol.
import type { Catalog } from '../fleet/catalog.js';
import { selectHosts } from '../fleet/hosts.js';
import { atOnce, stepwise, type Steps } from '../fleet/steps.js';
import { ApiError } from '../core/model/errors.js';
import { compacting, type Layout } from './compact.js';
import { Inventory } from './inventory.js';
import type { InventoryOptions } from './options.js';
import { markedJson } from './unsafe.js';

const MAX_STATES_NAMED = 20;
/** About twice what a host takes. */
const BYTES_FOR_HOST = 2048;
const LARGE_BYTES = 16 * 2 ** 20;

function incomplete(states: readonly string[]): ApiError {
  const more = states.length > MAX_STATES_NAMED ? ` and ${states.length - MAX_STATES_NAMED} more` : '';
  const named = states.slice(0, MAX_STATES_NAMED).join(', ') + more;
  return new ApiError(
    503,
    'The fleet is incomplete',
    `Hosts may be missing from: ${named}. A state named here has been locked or unreadable from the start, or since the ` +
      'store was restored, and SOURCE/* is a source that has shown no state yet. "kabang check" gives each cause and its ' +
      'fix. To go on regardless, set allow_incomplete.',
  );
}

function empty(catalog: Catalog, { filter, address }: InventoryOptions): ApiError {
  const cause = selectHosts(catalog, filter).next().done
    ? `No host ${filter.key ? 'matches the filters' : 'is declared'}`
    : `No host has an address in ${address}`;
  const unknown = catalog.syncFindings.filter(({ code }) => code === 'unknown-machine-type');
  const passedOver = unknown.slice(0, MAX_STATES_NAMED).map(({ message }) => ` ${message}`);
  return new ApiError(
    409,
    'The inventory is empty',
    `${cause}. AWX would delete every host, so this needs allow_empty.${passedOver.join('')}${unknown[0] ? ` ${unknown[0].fix}` : ''}`,
  );
}

/** AWX deletes what a sync omits, so an inventory that may lack hosts is refused unless the options allow it. */
export function refuseDoubtfulInventory(catalog: Catalog, options: InventoryOptions, isEmpty: boolean): void {
  if (catalog.incomplete.length > 0 && !options.allowIncomplete) throw incomplete(catalog.incomplete);
  if (isEmpty && !options.allowEmpty) throw empty(catalog, options);
}

function* trustworthyInventory(catalog: Catalog, options: InventoryOptions): Steps<Inventory> {
  // An incomplete fleet is refused before the work of grouping it.
  refuseDoubtfulInventory(catalog, options, false);
  const inventory = new Inventory(catalog, options);
  yield* inventory.prepare();
  refuseDoubtfulInventory(catalog, options, inventory.memberCount === 0);
  return inventory;
}

export const layoutOf = stepwise(function* (inventory: Inventory): Steps<Layout> {
  yield* inventory.prepare();
  if (inventory.options.layout === 'compact') return yield* compacting(inventory);
  return { groups: yield* inventory.listingGroups(), variablesOf: (host) => inventory.variablesOf(host) };
});

/** One line for each group and each host, so that two inventories can be compared with diff. */
export function* inventoryPieces(
  inventory: Inventory,
  leftOut: ReadonlySet<string> = new Set(),
): Generator<string, void> {
  const layout = layoutOf(inventory);
  yield '{\n';
  for (const { name, hosts: all, children, vars } of layout.groups) {
    const hosts = all.filter((hostname) => !leftOut.has(hostname));
    // Names are never marked: AWX's import fails on that.
    const members = JSON.stringify(children.length > 0 ? { hosts, children } : { hosts }).slice(1, -1);
    yield `${JSON.stringify(name)}:{${members}${Object.keys(vars).length > 0 ? `,"vars":${markedJson(vars)}` : ''}},\n`;
  }
  yield '"_meta":{"hostvars":{';
  let separator = '\n';
  for (const host of inventory.hosts()) {
    if (leftOut.has(host.hostname)) continue;
    yield `${separator}${JSON.stringify(host.hostname)}:${markedJson(layout.variablesOf(host))}`;
    separator = ',\n';
  }
  yield '\n}}}\n';
}

/** Pages that are never written cost no memory, so a generous buffer is cheaper than joining chunks. */
function* collect(texts: Iterable<string>, expectedBytes: number): Steps<Buffer> {
  let buffer = Buffer.allocUnsafeSlow(expectedBytes);
  let length = 0;
  for (const text of texts) {
    yield;
    const needed = length + text.length * 3;
    if (needed > buffer.length) {
      const larger = Buffer.allocUnsafeSlow(needed * 2);
      buffer.copy(larger, 0, 0, length);
      buffer = larger;
    }
    length += buffer.write(text, length);
  }
  const written = buffer.subarray(0, length);
  // A small buffer may be recycled memory, of which the unused part would stay resident.
  return length < LARGE_BYTES ? Buffer.from(written) : written;
}

/**
 * The answer to `--list`. The same catalog and options always give the same bytes. The groups of hosts that are left
 * out stay, as in the inventory that AWX gives a job.
 */
export function* renderingInventory(
  catalog: Catalog,
  options: InventoryOptions,
  leftOut: ReadonlySet<string> = new Set(),
): Steps<Buffer> {
  const inventory = yield* trustworthyInventory(catalog, options);
  yield* layoutOf.steps(inventory);
  return yield* collect(inventoryPieces(inventory, leftOut), inventory.memberCount * BYTES_FOR_HOST);
}

export function renderInventory(catalog: Catalog, options: InventoryOptions, leftOut?: ReadonlySet<string>): Buffer {
  return atOnce(renderingInventory(catalog, options, leftOut));
}

/** The answer to `--host`. */
export function renderHost(
  catalog: Catalog,
  options: InventoryOptions,
  hostname: string,
  leftOut?: ReadonlySet<string>,
): string {
  const inventory = atOnce(trustworthyInventory(catalog, options));
  const host = inventory.host(hostname);
  return `${markedJson(host && !leftOut?.has(host.hostname) ? layoutOf(inventory).variablesOf(host) : {})}\n`;
}
