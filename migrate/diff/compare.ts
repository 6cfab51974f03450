// The files against what a catalog gives the consumers, asked as they will ask.
import type { InventoryOptions } from '../../awx-inventory/options.js';
import { readOptions } from '../../awx-inventory/query.js';
import { readGiven } from '../../core/model/usage.js';
import type { Catalog } from '../../fleet/catalog.js';
import { readSdPath, VIEW_PATHS, type SdQuery } from '../../http-sd/query.js';
import type { Files } from '../files/read.js';
import { compareInventory, type InventoryChanges } from './inventory.js';
import { compareTargets, type RelabelRule, type TargetChanges } from './targets.js';

export interface ConsumerFlags {
  sd?: readonly string[];
  inventory?: string;
}

interface SdRoute {
  readonly route: string;
  readonly query: SdQuery;
  /** Of a route that was not named: it is asked only if the files have targets of its form. */
  readonly forPorts?: boolean;
}

export interface Consumers {
  readonly sd: readonly SdRoute[];
  readonly inventory: { readonly route: string; readonly options: InventoryOptions };
}

export interface Comparison {
  /** Those that were compared. */
  readonly routes: readonly string[];
  readonly relabel_configs: readonly RelabelRule[];
  readonly lost: TargetChanges['lost'] & InventoryChanges['lost'];
  readonly gained: TargetChanges['gained'] & InventoryChanges['gained'];
}

const NO_HOSTS = { hosts: [], groups: [], members: [], addresses: [] };

/** Takes a whole URL, as it is copied from a consumer's settings; a route; or a query alone. */
function splitRoute(text: string): { path: string; query: string } {
  const [, path = '', query = ''] = /^(?:https?:\/\/[^/?]*)?(\/[^?]*)?\??(.*)$/s.exec(text) ?? [];
  return { path: path.replace(/^.*(?=\/(?:http-sd|inventory))/, ''), query };
}

function sdRoutes(text: string): SdRoute[] {
  const { path, query } = splitRoute(text);
  const routeAt = (at: string, forPorts?: boolean): SdRoute => {
    const route = query ? `${at}?${query}` : at;
    return { route, query: readSdPath(route), forPorts };
  };
  return path ? [routeAt(path)] : [routeAt(VIEW_PATHS.default, false), routeAt(VIEW_PATHS.endpoints, true)];
}

function inventoryRoute(text: string): Consumers['inventory'] {
  const { path, query } = splitRoute(text);
  if (path && path !== '/inventory') throw new Error('must be /inventory, with or without a query');
  const parameters = new URLSearchParams(query);
  // A route is taken as the consumer will ask it. Otherwise the files' groups can only be meant under their own names.
  if (!path && !parameters.has('group_names')) parameters.set('group_names', 'both');
  return { route: `/inventory?${parameters.toString()}`.replace(/\?$/, ''), options: readOptions(parameters) };
}

export function readConsumers({ sd = [''], inventory = '' }: ConsumerFlags): Consumers {
  return {
    sd: readGiven('--sd', () => sd.flatMap(sdRoutes)),
    inventory: readGiven('--inventory', () => inventoryRoute(inventory)),
  };
}

export function compare({ targets, hosts }: Files, catalog: Catalog, consumers: Consumers): Comparison {
  const sd = consumers.sd.filter(({ forPorts }) =>
    targets.some(({ port }) => forPorts === undefined || forPorts === (port !== undefined)),
  );
  const ofTargets = compareTargets(
    targets,
    catalog,
    sd.map(({ query }) => query),
  );
  const ofHosts = hosts.length > 0 ? compareInventory(hosts, catalog, consumers.inventory.options) : undefined;
  return {
    routes: [...sd, ...(ofHosts ? [consumers.inventory] : [])].map(({ route }) => route),
    relabel_configs: ofTargets.rules,
    lost: { ...ofTargets.lost, ...(ofHosts?.lost ?? NO_HOSTS) },
    gained: { ...ofTargets.gained, ...(ofHosts?.gained ?? NO_HOSTS) },
  };
}

export function countLosses({ lost }: Comparison): number {
  const { members, ...others } = lost;
  return [...Object.values(others), ...members.map(({ hosts }) => hosts)].reduce((sum, { length }) => sum + length, 0);
}
