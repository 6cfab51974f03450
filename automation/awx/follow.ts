// Follows a job, or each job of a workflow, to its end, and passes on what Ansible prints.
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { isObject } from '../../core/model/values.js';
import { pageShape, type Awx } from './api.js';
import { hasEnded, isQueued, jobShape, RUNS_PLAYS, type Job, type JobLink } from './jobs.js';

/** AWX saves events after a job's end, and never says that it has all of them if one was lost. */
const POLLS_FOR_EVENTS = 30;
/** An event can hold all of a host's facts. */
const EVENTS_AT_ONCE = 100;

const eventShape = z.object({
  counter: z.int(),
  event: z.string(),
  failed: z.boolean(),
  host_name: z.string(),
  stdout: z.string(),
  event_data: z.object({ task: z.string().nullish(), task_action: z.string().nullish(), res: z.unknown().optional() }),
});

const summaryShape = z.object({
  host_name: z.string(),
  ok: z.int(),
  changed: z.int(),
  failures: z.int(),
  dark: z.int(),
});

const nodeShape = z.object({
  success_nodes: z.array(z.int()),
  related: z.object({ job: z.string().optional() }),
  summary_fields: z.object({ job: z.object({ type: z.string(), status: z.string() }).optional() }),
});

/** What became of one run of a playbook. */
export interface Playbook {
  job: Job;
  summaries: z.output<typeof summaryShape>[];
  /** Each host's last error. */
  readonly errors: Map<string, { text: string; unreachable: boolean }>;
  /** The hosts of the last task that ran on any. */
  readonly lastHosts: Set<string>;
  /** A play or a task has begun since. */
  movedOn: boolean;
  /** Ansible said that it gave up, as with `any_errors_fatal`. */
  gaveUp: boolean;
}

export interface Ending {
  readonly job: Job;
  readonly playbooks: readonly Playbook[];
  /** A step of a workflow failed, and so those that follow its success did not run. */
  readonly skipsSteps: boolean;
}

export interface Following {
  readonly awx: Awx;
  /** Sees each job each time that it is read, and whether it or one of its steps is waiting for its turn. */
  readonly watch: (job: Job, waits: boolean) => Promise<void>;
  readonly print: (text: string) => void;
}

function errorOf({ task, res }: z.output<typeof eventShape>['event_data']): string {
  const { msg, stderr, censored } = isObject(res) ? res : {};
  return [task, censored, msg, stderr].filter((part) => part && typeof part === 'string').join(': ');
}

/** Only a module's result has an `invocation`: a task such as `debug` succeeds without a connection. */
function hasConnected({ event, host_name: host, stdout, event_data: data }: z.output<typeof eventShape>): boolean {
  if (event !== 'runner_on_ok' || stdout.includes(`[${host} -> `)) return false;
  return (isObject(data.res) && 'invocation' in data.res) || !!data.task_action?.endsWith('wait_for_connection');
}

/** Events are saved out of order, so reading stops at a gap until no more can come. Gives the last counter read. */
async function readEvents(
  { awx, print }: Following,
  playbook: Playbook,
  counter: number,
  isFinal: boolean,
): Promise<number> {
  for (;;) {
    const query = { counter__gt: counter, order_by: 'counter', no_truncate: 1, page_size: EVENTS_AT_ONCE };
    const { results, next } = await awx.get(`${playbook.job.url}job_events/`, pageShape(eventShape), query);
    for (const event of results) {
      if (event.counter !== counter + 1 && !isFinal) return counter;
      counter = event.counter;
      if (event.stdout) print(`${stripVTControlCharacters(event.stdout).replaceAll('\r\n', '\n')}\n`);
      const unreachable = event.event === 'runner_on_unreachable';
      if (unreachable || (event.failed && event.event === 'runner_on_failed')) {
        playbook.errors.set(event.host_name, { text: errorOf(event.event_data), unreachable });
      }
      if (event.event === 'playbook_on_no_hosts_remaining') playbook.gaveUp = true;
      if (hasConnected(event) && playbook.errors.get(event.host_name)?.unreachable)
        playbook.errors.delete(event.host_name);
      if (/^playbook_on_(?:play|task)_start$/.test(event.event)) playbook.movedOn = true;
      if (!event.host_name) continue;
      if (playbook.movedOn) playbook.lastHosts.clear();
      playbook.movedOn = false;
      playbook.lastHosts.add(event.host_name);
    }
    if (!next) return counter;
  }
}

async function followPlaybook(following: Following, { url }: JobLink): Promise<Ending> {
  const { awx, watch } = following;
  const job = await awx.get(url, jobShape);
  const playbook: Playbook = {
    job,
    summaries: [],
    errors: new Map(),
    lastHosts: new Set(),
    movedOn: false,
    gaveUp: false,
  };
  for (let counter = 0, polls = 0; ; playbook.job = await awx.get(url, jobShape)) {
    await watch(playbook.job, isQueued(playbook.job));
    const isFinal =
      hasEnded(playbook.job) && (playbook.job.event_processing_finished === true || ++polls > POLLS_FOR_EVENTS);
    counter = await readEvents(following, playbook, counter, isFinal);
    if (isFinal) break;
    await awx.pause();
  }
  playbook.summaries = await awx.list(`${job.url}job_host_summaries/`, summaryShape);
  return { job: playbook.job, playbooks: [playbook], skipsSteps: false };
}

/** Steps that run side by side are read one after another, so that their output is not mixed. */
async function followWorkflow(following: Following, { url }: JobLink): Promise<Ending> {
  const { awx, watch, print } = following;
  const steps = new Map<string, Ending>();
  for (; ; await awx.pause()) {
    const job = await awx.get(url, jobShape);
    const nodes = await awx.list(`${url}workflow_nodes/`, nodeShape);
    await watch(job, isQueued(job) || nodes.some(({ summary_fields: { job: step } }) => step && isQueued(step)));
    for (const { related, summary_fields: summary } of nodes) {
      if (!related.job || steps.has(related.job) || !RUNS_PLAYS.includes(summary.job?.type ?? '')) continue;
      const step = await awx.get(related.job, jobShape);
      print(`AWX job ${step.id}: ${step.name}\n`);
      steps.set(related.job, await follow(following, step));
    }
    if (!hasEnded(job)) continue;
    const skipsSteps = nodes.some(
      ({ summary_fields: { job: step }, success_nodes: later }) =>
        step && step.status !== 'successful' && later.length > 0,
    );
    const inner = [...steps.values()];
    const playbooks = inner.flatMap((step) => step.playbooks);
    return { job, playbooks, skipsSteps: skipsSteps || inner.some((step) => step.skipsSteps) };
  }
}

export function follow(following: Following, job: JobLink): Promise<Ending> {
  return job.type === 'workflow_job' ? followWorkflow(following, job) : followPlaybook(following, job);
}
