// The answer of /api/dependencies.
import type { FindingCode } from './findings.js';

export const CALL_OUTCOMES = ['joined', 'ambiguous', 'external'] as const;
export type CallOutcome = (typeof CALL_OUTCOMES)[number];

export const VIAS = ['domain', 'vserver', 'host'] as const;
export type Via = (typeof VIAS)[number];

export const SIDES = ['caller', 'callee', 'either'] as const;
export type Side = (typeof SIDES)[number];

/** An application in one environment. */
export interface Party {
  /** `project/service/application` */
  id: string;
  environment: string | null;
}

export interface Dependency {
  caller: Party;
  /** As the caller declares it. One that lists several servers gives a call for each. */
  outbound: string;
  /** The name or the IP address in it. */
  host: string;
  /** As written, or else that of the URL's scheme. */
  port: number | null;
  protocol: 'tcp' | 'udp';
  outcome: CallOutcome;
  /** None if it is external. Of an ambiguous one at most 20, those that pass the filters first. */
  callees: (Party & { via: Via })[];
  /** How many there are in all. */
  total_callees: number;
  warnings: FindingCode[];
}

export interface DependencyList {
  total: number;
  dependencies: Dependency[];
}
