// `kabang run`
import { clientOf, type Client } from '../../core/client/client.js';
import type { Api } from '../../core/client/request.js';
import type { RunSummary } from '../../core/model/automation.js';
import { hostKey } from '../../core/model/declaration.js';
import { formatDuration } from '../../core/model/duration.js';
import { counted, someOf } from '../../fleet/phrases.js';
import { readFilters, readTimeout } from '../flags.js';
import { runProgress, tally, verdictSections } from '../reports/automation.js';
import type { Answer } from '../reports/report.js';
import { automationCalled, keepLooking, left, lookAgain, pending, type Tell } from './follow.js';
import { runsOf } from './runs.js';
import type { Verdict } from './verdict.js';

export interface RunFlags {
  host?: string[];
  filter?: string[];
  failed?: boolean;
  dryRun?: boolean;
  timeout: string;
  pause?: boolean;
  resume?: boolean;
}

export interface Terminal {
  readonly tell: Tell;
  /** From this call on, Ctrl-C aborts the signal and does not end the process. */
  readonly catchInterrupt: () => AbortSignal;
}

const NOT_TAKEN_UP = 'The request is stored, but the replica that syncs has not taken it up yet.';

async function pauseOrResume(client: Client, name: string, { pause }: RunFlags): Promise<Answer> {
  const { done } = await (pause ? client.pauseAutomation(name) : client.resumeAutomation(name));
  const { paused, counts } = automationCalled((await client.automations()).automations, name);
  const work = `${counted(counts.due, 'host')} due, ${counts.running} running`;
  const summary = done ? `${name} is ${paused ? `paused: ${paused.reason}` : 'not paused'}; ${work}.` : NOT_TAKEN_UP;
  const data = { automation: name, done, paused, counts };
  return { data, report: { summary, sections: [] }, ok: done && !paused === !pause, unfinished: !done };
}

/** Follows the hosts that were asked for. It knows a result from an older one by the run that gave it. */
class Follower {
  verdicts: Verdict[];
  private readonly chosen: Set<string>;
  /** By host, the last run that began on it since the request. */
  private readonly ranIn = new Map<string, number>();
  private readonly told = new Map<string, string>();

  /** `passed` is the newest run that there is no more to tell of. */
  constructor(
    private readonly client: Client,
    private readonly name: string,
    hosts: readonly string[],
    private passed: number,
    private readonly isTakenUp: boolean,
    private readonly tell: Tell,
  ) {
    this.verdicts = hosts.map((host) => pending(name, host));
    this.chosen = new Set(hosts.map(hostKey));
  }

  async look(signal: AbortSignal): Promise<number> {
    const verdicts = await lookAgain(this.client, this.verdicts, signal);
    await this.readRuns(signal);
    this.verdicts = verdicts.map((verdict) => {
      const { hostname, standing, outcome } = verdict;
      if (!standing) return outcome === 'pending' ? left(verdict) : verdict;
      const isOld = standing.final && standing.run !== this.ranIn.get(hostKey(hostname));
      return isOld && !this.isTakenUp ? pending(this.name, hostname) : verdict;
    });
    const open = this.verdicts.filter(({ outcome }) => outcome === 'pending');
    const waiting = open.filter(({ standing }) => standing?.waiting);
    if (waiting[0])
      this.tellOnce('waiting', `Waiting: ${someOf(waiting, (each) => `${each.hostname} (${each.standing?.waiting})`)}`);
    return open.length;
  }

  private async readRuns(signal: AbortSignal): Promise<void> {
    const runs: RunSummary[] = [];
    for await (const run of runsOf(this.client, { automation: this.name, limit: 5 }, { signal })) {
      if (run.id <= this.passed) break;
      runs.push(run);
    }
    for (const run of runs.reverse()) {
      const hosts = run.hosts.filter(({ hostname }) => this.chosen.has(hostKey(hostname)));
      for (const { hostname } of hosts) this.ranIn.set(hostKey(hostname), run.id);
      const share = `[${this.ranIn.size}/${this.chosen.size}]`;
      if (hosts[0]) this.tellOnce('run', `${share} ${runProgress({ ...run, hosts })}`);
      // An automation has one run at a time, so none before an ended one is open.
      if (run.ended_at) this.passed = run.id;
    }
  }

  private tellOnce(topic: string, line: string): void {
    if (this.told.get(topic) !== line) this.tell(line);
    this.told.set(topic, line);
  }
}

export async function run(
  name: string,
  flags: RunFlags,
  open: () => Promise<Api>,
  { tell, catchInterrupt }: Terminal,
): Promise<Answer> {
  const [{ query }, timeoutMs] = [readFilters(flags.filter), readTimeout(flags.timeout)];
  const client = clientOf(await open());
  automationCalled((await client.automations()).automations, name);
  if (flags.pause || flags.resume) return pauseOrResume(client, name, flags);

  const { host, failed, dryRun = false } = flags;
  const [newest] = (await client.runs({ automation: name, limit: 1 })).runs;
  const { hosts, done } = await client.runAutomation(name, { ...query, host, failed, dry_run: dryRun });
  const asked = { automation: name, dry_run: dryRun, hosts };
  if (dryRun || hosts.length === 0) {
    const none = failed ? `No chosen host of ${name} has failed.` : `No host of ${name} was chosen.`;
    const summary = `${hosts[0] ? `${name} would run on ${counted(hosts.length, 'host')}.` : none} Nothing was run.`;
    const report = { summary, sections: [{ title: 'Would become due', lines: hosts }] };
    return { data: { ...asked, results: [], notes: [] }, report, ok: hosts.length > 0 || !!failed };
  }

  const interrupted = catchInterrupt();
  const timedOut = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([interrupted, timedOut]);
  tell(`Asked ${name} to run on ${someOf(hosts)}. Ctrl-C only stops following.`);
  if (!done) tell(NOT_TAKEN_UP);
  const follower = new Follower(client, name, hosts, newest?.id ?? 0, done, tell);
  const notes = await keepLooking(() => follower.look(signal), signal, tell);

  const { verdicts } = follower;
  const has = (wanted: Verdict['outcome']): boolean => verdicts.some(({ outcome }) => outcome === wanted);
  const stop = timedOut.aborted ? `Timed out after ${formatDuration(timeoutMs)}` : 'Stopped following';
  const summary = has('pending')
    ? `${stop}: ${tally(verdicts)}. The runs go on: see "kabang runs --automation ${name}".`
    : `${has('failed') ? 'Not all configured' : 'Done'}: ${tally(verdicts)}.`;
  return {
    data: { ...asked, results: verdicts, notes },
    report: { summary, sections: [...verdictSections(verdicts), { title: 'Last seen', lines: notes }] },
    ok: !has('failed') && !has('pending'),
    unfinished: !has('failed'),
  };
}
