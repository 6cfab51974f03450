// What the sync remembers. These are saved as JSON, so a change to them is a change of the store's format.
// Times are milliseconds since the epoch.
import type { Lock } from '../../core/model/status.js';

export interface SourceRecord {
  name: string;
  type: string;
  /** Where it looks. The same place under another name is a rename. Null until it is first configured in format 2. */
  place: string | null;
  /** False if the replica that syncs lacks it, and it is kept only for its hosts. */
  configured: boolean;
  intervalMs: number;
  ready: boolean;
  /** The store was restored or copied, and none of the source's states has been read since. */
  restored: boolean;
  /** It has yet to show a state, and may not be empty. */
  empty: boolean;
  hasShownLock: boolean;
  lastSuccess: number | null;
  lastError: string | null;
  /** With `lastError`: the listing had gaps, and the states that it did not show have lost their token. */
  partlyListed: boolean;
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
  /** Null unless a lock or the backend tells. */
  who: string | null;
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
  /** From then until it is read again, all that it declares is held. */
  missingSince: number | null;
  /** Not read unlocked since its source's first pass. */
  incomplete: boolean;
  /** How many declarations are published, with the machines if those are adopted. */
  count: number;
  /** How many of them are held. */
  held: number;
  /** The tainted and deposed objects in the last settled version. */
  leftovers: string[];
  /** The leftovers and checks that show a failed apply. While there are any, what it removed is held. */
  failures: string[];
  /** The run that wrote the current version did not end, so what that version lacks is held. */
  killed: boolean;
  /** The resource types in it that look like machines and were not adopted. Absent if there are none. */
  passedOver?: string[];
}
