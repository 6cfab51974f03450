// What needs a person: hosts that failed, cannot be reached or wait too long, and paused automations.
import type { Only } from '../core/model/access.js';
import { finding, type Finding } from '../core/model/findings.js';
import { groupBy } from '../fleet/collections.js';
import { counted, someOf } from '../fleet/phrases.js';
import type { Answers, Standing } from './answers.js';
import { isFinal } from './entry.js';
import { readProgress } from './records.js';

const OVERDUE_MS = 3_600_000;

export const TROUBLES = ['failed', 'unreachable', 'overdue'] as const;
export type Trouble = (typeof TROUBLES)[number];

/** A new machine that is still being tried is no trouble, nor is waiting for one in maintenance. */
function troubleOf({ entry, host, automation }: Standing, now: number): Trouble | undefined {
  const { status, since } = entry;
  if (isFinal(entry)) return status === 'failed' || status === 'unreachable' ? status : undefined;
  const limitMs =
    OVERDUE_MS + (status === 'due' ? 0 : status === 'running' ? automation.timeoutMs : automation.reachTimeoutMs);
  return host.status !== 'maintenance' && now - since > limitMs ? 'overdue' : undefined;
}

/** Gives the hosts in one trouble with one automation. */
export async function troubles(answers: Answers, only?: Only): Promise<(name: string, trouble: Trouble) => Standing[]> {
  const open: Standing[] = [];
  for await (const standing of answers.standings('open', only)) open.push(standing);
  const now = Date.now();
  const groups = groupBy(open, (standing) => `${standing.automation.name} ${troubleOf(standing, now)}`);
  return (name, trouble) => groups.get(`${name} ${trouble}`) ?? [];
}

function troubleFinding(
  name: string,
  trouble: Trouble,
  standings: readonly Standing[],
  why: string | undefined,
): Finding {
  const hosts = `${counted(standings.length, 'host')}: ${someOf(standings, ({ host }) => host.hostname)}`;
  const again = `kabang run ${name} --failed`;
  const texts = {
    failed: [`failed on ${hosts}.`, `See the error with kabang explain HOST, correct it, then: ${again}`],
    unreachable: [`could not reach ${hosts}.`, `Check that each is up and accepts the login, then: ${again}`],
    overdue: [
      `is over an hour late on ${hosts}.${why ? ` The first waits because ${why}.` : ''}`,
      'See what each waits for with kabang explain HOST.',
    ],
  } as const;
  const [message, fix] = texts[trouble];
  return finding(`automation-${trouble}`, { message: `The automation ${name} ${message}`, fix });
}

export async function automationFindings(answers: Answers, only: Only | undefined): Promise<Finding[]> {
  const { automations, store } = answers.parts;
  if (automations.length === 0) return [];
  const [progress, hostsIn] = await Promise.all([readProgress(store), troubles(answers, only)]);
  return automations.flatMap(({ name }) => {
    const own = progress.get(name);
    const found = TROUBLES.flatMap((trouble) => {
      const hosts = hostsIn(name, trouble);
      return hosts[0] ? troubleFinding(name, trouble, hosts, answers.waitingOf(hosts[0], own)) : [];
    });
    if (!own?.paused) return found;
    const stopped = finding('automation-paused', {
      message: `The automation ${name} is paused${only ? '' : `: ${own.paused.reason}`}.`,
      fix: `Check its runs and the hosts that are due, then: kabang run ${name} --resume`,
    });
    return [stopped, ...found];
  });
}
