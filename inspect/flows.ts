// `kabang flows`: the firewall rules that the declarations imply. What they leave open stays blank, and is never guessed.
import type { Dependency, Side } from '../core/model/dependencies.js';
import { canonicalIp, parsePortEntry } from '../core/model/formats.js';
import { readAddress } from '../fleet/calls/addresses.js';
import type { Call, Destination } from '../fleet/calls/calls.js';
import type { Server } from '../fleet/calls/servers.js';
import { siteText } from '../fleet/calls/sites.js';
import type { Catalog, Member } from '../fleet/catalog.js';
import { distinct, gathered, groupBy, memoise } from '../fleet/collections.js';
import { findHost } from '../fleet/hosts.js';
import { counted } from '../fleet/phrases.js';
import { buildCatalog } from '../fleet/snapshot.js';
import { blindSpots } from './absence.js';
import type { OpenFleet } from './access.js';
import { describer, selectCalls, type CallQuery } from './dependencies.js';
import { readFilters } from './flags.js';
import type { Listing } from './reports/listing.js';

export interface FlowsFlags {
  filter?: string[];
  side: Side;
  csv?: boolean;
  json?: boolean;
}

export interface Flow extends Dependency {
  readonly sources: readonly string[];
  /** The addresses behind `host`, as far as declarations give them. */
  readonly destinations: readonly string[];
  /** Hosts of either end whose address is missing or in doubt. */
  readonly hosts_without_ip: readonly string[];
}

const COLUMNS = ['caller', 'sources', 'destination', 'addresses', 'port', 'protocol', 'callee', 'notes'];

/** A spreadsheet cuts a cell at 32,767 characters, and an IPv6 address has up to 39. */
const ADDRESSES_IN_CELL = 500;
const ADDRESSES_IN_TABLE = 4;

/** Whoever is called there, the call never leaves its host. */
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

interface Addresses {
  readonly ips: readonly string[];
  readonly lacking: readonly string[];
}

/** An address that may have passed to another machine must not open a firewall for that one. */
function addressesOf(catalog: Catalog, members: readonly Member[]): Addresses {
  const [ips, lacking] = [new Set<string>(), new Set<string>()];
  for (const { hostname, ip, verdict } of members) {
    const known = verdict && verdict !== 'maintenance' ? undefined : (ip ?? findHost(catalog, hostname)?.ip);
    if (known) ips.add(canonicalIp(known) ?? known);
    else lacking.add(hostname);
  }
  return { ips: [...ips], lacking: [...lacking] };
}

/** Behind a balancer, a caller never connects to the hosts. */
function isDirect({ via, fields }: Server): boolean {
  return via === 'host' || (via === 'domain' && !fields.vservers);
}

/** The virtual servers in front of a domain, as far as they have an IP address and may take the port. */
function balancersOf({ servers }: Destination, { port, protocol }: Pick<Flow, 'port' | 'protocol'>): string[] {
  return distinct(servers.filter(({ via }) => via === 'domain').map(({ fields }) => fields.vservers))
    .flat()
    .map(readAddress)
    .filter((each) => port === null || each.port === undefined || (each.port === port && each.protocol === protocol))
    .flatMap(({ host }) => canonicalIp(host) ?? []);
}

/** For an outbound with no port: the one that its callee offers there, if there is just one. */
const onlyPortOf = memoise(({ outcome, servers }: Destination): Pick<Flow, 'port' | 'protocol'> | undefined => {
  const offered = servers.flatMap((server): ({ port?: number; protocol: Flow['protocol'] } | undefined)[] => {
    const { via, entry, fields } = server;
    if (via === 'vserver' || entry?.port !== undefined) return [entry];
    return isDirect(server) ? (fields.ports ?? []).map(parsePortEntry) : (fields.vservers ?? []).map(readAddress);
  });
  const [first, ...others] = offered;
  const isAlone = others.every((each) => each?.port === first?.port && each?.protocol === first?.protocol);
  return outcome === 'joined' && first?.port && isAlone ? { port: first.port, protocol: first.protocol } : undefined;
});

function needsRule({ parts, address, destination }: Call): boolean {
  const isLocal = destination.outcome === 'external' && LOOPBACK.includes(address.host);
  return !isLocal && parts.some(({ members }) => members.length > 0);
}

function flowsByOutbound(catalog: Catalog, query: CallQuery): Flow[] {
  const describe = describer(catalog, query.filter);
  const behind = memoise(({ outcome, servers }: Destination) => {
    const direct = outcome === 'joined' ? servers.filter(isDirect) : [];
    return addressesOf(catalog, distinct(direct.map(({ members }) => members)).flat());
  });
  return selectCalls(catalog, query)
    .filter(needsRule)
    .map((call) => {
      const { parts, address, destination } = call;
      const from = addressesOf(
        catalog,
        gathered(parts, ({ members }) => members),
      );
      const flow = { ...describe(call), ...(address.port === undefined && onlyPortOf(destination)) };
      const isLiteral = canonicalIp(address.host) !== undefined;
      const to = isLiteral ? { ips: [address.host], lacking: [] } : behind(destination);
      const balancers = isLiteral || destination.outcome !== 'joined' ? [] : balancersOf(destination, flow);
      return {
        ...flow,
        sources: from.ips,
        destinations: distinct([...to.ips, ...balancers]),
        hosts_without_ip: distinct([...from.lacking, ...to.lacking]),
      };
    });
}

/** Outbounds that differ only where a firewall cannot see, as in their paths, need one rule. */
export function flowsOf(catalog: Catalog, query: CallQuery): Flow[] {
  const alike = groupBy(flowsByOutbound(catalog, query), (flow) => JSON.stringify({ ...flow, outbound: undefined }));
  return [...alike.values()].map(([first]) => first as Flow);
}

/** All of them, over as many rows as they need. */
function inCells(addresses: readonly string[]): string[] {
  const length = Math.max(1, Math.ceil(addresses.length / ADDRESSES_IN_CELL));
  return Array.from({ length }, (_, at) =>
    addresses.slice(at * ADDRESSES_IN_CELL, (at + 1) * ADDRESSES_IN_CELL).join(' '),
  );
}

function inShort(addresses: readonly string[]): string[] {
  const rest = addresses.length - ADDRESSES_IN_TABLE;
  return [[...addresses.slice(0, ADDRESSES_IN_TABLE), ...(rest > 0 ? [`+${rest}`] : [])].join(',')];
}

function rowsOf(flow: Flow, cellsOf: (addresses: readonly string[]) => string[]): Listing['rows'] {
  const { caller, host, port, protocol, outcome, callees, hosts_without_ip: lacking } = flow;
  const notes = [
    outcome !== 'joined' && outcome,
    port === null && 'port-unknown',
    lacking.length > 0 && `hosts-without-ip:${lacking.length}`,
    ...flow.warnings,
  ];
  const rest = [port, protocol, callees.map(siteText).join(' or '), notes.filter(Boolean).join(',')];
  const destinations = cellsOf(flow.destinations);
  return cellsOf(flow.sources).flatMap((sources) =>
    destinations.map((some) => [siteText(caller), sources, host, some, ...rest]),
  );
}

export async function flows({ side, csv, json, ...flags }: FlowsFlags, open: OpenFleet): Promise<Listing> {
  const { filter } = readFilters(flags.filter);
  const catalog = buildCatalog(await (await open()).feed.next(undefined));
  const found = flowsOf(catalog, { filter, side });
  const isCut =
    !csv && !json && found.some((flow) => Math.max(flow.sources.length, flow.destinations.length) > ADDRESSES_IN_TABLE);
  return {
    data: { total: found.length, flows: found },
    columns: COLUMNS,
    rows: json ? [] : gathered(found, (flow) => rowsOf(flow, csv ? inCells : inShort)),
    notes: [
      `${counted(found.length, 'flow')}.${isCut ? ' --csv and --json give every address.' : ''}`,
      ...blindSpots(catalog),
    ],
  };
}
