// Rows, runs and orders as the store keeps them.
import type { AutomationStatus, RunStatus } from '../core/model/automation.js';
import type { AutomationStore, KeptHost, KeptRun } from '../core/model/automation-store.js';
import { groupBy } from '../fleet/collections.js';
import { isDone, type Entry, type Row } from './entry.js';
import type { Progress } from './plan.js';
import type { Run, RunHost } from './runner.js';

export interface Owner {
  readonly project: string;
  readonly environment?: string;
}

export interface RecordedHost extends RunHost {
  readonly status: AutomationStatus;
  /** Why it was due. */
  readonly reason: string;
  /** They decide which confined tokens see it. */
  readonly owners: readonly Owner[];
}

export interface RunRecord extends Run, Omit<KeptRun, 'record' | 'automation'> {
  readonly status: RunStatus;
  /** Only a runner of this type and with this target understands the note. */
  readonly runner: string;
  readonly target: string;
  readonly hosts: readonly RecordedHost[];
  readonly url?: string;
}

export type Order =
  | { readonly kind: 'restored' }
  | { readonly kind: 'pause' | 'resume'; readonly automation: string; readonly who: string }
  | { readonly kind: 'run'; readonly automation: string; readonly who: string; readonly hosts: readonly string[] };

/** For this long, a removed host that returns in another state counts as moved. */
const REMEMBERED_MS = 30 * 86_400_000;

export function isOpen(entry: Entry): boolean {
  return entry.status === 'running' || (!entry.away && !isDone(entry) && entry.status !== 'skipped');
}

/** Most hosts stand alike with every automation, so equal entries are written once. */
export function keptHost(host: string, row: Row): KeptHost {
  const entries = [...row.values()];
  const texts = new Map([...new Set(entries)].map((entry) => [entry, JSON.stringify(entry)]));
  const alike = groupBy([...row.keys()].sort(), (name) => texts.get(row.get(name) as Entry));
  const pairs = [...alike].map(([entry, names]) => `[${JSON.stringify(names)},${entry}]`);
  const open = entries.some(isOpen);
  const removedAt = Math.max(...entries.map(({ away }) => away?.removedAt ?? Infinity));
  const expiresAt = !open && Number.isFinite(removedAt) ? removedAt + REMEMBERED_MS : null;
  return { host, record: row.size > 0 ? `[${pairs.join(',')}]` : null, open, expiresAt };
}

export function rowOf(record: string | undefined): Row {
  const pairs = JSON.parse(record ?? '[]') as [string[], Entry][];
  return new Map(pairs.flatMap(([names, entry]) => names.map((name) => [name, entry])));
}

export async function readRows(store: AutomationStore, which: string[] | 'open'): Promise<Map<string, Row>> {
  return new Map((await store.automationHosts(which)).map(({ host, record }) => [host, rowOf(record)]));
}

export async function readProgress(store: AutomationStore): Promise<Map<string, Progress>> {
  const records = await store.automationRecords('automation');
  return new Map(records.map(({ name, record }) => [name, JSON.parse(record) as Progress]));
}

export function keptRun({ id, automation, endedAt, said, ...rest }: RunRecord): KeptRun {
  return { id, automation, endedAt, said, record: JSON.stringify(rest) };
}

export function runOf({ record, ...columns }: KeptRun): RunRecord {
  return { ...(JSON.parse(record) as RunRecord), ...columns };
}
