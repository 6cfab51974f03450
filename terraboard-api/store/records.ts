// What the sync remembers. These are saved as JSON, so a change to them is a change of the store's format.
// Times are milliseconds since the epoch.
import type { Lock } from '../../core/model/status.js';

export interface SourceRecord {
  name: string;
  type: string;
  intervalMs: number;
  ready: boolean;
  /** The store was restored or copied, and none of the source's states has been read since. */
  restored: boolean;
  lastSuccess: number | null;
  lastError: string | null;
  /** Stands for the rules that its states were read by. Under other rules they are read again. */
  rules: string;
  /** The last request for a cycle that a finished cycle has answered. */
  answered: number;
}

export interface CurrentVersion {
  digest: string;
  lineage: string | null;
  serial: number | null;
  publishedAt: number;
}

export interface StateRecord {
  id: string;
  source: string;
  path: string;
  workspace: string;
  environment: string | null;
  /** A state that is `gone` is remembered only for its history, and to tell followers of its removal. */
  status: 'loaded' | 'skipped' | 'failed' | 'missing' | 'gone';
  reason: string | null;
  /** What is published. It outlives failed reads. */
  current: CurrentVersion | null;
  /** The listing's token at the last read; null asks for another read. */
  token: string | null;
  /** Whether the last read was beyond doubt: unlocked, unchanged and quiet. If not, it is read again when it can be. */
  settled: boolean;
  lock: { info: Lock; since: number; stale: boolean } | null;
  missingSince: number | null;
  /** Not read unlocked since its source's first pass. */
  incomplete: boolean;
  /** How many declarations and machines are published only because their removal is uncertain. */
  held: number;
  /** Hashes of the tainted objects in the last settled version. */
  tainted: string[];
  /** Whether the current version gained tainted objects. */
  failedApply: boolean;
}
