// What views read. Nothing here changes once it is built.
import type { ApplicationFields, HostFields, HostStatus } from '../core/model/declaration.js';
import type { Finding } from '../core/model/findings.js';
import type { JoinOutcome, JoinStep } from '../core/model/joining.js';
import type { Machine, StateIdentity } from '../core/model/resources.js';

export interface StateInfo extends StateIdentity {
  /** For declarations that name none. */
  readonly environment: string | undefined;
}

/** Where something is declared. */
export interface Place {
  readonly state: StateInfo;
  readonly address: string;
  readonly module: string;
  /** Gone from its state, but its removal is not yet certain. */
  readonly held: boolean;
}

export interface ApplicationDeclaration extends Place {
  /** `project/service/application` */
  readonly id: string;
  /** With the state's default environment. */
  readonly fields: ApplicationFields;
}

export interface HostDeclaration extends Place {
  readonly applicationId: string;
  /** With the state's default environment. */
  readonly fields: HostFields;
  /** Made from a virtual machine that no host declares. */
  readonly adopted: boolean;
}

export interface StateMachine {
  readonly state: StateInfo;
  readonly machine: Machine;
}

/** A fault in one declaration, and whose it is as far as that can be read. */
export interface FieldFault {
  readonly finding: Finding;
  readonly project: string | undefined;
  readonly environment: string | undefined;
  readonly hostname: string | undefined;
}

/** All that one state declares. */
export interface DeclaredState {
  readonly state: StateInfo;
  readonly applications: readonly ApplicationDeclaration[];
  readonly hosts: readonly HostDeclaration[];
  /** New objects at each access, which may have to be decoded. */
  readonly machines: readonly StateMachine[];
  readonly faults: readonly FieldFault[];
}

export interface Join {
  readonly outcome: JoinOutcome;
  /** The candidates that were left; none if the outcome is `missing`. */
  readonly applications: readonly ApplicationDeclaration[];
  /** The narrowing steps that they passed. */
  readonly steps: readonly JoinStep[];
  /** What they agree on. */
  readonly agreed: ApplicationFields | undefined;
}

/** One host declaration, joined: a host as a member of one application. */
export interface Member {
  /** As this declaration spells it. */
  readonly hostname: string;
  /** As written; compare by `canonicalIp`. */
  readonly ip: string | undefined;
  readonly status: HostStatus;
  /** The application's fields under the host's own environment, zone and labels. Members often share this object. */
  readonly fields: ApplicationFields;
  readonly join: Join;
  readonly declaration: HostDeclaration;
}

/**
 * Everything under one application name, whether the application is declared or only named by hosts. The next catalog
 * has this very object unless it, or another application on one of its hosts, changed: so it can key a cache.
 */
export interface Application {
  /** `project/service/application` */
  readonly id: string;
  readonly declarations: readonly ApplicationDeclaration[];
  /** By hostname. Identical declarations are all here: `selectMembers` collapses them, after a filter. */
  readonly members: readonly Member[];
}

export interface Catalog {
  readonly revision: string;
  /** Ids of the states whose hosts may be missing. */
  readonly incomplete: readonly string[];
  /** What the sync reported. `findingsOf` gives all findings. */
  readonly syncFindings: readonly Finding[];
  /** By id. */
  readonly applications: readonly Application[];
  /** In no order. */
  readonly states: ReadonlyMap<string, DeclaredState>;
  /** The members with a hostname, in any case, and in no order. `findHost` makes a host of them. */
  membersNamed(hostname: string): readonly Member[];
  /** The members with a canonical IP address, in no order. */
  membersAt(ip: string): readonly Member[];
  /** The members of each hostname that has several, in no order. */
  sharedNames(): readonly (readonly Member[])[];
  /** The members of each IP address that has several, in no order. */
  sharedIps(): readonly (readonly Member[])[];
  /** Running machines that no host declares and that were not adopted, in no order. */
  undeclared(): readonly StateMachine[];
}
