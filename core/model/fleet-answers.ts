// The types of fleet.ts's schemas, written out so that the client's declarations need no schema library.
import type { HostAutomation } from './automation.js';
import type { ApplicationFields, HostFields, HostStatus, Json } from './declaration.js';
import type { DisabledReason } from './disabled.js';
import type { Finding } from './findings.js';
import type { JoinOutcome, JoinStep } from './joining.js';

interface Place {
  /** The id of the state that declares it. */
  state: string;
  address: string;
  /** Gone from its state, but its removal is not yet certain. */
  held: boolean;
}

export interface FindingList {
  findings: Finding[];
  /** Given only with `limit` or `offset`. */
  total?: number;
}

export interface ApplicationSummary extends Place {
  /** `project/service/application` */
  id: string;
  fields: ApplicationFields;
  /** How many hosts that pass the filters join this declaration. */
  hosts: number;
}

export interface ApplicationList {
  total: number;
  applications: ApplicationSummary[];
}

interface HostHeading {
  hostname: string;
  /** Null if it has none yet, or if its name or its address may lead to another machine. */
  ip: string | null;
  /** Its name stands for several machines. */
  contested: boolean;
  /** Why nothing may run on it; null if it is enabled. */
  disabled: DisabledReason | null;
}

interface Membership extends Place {
  /** `project/service/application` */
  id: string;
  /** Made from an `ansible_host`, or from a virtual machine that no host declares. */
  adopted: boolean;
  ip: string | null;
  status: HostStatus;
  environment: string | null;
  zone: string | null;
  join: JoinOutcome;
}

export interface HostSummary extends HostHeading {
  applications: Membership[];
}

export interface HostList {
  total: number;
  hosts: HostSummary[];
}

interface ConsideredApplication extends Place {
  environment: string | null;
  zone: string | null;
  chosen: boolean;
  reason: string;
}

interface TracedMembership extends Membership {
  /** The host's own fields, with the environment that it takes from its state. */
  declared: HostFields;
  /** What it has after the join. */
  fields: ApplicationFields;
  steps: JoinStep[];
  reason: string;
  considered: ConsideredApplication[];
}

export interface HostTarget {
  route: string;
  target: string;
  labels: Record<string, string>;
}

export interface HostVariable {
  name: string;
  value: Json;
  /** `host`, `application ID` or `group NAME`. */
  from: string;
}

export interface HostDetail extends HostHeading {
  applications: TracedMembership[];
  targets: HostTarget[];
  groups: string[];
  /** By name. One that is declared in several places is here for each, the host's own first. */
  variables: HostVariable[];
  findings: Finding[];
  /** Absent for a past time, if none is configured, and while the store is away. */
  automations?: HostAutomation[];
}
