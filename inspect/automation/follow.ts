// Follows hosts through their automations, for `kabang run` and `kabang wait --configured`.
import type { Client } from '../../core/client/client.js';
import type { AutomationSummary, HostAutomation } from '../../core/model/automation.js';
import { hostKey } from '../../core/model/declaration.js';
import { messageOf, UsageError } from '../../core/model/errors.js';
import { pause } from '../../core/net/wait.js';
import { groupBy } from '../../fleet/collections.js';
import { isHopeless } from '../access.js';
import { judge, type Position, type Verdict } from './verdict.js';

/** Takes a line of progress. */
export type Tell = (line: string) => void;

const LOOK_MS = 500;
/** Many hosts are looked at less often, so that the server's load does not grow with them. */
const REST_PER_HOST_MS = 2;
/** That many of the longest names still fit in a URL. */
const HOSTS_PER_REQUEST = 30;

export function pending(automation: string, hostname: string): Verdict {
  return { automation, hostname, outcome: 'pending', standing: null, note: null };
}

export function automationCalled(automations: readonly AutomationSummary[], name: string): AutomationSummary {
  const found = automations.find((each) => each.name === name);
  if (found) return found;
  const known = automations.map((each) => each.name).join(', ');
  throw new UsageError(`the server has no automation "${name}"; it has ${known || 'none'}`);
}

async function standingsIn(
  client: Client,
  name: string,
  hostnames: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, HostAutomation>> {
  const standings = new Map<string, HostAutomation>();
  for (let at = 0; at < hostnames.length; at += HOSTS_PER_REQUEST) {
    const { hosts } = await client.automationHosts(
      name,
      { host: hostnames.slice(at, at + HOSTS_PER_REQUEST) },
      { signal },
    );
    for (const each of hosts) standings.set(hostKey(each.hostname), each);
  }
  return standings;
}

/** Judges the pending ones anew. */
export async function lookAgain(client: Client, verdicts: readonly Verdict[], signal: AbortSignal): Promise<Verdict[]> {
  const { automations } = await client.automations({ signal });
  const judged = new Map<Verdict, Verdict>();
  const open = verdicts.filter(({ outcome }) => outcome === 'pending');
  for (const [name, its] of groupBy(open, ({ automation }) => automation)) {
    const hostnames = its.map(({ hostname }) => hostname);
    const chain: [AutomationSummary, Map<string, HostAutomation>][] = [];
    const { after } = automationCalled(automations, name);
    for (const each of [...after, name]) {
      chain.push([automationCalled(automations, each), await standingsIn(client, each, hostnames, signal)]);
    }
    for (const verdict of its) {
      const positions = chain.map(([automation, standings]): Position | undefined => {
        const standing = standings.get(hostKey(verdict.hostname));
        return standing && { automation, standing };
      });
      const own = positions.pop();
      const earlier = positions.filter((each) => each !== undefined);
      if (own) judged.set(verdict, { ...verdict, standing: own.standing, ...judge(own, earlier) });
      // One that has had no status yet is new, and the server is about to give it one.
      else if (verdict.standing) judged.set(verdict, left(verdict));
    }
  }
  return verdicts.map((each) => judged.get(each) ?? each);
}

export function left(verdict: Verdict): Verdict {
  return { ...verdict, outcome: 'failed', standing: null, note: 'It has left the fleet, or the automation.' };
}

/**
 * Calls `look` until it gives 0, the number of hosts still to wait for, or the signal aborts. It outlasts a server's
 * absence, and gives the error of the last look if that failed.
 */
export async function keepLooking(look: () => Promise<number>, signal: AbortSignal, tell: Tell): Promise<string[]> {
  let failure: string | undefined;
  for (let open = 1; open > 0 && !signal.aborted;) {
    try {
      open = await look();
      failure = undefined;
    } catch (error) {
      if (signal.aborted) break;
      if (isHopeless(error) || error instanceof UsageError) throw error;
      if (messageOf(error) !== failure) tell(`Trying again: ${messageOf(error)}`);
      failure = messageOf(error);
    }
    if (open > 0) await pause(LOOK_MS + open * REST_PER_HOST_MS, signal);
  }
  return failure === undefined ? [] : [failure];
}
