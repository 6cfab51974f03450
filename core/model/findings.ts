import type { Only } from './access.js';
import { compareText } from './values.js';

export type Severity = 'error' | 'warning';

export const SEVERITIES = {
  'source-unreachable': 'error',
  'state-unreadable': 'error',
  'state-missing': 'error',
  'invalid-field': 'error',
  'application-missing': 'error',
  'application-removed': 'error',
  'application-ambiguous': 'error',
  'host-conflict': 'error',
  'port-conflict': 'error',
  'policy-breach': 'error',
  'variable-conflict': 'error',
  'group-conflict': 'error',
  'group-cycle': 'error',
  'automation-paused': 'error',
  'automation-failed': 'error',
  'automation-unreachable': 'error',
  'webhook-failing': 'error',
  'source-empty': 'warning',
  'state-duplicate': 'warning',
  'lock-stale': 'warning',
  'removal-held': 'warning',
  'unknown-field': 'warning',
  'application-unused': 'warning',
  'host-without-ip': 'warning',
  'address-taken': 'warning',
  'ip-reused': 'warning',
  'name-collision': 'warning',
  'machine-undeclared': 'warning',
  'unknown-machine-type': 'warning',
  'automation-overdue': 'warning',
  'webhook-gap': 'warning',
  'policy-warning': 'warning',
  'call-crosses-production': 'warning',
  'port-undeclared': 'warning',
  'production-destroyed': 'warning',
  'hosts-unmonitored': 'warning',
  'callee-lost': 'warning',
} as const satisfies Record<string, Severity>;

export type FindingCode = keyof typeof SEVERITIES;

export interface Finding {
  readonly code: FindingCode;
  readonly severity: Severity;
  readonly message: string;
  readonly fix: string;
  /** The id of the state that it is about. */
  readonly state?: string;
  /** The resource's address within that state. */
  readonly address?: string;
}

/** Findings that do not follow from the fleet, such as those of webhooks. It answers even while the store is down. */
export type MoreFindings = (only: Only | undefined) => Promise<Finding[]>;

export function finding(code: FindingCode, details: Omit<Finding, 'code' | 'severity'>): Finding {
  return { code, severity: SEVERITIES[code], ...details };
}

/** Errors first, then by place. */
export function compareFindings(a: Finding, b: Finding): number {
  return (
    compareText(a.severity, b.severity) ||
    compareText(a.state ?? '', b.state ?? '') ||
    compareText(a.address ?? '', b.address ?? '') ||
    compareText(a.code, b.code) ||
    compareText(a.message, b.message)
  );
}
