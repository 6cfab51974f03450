// What to run next, and when to stop, as pure functions.
import { CONTROL_NODE } from '../fleet/group-names.js';
import { ansibleHost } from '../awx-inventory/variables.js';
import type { AutomationStatus, RunStatus } from '../core/model/automation.js';
import { DISABLED_TEXTS } from '../core/model/disabled.js';
import { compareText } from '../core/model/values.js';
import { backOffMs } from '../core/net/retry.js';
import type { Catalog } from '../fleet/catalog.js';
import type { Address } from '../fleet/filter.js';
import { findHost, type Host } from '../fleet/hosts.js';
import { isDone, isFinal, type Entry, type Row } from './entry.js';
import type { Automation, Filters } from './settings.js';
import type { Sync } from './sync.js';

/** All that it takes to keep an automation's hosts up to date, so a replica can do that for one that it lacks. */
export interface Definition {
  readonly hosts: Filters;
  readonly address: Address;
  readonly fields: readonly string[];
  readonly runner: string;
}

/** What is stored of an automation as a whole. */
export interface Progress {
  /** What it was when every host was last looked at. Absent until then. */
  readonly known?: Definition;
  /** When it left the configuration of the replica that syncs. */
  readonly absentSince?: number;
  readonly counts: Readonly<Record<AutomationStatus, number>>;
  readonly paused?: { readonly reason: string; readonly since: number };
  /** Hosts configured since work last began or a run last failed. The next batch is one larger. */
  readonly proven: number;
  /** Runs in a row that failed. */
  readonly failures: number;
  /** Runs in a row that launched nothing, and when the next may begin. */
  readonly stalled?: { readonly count: number; readonly until: number };
}

export const NO_PROGRESS: Progress = {
  counts: { assumed: 0, due: 0, running: 0, configured: 0, unreachable: 0, failed: 0, skipped: 0 },
  proven: 0,
  failures: 0,
};

export interface Scene {
  readonly catalog: Catalog;
  readonly doubtAbout: Sync['doubtAbout'];
}

const MOST_FAILURES = 3;
const STALLS = { firstMs: 2000, longestMs: 120_000, jitter: false };
/** Whatever else may be in a name, Ansible reads as a pattern. */
const PLAIN_NAME = /^(?!(?:all|ungrouped)$)\w[\w.-]*$/;

/** Why a host is out of use, whatever the sync may learn next. */
export function withdrawalOf({ disabled, members }: Host): string | undefined {
  if (disabled) return DISABLED_TEXTS[disabled];
  return members.some(({ declaration }) => declaration.held) ? 'it is held: it has left its state' : undefined;
}

/** Why nothing may run on a host at present. */
export function obstacleTo(host: Host, { inventory }: Automation, { catalog, doubtAbout }: Scene): string | undefined {
  if (catalog.incomplete.length > 0) return 'the fleet is incomplete';
  const withdrawal = withdrawalOf(host);
  if (withdrawal) return withdrawal;
  if (!PLAIN_NAME.test(host.hostname)) return 'Ansible would not take its name for that of one host';
  if (CONTROL_NODE.has(host.hostname)) return 'plays use its name for the control node';
  if (ansibleHost(host, inventory.address) === undefined) return `it has no ${inventory.address} yet`;
  for (const { declaration, join } of host.members) {
    for (const { state } of [declaration, ...join.applications]) {
      const doubt = doubtAbout(state.id);
      if (doubt) return `${state === declaration.state ? 'its state' : "its application's state"} ${doubt}`;
    }
  }
  return undefined;
}

/** Why other automations keep this one from a host. */
export function precedenceIn(row: Row, { name, after }: Automation): string | undefined {
  for (const [other, entry] of row) {
    if (other !== name && entry.status === 'running') return `${other} is running on it`;
    if (after.includes(other) && !entry.away && !isDone(entry)) return `${other} comes first, and is ${entry.status}`;
  }
  return undefined;
}

/** The hosts that wait for an automation and for no other. */
export type Queue = readonly { readonly name: string; readonly entry: Entry }[];

/** In the order of their turns. Those that were unreachable go last. */
export function queueOf(rows: ReadonlyMap<string, Row>, automation: Automation): Queue {
  const waiting = [...rows].flatMap(([name, row]) => {
    const entry = row.get(automation.name);
    const waits = entry && !entry.away && entry.status !== 'running' && !isFinal(entry);
    return waits && !precedenceIn(row, automation) ? { name, entry } : [];
  });
  const turnOf = ({ retry, since }: Entry): number => retry?.at ?? since;
  return waiting.sort(
    (a, b) =>
      compareText(a.entry.status, b.entry.status) || turnOf(a.entry) - turnOf(b.entry) || compareText(a.name, b.name),
  );
}

/** The hosts of the next run, which may be none. Those that were unreachable get runs of their own. */
export function nextBatch(automation: Automation, progress: Progress, queue: Queue, scene: Scene, now: number): Host[] {
  if (progress.paused || (progress.stalled?.until ?? 0) > now || scene.catalog.incomplete.length > 0) return [];
  const batch: Host[] = [];
  let status: AutomationStatus | undefined;
  for (const { name, entry } of queue) {
    if ((entry.retry?.at ?? 0) > now) continue;
    if (batch.length >= Math.min(automation.batch, progress.proven + 1) || (status && entry.status !== status)) break;
    const host = findHost(scene.catalog, name, automation.inventory.filter);
    if (!host || obstacleTo(host, automation, scene)) continue;
    batch.push(host);
    status = entry.status;
  }
  return batch;
}

export function paused(progress: Progress, reason: string, now: number): Progress {
  return progress.paused ? progress : { ...progress, paused: { reason, since: now } };
}

export function resumed({ known, absentSince, counts }: Progress): Progress {
  return { ...NO_PROGRESS, known, absentSince, counts };
}

/** Why to pause, if too many hosts are due that nobody has approved. */
export function floodIn(rows: Iterable<Row>, { name, maxDue }: Automation): string | undefined {
  let count = 0;
  for (const row of rows) {
    const entry = row.get(name);
    if (entry?.status === 'due' && !entry.away && !entry.approved) count++;
  }
  return count > maxDue ? `${count} hosts were due at once, and max-due is ${maxDue}` : undefined;
}

export function progressAfter(progress: Progress, status: RunStatus, configured: number, now: number): Progress {
  const count = (progress.stalled?.count ?? 0) + 1;
  const launched = status !== 'refused' && status !== 'postponed';
  const stalled = launched ? undefined : { count, until: now + backOffMs(STALLS, count) };
  if (status !== 'failed' && status !== 'refused') {
    return {
      ...progress,
      stalled,
      proven: progress.proven + configured,
      failures: configured > 0 ? 0 : progress.failures,
    };
  }
  const failed = { ...progress, stalled, proven: 0, failures: progress.failures + 1 };
  return failed.failures < MOST_FAILURES ? failed : paused(failed, `${failed.failures} runs in a row failed`, now);
}
