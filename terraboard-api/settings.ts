import type { SourceSettings } from './sources/registry.js';
import type { ReadingRules } from './state/rules.js';

export interface SyncSettings extends ReadingRules {
  sources: readonly SourceSettings[];
  /** Sources that have left the configuration, and whose hosts are to go. */
  forget: readonly string[];
  /** Relative paths in the sources' settings start here. */
  folder: string;
  /** For sources without one of their own. */
  intervalMs: number;
  settleTimeoutMs: number;
  adoptMachines: boolean;
  maxStateBytes: number;
  /** How many versions of each state to fetch from a backend that keeps them. */
  backfill: number;
  /** How long a superseded version is kept. Without it, for ever. */
  retentionMs?: number;
  /** Whether the retention covers plans, which exist nowhere else. */
  expirePlans?: boolean;
  /** Each release reads every state once more, so that what it has learned to recognise shows. */
  release: string;
}
