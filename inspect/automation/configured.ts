// The second half of `kabang wait --configured`: the hosts are published, and their automations are awaited.
import type { Client } from '../../core/client/client.js';
import type { AutomationSummary } from '../../core/model/automation.js';
import { hostKey } from '../../core/model/declaration.js';
import { formatDuration } from '../../core/model/duration.js';
import type { Catalog } from '../../fleet/catalog.js';
import { findHost } from '../../fleet/hosts.js';
import { filterOfSelection } from '../../fleet/selection.js';
import { progressText, tally, verdictSections } from '../reports/automation.js';
import type { Answer } from '../reports/report.js';
import { automationCalled, keepLooking, lookAgain, pending, type Tell } from './follow.js';
import type { Verdict } from './verdict.js';

export interface Configured {
  readonly configured: boolean;
  readonly automations: readonly Verdict[];
  /** The hosts that no awaited automation selects. */
  readonly unselected: readonly string[];
  readonly notes: readonly string[];
}

interface Names {
  readonly hosts: readonly string[];
  /** By default, all. */
  readonly automations: readonly string[] | undefined;
}

/** The filters decide, and not the statuses: a new host has none for a moment. */
function selection(all: AutomationSummary[], catalog: Catalog, names: Names): [Verdict[], unselected: string[]] {
  const automations = names.automations
    ? [...new Set(names.automations)].map((name) => automationCalled(all, name))
    : all;
  const filters = automations.map((each) => ({ name: each.name, filter: filterOfSelection(each) }));
  const hosts = [...new Map(names.hosts.map((host) => [hostKey(host), host])).values()].map((host) => ({
    host,
    verdicts: filters.flatMap(({ name, filter }) => (findHost(catalog, host, filter) ? pending(name, host) : [])),
  }));
  return [hosts.flatMap(({ verdicts }) => verdicts), hosts.flatMap(({ host, verdicts }) => (verdicts[0] ? [] : host))];
}

/** `catalog` has the hosts as they were read after the command began. */
export async function untilConfigured(
  client: Client,
  catalog: Catalog,
  names: Names,
  { began, timeoutMs }: { began: number; timeoutMs: number },
  tell: Tell,
): Promise<Answer<Configured>> {
  const signal = AbortSignal.timeout(Math.max(began + timeoutMs - Date.now(), 0));
  let verdicts: Verdict[] = [];
  let unselected: string[] = [];
  const count = (wanted: Verdict['outcome']): number => verdicts.filter(({ outcome }) => outcome === wanted).length;
  const hasFailed = (): boolean => unselected.length > 0 || count('failed') > 0;

  async function look(): Promise<number> {
    if (verdicts.length === 0) {
      [verdicts, unselected] = selection((await client.automations({ signal })).automations, catalog, names);
    }
    const told = verdicts.map(progressText);
    verdicts = await lookAgain(client, verdicts, signal);
    for (const [at, line] of verdicts.map(progressText).entries()) if (line !== told[at]) tell(line);
    return hasFailed() ? 0 : count('pending');
  }
  const notes = await keepLooking(look, signal, tell);

  const configured = !hasFailed() && verdicts.length > 0 && count('pending') === 0;
  const ending = configured
    ? 'Done'
    : hasFailed()
      ? 'Not all configured'
      : `Timed out after ${formatDuration(timeoutMs)}`;
  const counts = [tally(verdicts), unselected.length > 0 && `${unselected.length} in no automation`];
  const among = names.automations ? ` among ${names.automations.join(', ')}` : '';
  return {
    ok: configured,
    data: { configured, automations: verdicts, unselected, notes },
    report: {
      summary: `${ending}: ${counts.filter(Boolean).join(', ') || 'the automations could not be read'}.`,
      sections: [
        ...verdictSections(verdicts),
        { title: `No automation${among} selects these, so nothing will configure them`, lines: unselected },
        { title: 'Last seen', lines: notes },
      ],
    },
  };
}
