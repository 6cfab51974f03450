// What views read. Nothing here changes once it is built.
import type { ApplicationFields, GroupFields, HostFields, HostStatus } from '../core/model/declaration.js';
import type { Finding } from '../core/model/findings.js';
import type { JoinOutcome, JoinStep } from '../core/model/joining.js';
import type { Policy } from '../core/model/policy.js';
import type { Machine, StateIdentity, Verdict } from '../core/model/resources.js';
import type { Steps } from './steps.js';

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
  /** With the environment that it takes from its state. */
  readonly fields: ApplicationFields;
  /** Held although its removal is certain, for hosts of other states alone. */
  readonly removed: boolean;
}

export interface HostDeclaration extends Place {
  readonly applicationId: string;
  /** With the environment that it takes from its state. */
  readonly fields: HostFields;
  /** Its environment is that of its application in the same state, so it joins no other. */
  readonly inheritsEnvironment?: true;
  /** Held, and known to have lost its IP address, even if the host that took it has gone since. */
  readonly addressTaken?: true;
  /** Made from a virtual machine that no host declares. */
  readonly adopted: boolean;
  /** Read from an `ansible_host`, which need have no application and no IP address. */
  readonly implied?: true;
}

export interface GroupDeclaration extends Place {
  /** With the environment that it takes from its state. */
  readonly fields: GroupFields;
  /** Read from an `ansible_group`. */
  readonly implied?: true;
}

export interface StateMachine {
  readonly state: StateInfo;
  readonly machine: Machine;
  /** Its name, its application and its environment, if it were adopted. */
  readonly host: HostDeclaration;
}

/** A fault in one declaration, and whose it is as far as that can be read. */
export interface FieldFault {
  readonly finding: Finding;
  readonly project: string | undefined;
  readonly environment: string | undefined;
  readonly hostname: string | undefined;
  readonly ip: string | undefined;
}

/** All that one state declares. */
export interface DeclaredState {
  readonly state: StateInfo;
  readonly applications: readonly ApplicationDeclaration[];
  readonly hosts: readonly HostDeclaration[];
  /** `selectGroups` makes groups of them. */
  readonly groups: readonly GroupDeclaration[];
  /** They may have to be decoded at each call. */
  readonly machines: () => Iterable<Machine>;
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
  /** As written, unless a live host has taken it; compare by `canonicalIp`. */
  readonly ip: string | undefined;
  readonly status: HostStatus;
  /** What hosts beyond its namesakes, or hidden from the reader, mean for it. */
  readonly verdict: Exclude<Verdict, 'replaced'> | undefined;
  /**
   * The application's fields under the host's own environment, zone and labels. Members often share this object, so
   * the host's own `vars` and `groups` stay in its declaration.
   */
  readonly fields: ApplicationFields;
  readonly join: Join;
  readonly declaration: HostDeclaration;
}

/**
 * Everything under one application name, whether the application is declared or only named by hosts. The next catalog
 * has this very object unless some part of it changed.
 */
export interface Application {
  /** `project/service/application` */
  readonly id: string;
  readonly declarations: readonly ApplicationDeclaration[];
  /** By hostname. Identical declarations are all here: `selectMembers` collapses them, after a filter. */
  readonly members: readonly Member[];
  /** For each of its hosts that is declared several times, by `hostKey`: all of its members, in any application. */
  readonly namesakes: ReadonlyMap<string, readonly Member[]>;
}

export interface Catalog {
  readonly revision: string;
  /** Ids of the states whose hosts may be missing. */
  readonly incomplete: readonly string[];
  /** What the sync reported. `findingsOf` gives all findings. */
  readonly syncFindings: readonly Finding[];
  readonly policy: Policy;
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
  /** Works out now what is otherwise worked out when first asked for. It changes no answer. */
  prepare(): Steps<void>;
}
