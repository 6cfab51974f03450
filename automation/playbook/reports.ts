// Judges a play by what its callback reported. The exit code alone says nothing about any one host.
import type { HostResult, Outcome } from '../runner.js';

/** A host's line in the play recap. */
interface Recap {
  ok: number;
  failures: number;
  unreachable: number;
}

export type Report =
  | { event: 'started' }
  | { event: 'error'; host: string; error: string; unreachable: boolean }
  /** It answers again, as after a reboot. */
  | { event: 'reached'; host: string }
  /** `cut`: Ansible gave up early, so hosts that did not fail may have missed tasks. */
  | { event: 'recap'; hosts: Record<string, Recap>; cut: boolean };

interface Exit {
  code: number | null;
  timedOut: string | undefined;
  /** What it wrote to standard error. */
  complaints: string;
}

/** For success, failed hosts and unreachable hosts. */
const PLAYED = [0, 2, 4];

const BYSTANDER: HostResult = { status: 'interrupted', error: 'Ansible gave up early, because of another host' };

function resultOf({ ok, failures, unreachable }: Recap, error: string | undefined): HostResult {
  if (failures > 0) return { status: 'failed', error };
  if (unreachable > 0 || error !== undefined) return { status: 'unreachable', error };
  return { status: ok > 0 ? 'configured' : 'skipped' };
}

export function outcomeOf(
  names: readonly string[],
  reports: readonly Report[],
  { code, timedOut, complaints }: Exit,
): Outcome {
  const complaint = /^\[?ERROR[\]!:]+ *(.*)/m.exec(complaints)?.[1] ?? complaints.trim().split('\n').at(-1);
  const exit = code === null ? 'was killed' : `exited with ${code}`;
  const error = timedOut ?? `ansible-playbook ${exit}${complaint ? `: ${complaint}` : ''}`;
  if (reports.length === 0 && code !== 0) return { kind: 'refused', error };

  const recap = reports.findLast((report) => report.event === 'recap');
  if (!recap || timedOut || !PLAYED.includes(code ?? -1)) {
    if (code === null && !timedOut) return { kind: 'interrupted', error };
    return { kind: 'ended', hosts: new Map(), error: code === 0 ? 'the command reported no play recap' : error };
  }
  const errors = new Map<string, Report & { event: 'error' }>();
  for (const report of reports) {
    if (report.event === 'error') errors.set(report.host, report);
    if (report.event === 'reached') errors.delete(report.host);
  }
  const hosts = new Map<string, HostResult>();
  for (const [host, counts] of Object.entries(recap.hosts)) {
    const last = errors.get(host);
    // A failure that was rescued is none. A host that was never reached is not configured, even if the play ignores that.
    hosts.set(host, resultOf(counts, counts.failures > 0 || last?.unreachable ? last?.error : undefined));
  }
  for (const name of recap.cut ? names : []) {
    if (!['failed', 'unreachable'].includes(hosts.get(name)?.status ?? '')) hosts.set(name, BYSTANDER);
  }
  return { kind: 'ended', hosts };
}
