// The AWX runner: vet the template, sync, compare the hosts, launch once, follow, and judge each host.
import { z } from 'zod';
import { formatDuration } from '../../core/model/duration.js';
import { messageOf } from '../../core/model/errors.js';
import { mayPass } from '../../core/net/retry.js';
import { counted } from '../../fleet/phrases.js';
import { openRemote, type Remote } from '../remote.js';
import type { HostResult, Outcome, Run, RunContext, Runner, RunnerCheck } from '../runner.js';
import { connectAwx, hasStatus, Refusal, type Awx } from './api.js';
import { follow } from './follow.js';
import { compareHosts, sourcesOf, sync } from './inventory.js';
import { cancel, hasEnded, type Job, type JobLink } from './jobs.js';
import { intend, launch, refusePatterns, seek, type Intent } from './launch.js';
import { resultOf } from './results.js';
import type { AwxSettings } from './settings.js';
import { titleOf, vetTemplate, type Template } from './template.js';

const LIMITS = { timeoutMs: 60_000, maxBytes: 64 * 2 ** 20 };

interface Note {
  readonly intent: Intent;
  /** The hosts that are not in the limit, and why. */
  readonly leftOut: [string, HostResult][];
  readonly job?: JobLink;
  /** Why the job is being canceled while it waits. It is stored first, so that a restart does not take that for a failure. */
  readonly objection?: string;
}

interface Ready {
  readonly awx: Awx;
  readonly template: Template;
  readonly note: Note;
}

interface Parts {
  readonly remote: Remote;
  readonly settings: AwxSettings;
  readonly run: Run;
  readonly context: RunContext;
}

function isRefusal(error: unknown): boolean {
  return error instanceof Refusal || !mayPass(error);
}

function nothingRan(error: unknown, { signal }: RunContext): Outcome {
  signal.throwIfAborted();
  return { kind: isRefusal(error) ? 'refused' : 'postponed', error: messageOf(error) };
}

/** Everything before the launch. It touches no host. */
async function prepare({ remote, settings, run, context }: Parts): Promise<Outcome | Ready> {
  refusePatterns(run.hosts.map(({ name }) => name));
  const awx = await connectAwx(remote, settings, context.signal);
  for (const source of await sourcesOf(awx, (await vetTemplate(awx, settings)).inventories, settings)) {
    context.output(`Syncing the inventory source ${source.name}\n`);
    await sync(awx, source, run.deadline);
  }
  // A sync takes minutes, in which somebody may have edited the template.
  const { template, inventories } = await vetTemplate(awx, settings);
  const leftOut = await compareHosts(awx, inventories, run.hosts);
  for (const [name, { error }] of leftOut) context.output(`Leaving out ${name}: ${error}\n`);
  const names = run.hosts.map(({ name }) => name).filter((name) => !leftOut.has(name));
  if (names.length === 0) return { kind: 'ended', hosts: leftOut };
  return { awx, template, note: { intent: await intend(awx, template, run.key, names), leftOut: [...leftOut] } };
}

async function finish(awx: Awx, run: Run, context: RunContext, note: Note, job: JobLink): Promise<Outcome> {
  const { limit } = note.intent;
  const hosts = new Map(note.leftOut);
  const failing = (error: string): Outcome => ({ kind: 'ended', hosts, error });
  let [widened, isCanceled, objection] = [undefined as Job | undefined, false, note.objection];
  const save = (): Promise<void> =>
    context.save({ ...note, objection, job: { id: job.id, type: job.type, url: job.url } }, awx.pageOf(job));
  async function watch(seen: Job, waits: boolean): Promise<void> {
    // Only a template that was edited in the moment before its launch gets here with another limit.
    if (seen.limit !== limit) widened = seen;
    if (waits && !objection) {
      objection = context.objection(limit.split(','));
      if (objection) await save();
    }
    const mayGoOn = !widened && !objection && Date.now() < run.deadline;
    if (isCanceled || mayGoOn || (hasEnded(seen) && seen.id === job.id)) return;
    await cancel(awx, job);
    isCanceled = true;
  }

  await save();
  context.output(`AWX job ${job.id}: ${awx.pageOf(job)}\n`);
  try {
    const ending = await follow({ awx, watch, print: context.output }, job);
    if (widened) return failing(`AWX gave job ${widened.id} another limit than the one sent. See what it ran on`);
    if (objection && ending.job.status === 'canceled') {
      const hasBegun = ending.playbooks.some(({ lastHosts }) => lastHosts.size > 0);
      return { kind: hasBegun ? 'interrupted' : 'postponed', error: `AWX job ${job.id} was canceled: ${objection}` };
    }
    if (isCanceled && ending.job.status === 'canceled') {
      return failing(`it did not end within ${formatDuration(run.deadline - run.startedAt)} (timeout)`);
    }
    for (const name of limit.split(',')) hosts.set(name, resultOf(name, ending));
    return { kind: 'ended', hosts };
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    // A proxy with no AWX behind it says 404 to everything, and the job may still be running.
    await awx.get('me/', z.object({}));
    return failing(`AWX job ${job.id} was deleted before its results were read`);
  }
}

async function resume({ remote, settings, run, context }: Parts, note: Note, doubt: string): Promise<Outcome> {
  const awx = await connectAwx(remote, settings, context.signal);
  const job = note.job ?? (await seek(awx, note.intent, settings['launch-wait']));
  return job ? finish(awx, run, context, note, job) : { kind: 'postponed', error: `AWX made no job: ${doubt}` };
}

async function start(parts: Parts): Promise<Outcome> {
  const { settings, run, context } = parts;
  const ready = await prepare(parts).catch((error: unknown) => nothingRan(error, context));
  if ('kind' in ready) return ready;
  const { awx, template, note } = ready;
  await context.launching(note);
  let job: Job;
  try {
    job = await launch(awx, template, note.intent, settings);
  } catch (error) {
    return isRefusal(error) ? nothingRan(error, context) : resume(parts, note, messageOf(error));
  }
  return finish(awx, run, context, note, job);
}

async function check(remote: Remote, settings: AwxSettings, signal: AbortSignal): Promise<RunnerCheck[]> {
  const name = 'awx';
  try {
    const awx = await connectAwx(remote, settings, signal, 1);
    const { template, inventories } = await vetTemplate(awx, settings);
    const sources = counted((await sourcesOf(awx, inventories, settings)).length, 'inventory source');
    return [{ name, status: 'ok', message: `may sync ${sources}, and launch the ${titleOf(template)} with a limit` }];
  } catch (error) {
    if (error instanceof Refusal) return [{ name, status: 'failed', message: error.problem, fix: `${error.fix}.` }];
    return [{ name, status: 'failed', message: messageOf(error), fix: 'Check url, token-file and ca-file.' }];
  }
}

export function openAwx(settings: AwxSettings): Runner {
  const remote = openRemote(settings, LIMITS);
  return {
    run(run, context) {
      const parts = { remote, settings, run, context };
      return run.note ? resume(parts, run.note as Note, 'the server stopped during the launch') : start(parts);
    },
    check: (signal) => check(remote, settings, signal),
  };
}
