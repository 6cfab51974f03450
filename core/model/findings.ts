import type { Only } from './access.js';
import { FINDING_CODES, type Severity } from './finding-codes.js';
import { compareText } from './values.js';

export type { Severity };

export type FindingCode = keyof typeof FINDING_CODES;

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
  return { code, severity: FINDING_CODES[code].severity, ...details };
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
