// A host's runs among its changes.
import type { RunHostSummary, RunList, RunSummary } from '../../../../core/model/automation.js';
import type { FleetEvent } from '../../../../core/model/journal.js';

/** What one run did to the host. */
export interface HostRun extends Pick<RunSummary, 'id' | 'automation'>, Pick<RunHostSummary, 'reason' | 'error'> {
  time: string;
  status: RunSummary['status'] | RunHostSummary['status'];
  /** How many runs just before it went the same way. */
  repeats: number;
}

export type Happening = FleetEvent | HostRun;

export function isRun(happening: Happening): happening is HostRun {
  return 'automation' in happening;
}

/** As it stood at `at`: a run that ended later was still running, and its result must not show. */
function hostRun(run: RunSummary, hostname: string, at: number): HostRun[] {
  const host = run.hosts.find((each) => each.hostname.toLowerCase() === hostname.toLowerCase());
  if (!host || Date.parse(run.started_at) > at) return [];
  const own = { id: run.id, automation: run.automation, time: run.started_at, reason: host.reason, repeats: 0 };
  if (run.ended_at === null || Date.parse(run.ended_at) > at) return [{ ...own, status: 'running', error: null }];
  // The run gave it no result, so the run's own status says more.
  if (host.status === 'due') {
    const status = run.status === 'refused' || run.status === 'postponed' ? run.status : 'interrupted';
    return [{ ...own, status, error: run.error }];
  }
  return [{ ...own, status: host.status, error: host.status === 'configured' ? null : (host.error ?? run.error) }];
}

/** Enough for the tries of `reach-timeout` to fold into one line, and leave room for what came before. */
const ENOUGH_RUNS = 50;

/** The newest runs on a host up to a time. With `cut`, there are older ones. */
export async function runsOn(
  hostname: string,
  at: string | undefined,
  page: (before?: number) => Promise<RunList>,
): Promise<{ runs: HostRun[]; cut: boolean }> {
  const runs: HostRun[] = [];
  let before: number | undefined;
  do {
    const list = await page(before);
    runs.push(...list.runs.flatMap((run) => hostRun(run, hostname, at ? Date.parse(at) : Infinity)));
    before = list.next ?? undefined;
  } while (before !== undefined && runs.length < ENOUGH_RUNS);
  return { runs, cut: before !== undefined };
}

function isRetry(newer: HostRun, older: HostRun): boolean {
  const alike = (['automation', 'status', 'reason'] as const).every((key) => newer[key] === older[key]);
  return alike && !['configured', 'failed', 'skipped'].includes(newer.status);
}

/** The newest first. It stops where the runs were cut, so that it has no gap. */
export function interleave(events: readonly FleetEvent[], runs: readonly HostRun[], cut: boolean): Happening[] {
  const all = [...runs, ...events].sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  const lines: Happening[] = [];
  for (const each of cut ? all.slice(0, all.findLastIndex(isRun) + 1) : all) {
    const last = lines.at(-1);
    if (last && isRun(last) && isRun(each) && isRetry(last, each)) last.repeats++;
    else lines.push({ ...each });
  }
  return lines;
}
