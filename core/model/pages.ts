// The web pages' addresses, and the answers under /api/ui/ that only they use. None of this is promised to others.
import type { Only } from './access.js';
import type { GroupFields, Vars } from './declaration.js';
import type { ErrorBody } from './errors.js';
import type { Finding, Severity } from './findings.js';
import type { ApplicationList, ApplicationSummary, HostList, HostSummary, HostTarget } from './fleet-answers.js';
import type { SourceStatus } from './status.js';

/** Names go in the query: in a path, a browser would rewrite some legal ones, such as `..`. */
export const PAGE_PATHS = [
  '/',
  '/applications',
  '/application',
  '/hosts',
  '/host',
  '/groups',
  '/group',
  '/activity',
  '/automations',
  '/automation',
  '/runs',
  '/run',
  '/findings',
  '/connect',
  '/states',
  '/state',
  '/search',
  '/plans',
  '/plan',
] as const;

export type PagePath = (typeof PAGE_PATHS)[number];

export interface SourceHealth extends Omit<SourceStatus, 'states'> {
  /** Where it looks for states, such as a folder. */
  place: string | null;
  /** It has reported no error, but no success either for several intervals. */
  overdue: boolean;
  states: number;
  locked: number;
  failed: number;
}

export interface Viewer {
  /** As a trusted proxy names the person. */
  user: string | null;
  /** The token's name. Null if the server has no tokens. */
  token: string | null;
  reads_states: boolean;
  only: Only | null;
  logout_url: string | null;
}

/** The longest that a pulse is held. A tab takes a much longer silence for a server that has stopped. */
export const PULSE_HOLD_MS = 10_000;

/** GET /api/ui/pulse. With `since`, it is held for a while unless the tag differs. */
export interface Pulse {
  /** Changes whenever the fleet, a state or an automation does, locks and runs included. */
  tag: string;
  version: string;
  /** Their names. */
  automations: string[];
  /** Whether the server asks a Prometheus for the health of targets. */
  prometheus: boolean;
  viewer: Viewer;
  /** Why there is no fleet yet. */
  waiting: string | null;
  /** Why what is shown may be out of date. */
  stale: string[];
  findings: Record<Severity, number>;
  /** Empty for a viewer who may not read states. */
  sources: SourceHealth[];
}

export interface Slice {
  offset: number;
  limit: number;
}

export interface Tally {
  name: string;
  count: number;
}

/** GET /api/ui/summary */
export interface FleetSummary {
  projects: number;
  applications: number;
  hosts: number;
  /** Those whose names Ansible keeps for itself. */
  hosts_left_out: number;
  /** Those of /http-sd/endpoints. */
  targets: number;
  /** What /inventory and /http-sd answer in place of those hosts and targets. */
  refusals: Record<'inventory' | 'targets', ErrorBody | null>;
  /** Why hosts may be missing. */
  incomplete: string | null;
  /** Some state is there, and has never been read. */
  unread: boolean;
  /** Errors first. */
  findings: (Pick<Finding, 'code' | 'severity'> & { count: number })[];
}

/** GET /api/ui/values: what a filter can be set to. The values of `labels` are made by `labelPair`. */
export interface ValueList {
  total: number;
  values: string[];
}

/** `key=value`, with an `=` or a backslash in the key escaped. */
export function labelPair(key: string, value: string): string {
  return `${key.replace(/[\\=]/g, '\\$&')}=${value}`;
}

export function parseLabelPair(pair: string): [key: string, value: string] {
  const [, key = '', value = ''] = /^((?:\\.|[^\\=])*)=(.*)$/s.exec(pair) ?? [];
  return [key.replace(/\\(.)/gs, '$1'), value];
}

/** GET /api/ui/targets: a page of what a route of HTTP SD gives. */
export interface TargetPreview {
  refusal: ErrorBody | null;
  total: number;
  targets: Omit<HostTarget, 'route'>[];
}

/** GET /api/ui/inventory: a page of the hosts that /inventory gives. */
export interface InventoryPreview extends HostList {
  refusal: ErrorBody | null;
}

/** GET /api/ui/jump */
export interface JumpMatches {
  hosts: { total: number; hosts: (HostSummary & { closeness: number })[] };
  applications: ApplicationList;
  /** The name or address that was typed, if it means a machine that is not one host. */
  explain: string | null;
}

/** GET /api/ui/absence */
export interface Leads {
  /** Those that share the address, or else those with a near name. */
  hosts: HostSummary[];
  /** Of the declarations that write it and were refused. */
  findings: Finding[];
}

export interface ListedApplication {
  id: string;
  /** The first of those that pass the filters. */
  declarations: ApplicationSummary[];
  total: number;
}

/** GET /api/ui/applications */
export interface ApplicationListing {
  total: number;
  applications: ListedApplication[];
}

export interface ListedGroup {
  name: string;
  /** Users name it. Otherwise Kabang makes it from a field. */
  written: boolean;
  /** How many hosts it has, with those of its children. */
  total: number;
  children: string[];
  /** What the inventory gives the group itself, but for its rank. */
  vars: Vars;
  declarations: (Pick<ApplicationSummary, 'state' | 'address' | 'held'> & { fields: GroupFields })[];
  declarations_total: number;
}

/** GET /api/ui/groups */
export interface GroupListing {
  total: number;
  groups: ListedGroup[];
}

/** GET /api/ui/group */
export interface GroupDetail extends ListedGroup {
  parents: string[];
  hosts: HostSummary[];
}

export interface ApplicationHost extends HostSummary {
  targets: { target: string; job: string }[];
  /** Those that it asks for, but that another application, or another environment, has got. */
  lost: { target: string; to: string }[];
}

/** GET /api/ui/application: one declaration of an application, and all that follows from it. */
export interface ApplicationDetail {
  /** At most 100, the chosen one among them. */
  declarations: ApplicationSummary[];
  declarations_total: number;
  /** How many hosts name the application, but join no declaration of it. */
  unjoined: number;
  /** Null if the rest is about those hosts. */
  chosen: ApplicationSummary | null;
  /** The link fits no declaration, or several, so the rest is empty. */
  undecided: boolean;
  /** Why the link does not lead to what it names. */
  note: string | null;
  /** Where it and its hosts are declared. */
  states: string[];
  total: number;
  hosts: ApplicationHost[];
  /** Counted in targets. */
  jobs: Tally[];
  /** Counted in hosts. */
  groups: Tally[];
  /** The hosts differ too much for all of their groups to be counted. */
  more_groups: boolean;
  /** The first 500. */
  findings: Finding[];
  findings_total: number;
}
