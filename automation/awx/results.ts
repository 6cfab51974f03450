// Judges each host. A job's status says nothing about any one of them: a successful job may have touched none.
import type { HostResult } from '../runner.js';
import type { Ending, Playbook } from './follow.js';
import { endOf, type Job } from './jobs.js';

type Summary = Playbook['summaries'][number];

function isLost({ failures, dark }: Summary): boolean {
  return failures > 0 || dark > 0;
}

/** When a play loses all of its hosts, or a `run_once` task fails, Ansible leaves out the rest without a word. */
function wasCut({ gaveUp, lastHosts, summaries }: Playbook): boolean {
  const lost = new Set(summaries.filter(isLost).map(({ host_name: name }) => name));
  return gaveUp || (lost.size > 0 && [...lastHosts].every((name) => lost.has(name)));
}

/** A job that went wrong through no host's fault, such as by a syntax error or a refused approval. */
function brokenJob({ job, playbooks, skipsSteps }: Ending): Job | undefined {
  const isBlameless = ({ job: { status }, summaries }: Playbook): boolean =>
    status !== 'successful' && (status !== 'failed' || !summaries.some(isLost));
  const broken = playbooks.find(isBlameless)?.job;
  if (broken || job.is_sliced_job) return broken;
  const wentWrong = job.status !== 'successful' || skipsSteps;
  const hostsAreToBlame = job.status !== 'canceled' && playbooks.some(({ summaries }) => summaries.some(isLost));
  return wentWrong && !hostsAreToBlame ? job : undefined;
}

/** Slices share out the hosts, and one that gets none of them fails. Only a host's own slice counts for it. */
function partFor(name: string, ending: Ending): Ending {
  const has = ({ summaries }: Playbook): boolean => summaries.some((row) => row.host_name === name);
  const own = ending.playbooks.filter((playbook) => has(playbook) || (playbook.job.job_slice_count ?? 1) <= 1);
  return own.some(has) ? { ...ending, playbooks: own } : ending;
}

export function resultOf(name: string, whole: Ending): HostResult {
  const ending = partFor(name, whole);
  const rows = ending.playbooks.flatMap(({ job, summaries, errors }) =>
    summaries.filter((row) => row.host_name === name).map((row) => ({ ...row, job, error: errors.get(name) })),
  );
  const failed = rows.find(({ failures }) => failures > 0);
  if (failed) return { status: 'failed', error: failed.error?.text ?? endOf(failed.job) };
  // A host that was never reached is not configured, even if the play ignores that.
  const unreached = rows.find(({ dark, error }) => dark > 0 || error?.unreachable);
  if (unreached) return { status: 'unreachable', error: unreached.error?.text ?? endOf(unreached.job) };

  const broken = brokenJob(ending);
  if (broken?.status === 'successful') return { status: 'failed', error: `${endOf(broken)}, but left out steps` };
  if (broken) return { status: 'failed', error: endOf(broken) };
  if (ending.skipsSteps || ending.playbooks.some(wasCut)) {
    return { status: 'interrupted', error: 'The job gave up early, because of another host' };
  }
  const unsaved = ending.playbooks.find(({ job, summaries }) => !job.event_processing_finished && !summaries.length);
  if (unsaved) return { status: 'failed', error: `${endOf(unsaved.job)}, but AWX has not saved its results by host` };
  return { status: rows.some(({ ok, job }) => ok > 0 && job.job_type !== 'check') ? 'configured' : 'skipped' };
}
