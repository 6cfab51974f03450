// The answers of /api/states, /api/state/* and the history under /api/ui/. Times are RFC 3339, in UTC.
import type { Deposed, Resource, StateIdentity } from './resources.js';
import type { Lock } from './status.js';

/** A state that is `gone` has left its backend or the configuration. Its history stays. */
export const STATE_STATUSES = ['loaded', 'skipped', 'failed', 'missing', 'gone'] as const;

export interface Page {
  /** 100 by default, and at most 10,000. */
  limit?: number;
  offset?: number;
}

/** What a state held for one period. Content that returns is another version. */
export interface Version {
  /** Kabang's number for it. It says nothing of order. */
  id: number;
  /** The backend's id for it, or else a digest of its content. Terraboard's routes call this `version_id`. */
  name: string;
  current: boolean;
  lineage: string | null;
  serial: number | null;
  terraform_version: string | null;
  /** Instances, those of data sources included. */
  resource_count: number;
  modified_at: string;
  /** Null if it was never current here, but was fetched from the backend's history. */
  published_at: string | null;
}

export interface StateSummary extends StateIdentity {
  environment: string | null;
  status: (typeof STATE_STATUSES)[number];
  /** Why it is not loaded. */
  reason: string | null;
  /** When it went, or when reading it began to fail. Null while it is loaded, and if that is not known. */
  since: string | null;
  lock: Lock | null;
  /** How many declarations are kept only because their removal is not yet certain. */
  held: number;
  /** The current version. Null if the state is gone, or has never been read. */
  version: Version | null;
  version_count: number;
  /** Its last 20 versions, oldest first. */
  activity: { modified_at: string; resource_count: number }[];
}

export interface StateQuery extends Page {
  /** Text in the id or the lineage, in any case. */
  q?: string;
  source?: string | readonly string[];
  lineage?: string | readonly string[];
  terraform_version?: string | readonly string[];
  /** By default, all but `gone`. */
  status?: StateSummary['status'] | readonly StateSummary['status'][];
  locked?: boolean;
  /** By id, which is the default, or with the last modified first. */
  order?: 'id' | 'modified';
}

export interface StateList {
  total: number;
  states: StateSummary[];
}

/** A version, with what Kabang saw when it was written. */
export interface MarkedVersion extends Version {
  /** False if it was seen only in the middle of an apply. Null if Kabang has no record of seeing it. */
  settled: boolean | null;
  /** Who held the lock, or whom the backend names as the author. Null if that is not known. */
  who: string | null;
}

/** Newest first. */
export interface VersionList {
  total: number;
  versions: MarkedVersion[];
}

/**
 * `version` is an apply or another write, and `lineage` one that brought another lineage. `restored` is content that the
 * state had before, or a lower serial: a rollback, or a return after a deletion.
 */
export const ENTRY_TYPES = ['version', 'lineage', 'restored', 'deleted'] as const;

/** One step in the life of a state. */
export interface TimelineEntry {
  type: (typeof ENTRY_TYPES)[number];
  /** When its version was written, or when Kabang saw the state go or return. */
  time: string;
  /** The version that it ended in. Null for a deletion. */
  version: MarkedVersion | null;
  /** The `id` of the version that it started from. Null for the oldest entry. */
  previous: number | null;
  /** The versions between those two, newest first. */
  folded: MarkedVersion[];
  /** Each `who` of `version` and `folded`. */
  authors: string[];
  /** How a deletion showed. */
  reason: string | null;
}

/** Newest first. */
export interface Timeline {
  total: number;
  entries: TimelineEntry[];
}

export interface Output {
  name: string;
  /** `""` for the root module, the only one with outputs since Terraform 0.12. */
  module: string;
  sensitive: boolean;
  value: unknown;
}

export interface VersionChoice {
  /** A version's `id`. By default the current one, or the last of a state that is gone. */
  version?: number;
}

export interface VersionContents {
  version: Version;
  /** The root module is `""`, and is always there. */
  modules: { module: string; resource_count: number }[];
  types: { type: string; resource_count: number }[];
  outputs: Output[];
}

export interface VersionResourceQuery extends VersionChoice, Page {
  /** Text in the address, in any case. */
  q?: string;
  address?: string | readonly string[];
  /** `""` for the root module. */
  module?: string | readonly string[];
  type?: string | readonly string[];
  /** `all` by default. */
  mode?: Resource['mode'] | 'all';
}

export interface VersionResources {
  version: Version;
  total: number;
  resources: Resource[];
  /** Those that pass the filters. They are not in `total`, and are whole on every page. */
  deposed: Deposed[];
}

export const DIFF_ACTIONS = ['added', 'removed', 'changed'] as const;
export type DiffAction = (typeof DIFF_ACTIONS)[number];

/** Without `before` the value was added, and without `after` it was removed. */
export interface ValueChange {
  /** Keys and list positions, from the attribute down. A position is that in `to`, unless the item was removed. */
  path: (string | number)[];
  before?: unknown;
  after?: unknown;
}

export interface ResourceDiff extends Omit<Resource, 'attributes'> {
  action: DiffAction;
  was_tainted: boolean;
  /** For an instance that was added or removed, each of its attributes. */
  changes: ValueChange[];
}

export interface OutputDiff extends Omit<Output, 'value'> {
  action: DiffAction;
  /** The path of the whole value is empty. */
  changes: ValueChange[];
}

export interface DiffQuery extends Page {
  /** A version's `id`. By default, the one before `to`. */
  from?: number;
  /** By default the current version, or the last of a state that is gone. */
  to?: number;
  /** With `apply`, `from` is by default the version that the timeline's entry for `to` started from. */
  span?: 'version' | 'apply';
}

/** What it takes to get from one version to another. */
export interface Diff {
  /** Null if `to` is the first version: everything in it was added. */
  from: Version | null;
  to: Version;
  /** Of instances, on all pages. */
  counts: Record<DiffAction, number>;
  total: number;
  resources: ResourceDiff[];
  /** Whole on every page. */
  outputs: OutputDiff[];
  /** Whole on every page, and not in `counts`. */
  deposed: (ResourceDiff & Pick<Deposed, 'deposed'>)[];
}

export interface PlanSubmission {
  /** Of the state that the plan is for. One that has never been applied has none yet. */
  lineage?: string;
  /** That state's id, `<source>/<path>`. It need not exist yet, so this also places a first plan. */
  state?: string;
  /** What `terraform show -json` prints for the plan. Given as text, its numbers stay exact. */
  plan_json: object | string;
  terraform_version?: string;
  git_remote?: string;
  git_commit?: string;
  ci_url?: string;
  source?: string;
  /** Of `terraform plan -detailed-exitcode`: 0 for no changes, 1 for a failure, 2 for changes. */
  exit_code?: number;
}

/** GET /api/ui/changes, which takes a `limit`: the newest entries of all states' timelines. */
export interface RecentChanges {
  changes: (TimelineEntry & {
    state: string;
    /** Null unless it has a `version` and a `previous` one. */
    counts: Record<DiffAction, number> | null;
  })[];
}
