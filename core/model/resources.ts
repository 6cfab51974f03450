// The answers of GET /api/resources.
import type { TextMap } from './declaration.js';
import type { Finding } from './findings.js';
import type { Policy } from './policy.js';

/** One instance of a resource block. */
export interface Resource {
  address: string;
  /** `""` for the root module. */
  module: string;
  mode: 'managed' | 'data';
  type: string;
  name: string;
  index: string | number | null;
  tainted: boolean;
  attributes: Record<string, unknown>;
}

/** An object that a replacement has set aside and not yet destroyed. It may share its address with an instance. */
export interface Deposed extends Resource {
  /** Its key among the deposed objects of that address. */
  deposed: string;
}

/** A state is a place: lineage and serial identify nothing, and some formats have neither. */
export interface StateIdentity {
  /** `<source>/<path>` */
  id: string;
  source: string;
  path: string;
  workspace: string;
  lineage: string | null;
  serial: number | null;
}

export interface StateResources extends StateIdentity {
  resources: Resource[];
}

export interface ResourceAnswer<State = StateResources> {
  /** Opaque. */
  revision: string;
  /** False if `states` and `removed` are only the changes since the revision that was asked for. */
  full: boolean;
  removed: string[];
  states: State[];
}

export interface Holdable {
  /** Gone from the state's current version, but its removal is not yet certain. */
  held?: true;
  /**
   * Beside `held`, on an application whose removal is certain. It serves only hosts of other states that would
   * otherwise join nothing.
   */
  removed?: true;
  /** Beside `held`, on a host or a machine whose IP address another host has had since. It is not given back. */
  address_taken?: true;
}

/** A virtual machine that a state manages. */
export interface Machine extends Holdable {
  address: string;
  module: string;
  type: string;
  /** The name of its resource block. */
  resource_name: string;
  name: string | null;
  /** Whatever a host's `instance_id` may hold for it, the resource's `id` first. */
  ids: string[];
  /** Its IP addresses, the preferred one first. */
  ips: string[];
  tags: TextMap<string>;
  /** True unless the state says that it is stopped, or a template. */
  running: boolean;
  /** It had its name before another instance of its resource took it too. */
  named_first?: true;
}

export interface DiscoveryState extends StateIdentity {
  /** For declarations that name none: the source's environment, else a workspace other than `default`. */
  environment: string | null;
  /** Declarations of every carrier. A held one can share its address with a live one. */
  resources: (Resource & Holdable)[];
  machines: Machine[];
}

/**
 * What other hosts mean for a host.
 *
 * - `replaced`: it is held or would be adopted, and another host has its place.
 * - `address-taken`: it is held, and a live host of another name has its IP address.
 * - `address-shared`: it is held or its state is `unread`, and another machine may have its IP address.
 * - `maintenance`: another declaration puts its machine in maintenance.
 */
export const VERDICTS = ['replaced', 'address-taken', 'address-shared', 'maintenance'] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface HostVerdict {
  /** The id of the host's application. */
  application: string;
  state: string;
  address: string;
  held: boolean;
  verdict: Verdict;
}

/** `view=discovery`: all that a catalog is built from. The members added here are whole in every answer. */
export interface Discovery extends ResourceAnswer<DiscoveryState> {
  findings: Finding[];
  /** Ids of the states that have not yet been read unlocked, so that hosts may be missing. */
  incomplete: string[];
  /** Ids of the states that cannot be read or listed now, so that their hosts' addresses may be out of date. */
  unread?: string[];
  /** Whether a running machine that no host declares becomes a host. */
  adopt_machines: boolean;
  /** That of the server's configuration, if it has one. */
  policy?: Policy;
  /** For a confined token, which cannot work them out, since it does not see the other hosts. */
  verdicts?: HostVerdict[];
}

/** A discovery answer whose states can be decoded one at a time, so that a large fleet is never held twice. */
export type DiscoveryUpdate<State = DiscoveryState> = Omit<Discovery, 'states'> & { states: Iterable<State> };

/** Machines are seldom needed. Decoding them only on demand saves a seventh of the server's memory at 100,000 hosts. */
export type PackedState = Omit<DiscoveryState, 'resources' | 'machines'> & {
  /** They may be decoded each time they are gone through. */
  resources: Iterable<Resource & Holdable>;
  machines: () => Iterable<Machine>;
};

/** A state as the catalog takes it. */
export type CatalogState = DiscoveryState | PackedState;

/** The seam between the two halves: one feed speaks HTTP, the other is in-process. */
export interface Feed<State = DiscoveryState> {
  /**
   * The changes since a revision, or everything without one. It waits for a change, but may give up and answer with
   * the same revision. While the server is not ready it rejects with an `ApiError` of status 503.
   */
  next(since: string | undefined, signal: AbortSignal): Promise<DiscoveryUpdate<State>>;
}

/** Within Kabang, a revision is its number and a nonce. To everyone else it is opaque. */
export function revisionNumber(revision: string): number {
  return Number.parseInt(revision);
}
