// What the client's methods on the fleet take. Each member is a parameter of the route.
import type { AutomationStatus } from '../model/automation.js';
import type { CallOutcome, Side } from '../model/dependencies.js';
import type { Finding } from '../model/findings.js';
import type { Page } from '../model/history.js';
import type { EventType } from '../model/journal.js';

export type AnyOf<Value = string> = Value | readonly Value[];

/** As text, RFC 3339. */
type Time = Date | string;

export interface AsOf {
  /** Gives the answer that was served at this time. */
  at?: Time;
}

export interface FindingQuery extends AsOf {
  severity?: AnyOf<Finding['severity']>;
  code?: AnyOf<Finding['code']>;
  state?: AnyOf;
  /** By default, all. */
  limit?: number;
  offset?: number;
}

/** Filters are exact, and a list means "any of". */
interface Filters {
  project?: AnyOf;
  service?: AnyOf;
  application?: AnyOf;
  environment?: AnyOf;
  zone?: AnyOf;
  account?: AnyOf;
  deployment?: AnyOf;
  status?: AnyOf;
  workspace?: AnyOf;
  source?: AnyOf;
  [label: `labels.${string}`]: AnyOf | undefined;
}

export interface FleetQuery extends Filters, AsOf, Page {
  /** Text in an application's id, or in a host's name or IP address, in any case. */
  q?: string;
}

export interface DependencyQuery extends Filters, AsOf, Page {
  /** Which end of a call must pass the filters. By default, either. */
  side?: Side;
  outcome?: AnyOf<CallOutcome>;
  /** Text in the outbound, in any case. */
  q?: string;
}

export interface InventoryQuery extends Filters, AsOf {
  /** What `ansible_host` holds. */
  address?: 'ip' | 'hostname' | `labels.${string}`;
  group_by?: AnyOf;
  group_names?: 'prefixed' | 'both';
  layout?: 'flat' | 'compact';
  allow_empty?: boolean;
  allow_incomplete?: boolean;
}

/** An event is selected if the filters match before it or after it. */
export interface EventFilters extends Filters {
  /** The `next` of a page, or the `id` of an event. */
  since?: string;
  from?: Time;
  /** A name, or an IP address that a host has or had. */
  host?: AnyOf;
  type?: AnyOf<EventType>;
}

export interface EventQuery extends EventFilters {
  to?: Time;
  /** 100 by default. */
  limit?: number;
  /** Oldest first by default. */
  order?: 'asc' | 'desc';
  /** Seconds for which the server holds the request, if there is no event yet. */
  wait?: number;
}

export type ForgetQuery = ({ state: string; source?: never } | { source: string; state?: never }) & {
  /** Only says what would go. */
  dry_run?: boolean;
};

export interface AutomationHostQuery extends Page {
  status?: AnyOf<AutomationStatus>;
  host?: AnyOf;
}

/** A host is chosen if it passes all of these. */
export interface RunChoice extends Filters {
  host?: AnyOf;
  /** Only hosts that failed, or that were given up as unreachable. */
  failed?: boolean;
  /** Only says which hosts would become due. */
  dry_run?: boolean;
}

export interface RunQuery {
  automation?: string;
  /** A hostname, also of a host that was removed. */
  host?: string;
  /** The `next` of a page. */
  before?: number;
  /** 50 by default, at most 500. */
  limit?: number;
}
