// The answers of GET /api/status and POST /api/sync. Times are RFC 3339, in UTC.

/** What a backend tells of a lock. Some tell nothing but that it is held. */
export interface Lock {
  /** Terraform's id for it, as `force-unlock` takes it. Absent where the backend does not show that. */
  id?: string;
  operation?: string;
  info?: string;
  who?: string;
  version?: string;
  created?: string;
  path?: string;
  /** It only keeps runs out, as when a person locks a workspace: the state is whole, and nothing is writing it. */
  idle?: boolean;
}

export interface StateStatus {
  id: string;
  path: string;
  workspace: string;
  /** The outcome of the last read. A state that failed or went missing keeps its earlier declarations. */
  status: 'loaded' | 'skipped' | 'failed' | 'missing';
  /** Why it is not loaded. */
  reason: string | null;
  lock: Lock | null;
  /** How many declarations are kept only because their removal is not yet certain. */
  held: number;
  /** When its current version was published. */
  published_at: string | null;
}

export interface SourceStatus {
  name: string;
  type: string;
  /** Whether it has been listed, and each of its states tried, now or in an earlier run. */
  ready: boolean;
  interval_seconds: number;
  last_success: string | null;
  /** Null again once a cycle succeeds. */
  last_error: string | null;
  states: StateStatus[];
}

export interface Status {
  ready: boolean;
  revision: string;
  incomplete: string[];
  /** `error` says why the store cannot be read or written. The last published fleet is served meanwhile. */
  store: { type: 'sqlite' | 'postgresql'; syncing: boolean; error: string | null };
  sources: SourceStatus[];
}

/** The answer of POST /api/sync. `error` says why a source could not be listed. */
export interface SyncAnswer {
  revision: string;
  sources: { name: string; done: boolean; error: string | null }[];
}

/** How long the server holds POST /api/sync: under the minute after which many proxies cut a silent request. */
export const SYNC_WAIT_MS = 50_000;

/** What one state no longer publishes after POST /api/forget. */
export interface Forgotten {
  id: string;
  hosts: string[];
  applications: string[];
}

export interface ForgetAnswer {
  dry_run: boolean;
  states: Forgotten[];
}

/** The answer of POST /api/refresh. */
export interface RefreshAnswer {
  revision: string;
  /** The states that were asked for and have not been read since, each with the reason. */
  stale: { id: string; reason: string }[];
}
