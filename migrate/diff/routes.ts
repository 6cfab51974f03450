// What Prometheus and Ansible will ask. Where the user has not said, there are several routes to try, the plainest first.
import type { InventoryOptions } from '../../awx-inventory/options.js';
import { readOptions } from '../../awx-inventory/query.js';
import { readGiven } from '../../core/model/usage.js';
import { targetLabelProblem } from '../../http-sd/labels.js';
import { readSdPath, VIEW_PATHS, type SdQuery } from '../../http-sd/query.js';

export interface ConsumerFlags {
  sd?: readonly string[];
  inventory?: string;
  /** The `job_name` that scrapes the targets which have no `job` label. */
  job?: string;
}

export interface SdRoute {
  readonly route: string;
  readonly query: SdQuery;
  /** Of a route that was not named: it is asked only if the files have targets of its form. */
  readonly forPorts?: boolean;
}

export interface InventoryRoute {
  readonly route: string;
  readonly options: InventoryOptions;
}

export interface Consumers {
  readonly sd: readonly (readonly SdRoute[])[];
  readonly inventory: readonly InventoryRoute[];
  readonly job: string | undefined;
}

const SD_ADDRESSES = ['hostname', 'ip', 'labels.scrape_address'] as const;

/** The labels and the bare names serve declarations that have no `vars` and `groups`. */
const INVENTORY_TRIES = ['', 'address=labels.ssh_address'].flatMap((address) => [
  address,
  `${address}&group_names=both`,
]);

/** Takes a whole URL, as it is copied from a consumer's settings; a route; or a query alone, to which `more` may add. */
function splitRoute(text: string, more: string): { path: string; suffix: string } {
  const [, path = '', query = ''] = /^(?:https?:\/\/[^/?]*)?(\/[^?]*)?\??(.*)$/s.exec(text) ?? [];
  const given = new URLSearchParams(query);
  const added = more.split('&').filter((pair) => !path && !given.has(pair.replace(/=.*/, '')));
  const suffix = [query, ...added].filter(Boolean).join('&');
  return { path: path.replace(/^.*(?=\/(?:http-sd|inventory))/, ''), suffix: suffix && `?${suffix}` };
}

function sdRoutes(text: string, address: string): SdRoute[] {
  const { path, suffix } = splitRoute(text, address === 'hostname' ? '' : `address=${address}`);
  const routeAt = (at: string, forPorts?: boolean): SdRoute => ({
    route: at + suffix,
    query: readSdPath(at + suffix),
    forPorts,
  });
  return path ? [routeAt(path)] : [routeAt(VIEW_PATHS.default, false), routeAt(VIEW_PATHS.endpoints, true)];
}

/** A route that was not named can serve labels itself, which spares their relabel rules. */
export function withTargetLabels(given: SdRoute, keys: readonly string[]): SdRoute {
  const usable = keys.filter((key) => !targetLabelProblem(key));
  if (!given.forPorts || given.query.targetLabels.length > 0 || usable.length === 0) return given;
  const route = `${given.route}${given.route.includes('?') ? '&' : '?'}target_labels=${usable.join(',')}`;
  return { ...given, route, query: readSdPath(route) };
}

function inventoryRoute(text: string, more: string): InventoryRoute {
  const { path, suffix } = splitRoute(text, more);
  if (path && path !== '/inventory') throw new Error('must be /inventory, with or without a query');
  return { route: `/inventory${suffix}`, options: readOptions(new URLSearchParams(suffix)) };
}

export function readConsumers({ sd = [''], inventory = '', job }: ConsumerFlags): Consumers {
  return {
    sd: readGiven('--sd', () => SD_ADDRESSES.map((address) => sd.flatMap((text) => sdRoutes(text, address)))),
    inventory: readGiven('--inventory', () => INVENTORY_TRIES.map((more) => inventoryRoute(inventory, more))),
    job,
  };
}
