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
