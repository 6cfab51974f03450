// The answers of /api/automations and /api/runs. Times are RFC 3339. automation-schemas.ts documents them.

export const AUTOMATION_STATUSES = [
  'assumed',
  'due',
  'running',
  'configured',
  'unreachable',
  'failed',
  'skipped',
] as const;
export type AutomationStatus = (typeof AUTOMATION_STATUSES)[number];

/** Of the last three, the hosts stay due. */
export const RUN_STATUSES = [
  'running',
  'succeeded',
  'unreachable',
  'failed',
  'refused',
  'postponed',
  'interrupted',
] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

/** Where one host stands with one automation. */
export interface HostAutomation {
  automation: string;
  hostname: string;
  status: AutomationStatus;
  reason: string;
  since: string;
  /** Why it is not run yet, if something other than its turn is in the way. */
  waiting: string | null;
  /** Nothing more will be run until the host changes or someone asks. */
  final: boolean;
  /** The run that it is in, or else its last. */
  run: number | null;
  /** What that run said of it. A confined token is not told. */
  error: string | null;
}

export interface AutomationSummary {
  name: string;
  /** `playbook` or `awx`. */
  runner: string;
  /** The playbook or the template. A confined token is not told. */
  target: string | null;
  /** Its filters. */
  hosts: Record<string, string[]>;
  /** The values in `hosts` are digests, as they are for a confined token. */
  hidden?: true;
  address: string;
  fields: string[];
  after: string[];
  max_due: number;
  paused: { reason: string; since: string } | null;
  counts: Record<AutomationStatus, number>;
}

export interface AutomationList {
  automations: AutomationSummary[];
}

export interface AutomationHosts {
  total: number;
  hosts: HostAutomation[];
}

export interface RunHostSummary {
  hostname: string;
  /** `due` if the run gave no result. */
  status: AutomationStatus;
  /** Why it was due. */
  reason: string;
  error: string | null;
}

export interface RunSummary {
  id: number;
  automation: string;
  status: RunStatus;
  started_at: string;
  ended_at: string | null;
  /** Of the run as a whole. */
  error: string | null;
  /** The job's page in AWX. */
  url: string | null;
  hosts: RunHostSummary[];
}

export interface RunList {
  /** The newest first. */
  runs: RunSummary[];
  /** The `before` of the next page; null on the last. */
  next: number | null;
}

export interface RunDetail extends RunSummary {
  /** Redacted and bounded. Null without the scope `read`. */
  output: string | null;
}

/** The answer to a request to run, pause or resume. */
export interface SteeringAnswer {
  dry_run: boolean;
  /** False if the request is stored, and the replica that syncs has yet to take it up. */
  done: boolean;
  /** The hosts that it makes due. */
  hosts: string[];
}
