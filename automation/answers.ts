// What the API says of automations. It reads the store, so every replica gives the same answers.
import type { Only } from '../core/model/access.js';
import type { AutomationSummary, HostAutomation, RunSummary } from '../core/model/automation.js';
import type { AutomationStore } from '../core/model/automation-store.js';
import { hostKey } from '../core/model/declaration.js';
import { ApiError } from '../core/model/errors.js';
import { timeOf } from '../core/model/typed-time.js';
import { TimeoutError, withTimeout } from '../core/net/wait.js';
import type { Catalog } from '../fleet/catalog.js';
import { confine } from '../fleet/confine.js';
import { findHost, hostKeysOf, type Host } from '../fleet/hosts.js';
import { hiddenSelection } from '../fleet/selection.js';
import { inTurns } from '../fleet/steps.js';
import { allows } from '../fleet/visibility.js';
import { isFinal, type Entry, type Row } from './entry.js';
import { NO_PROGRESS, obstacleTo, precedenceIn, type Progress } from './plan.js';
import { readProgress, readRows, runOf, type RunRecord } from './records.js';
import type { Automation } from './settings.js';
import type { Sync } from './sync.js';
import { changeBetween, valuesOf } from './values.js';

export interface AnswerParts {
  readonly automations: readonly Automation[];
  readonly store: AutomationStore;
  /** Throws a 503 until there is a fleet. */
  readonly catalog: () => Catalog;
  readonly doubtAbout: Sync['doubtAbout'];
}

/** One host with one automation. */
export interface Standing {
  readonly automation: Automation;
  readonly host: Host;
  readonly entry: Entry;
  readonly row: Row;
}

const ROWS_PER_READ = 1000;
const QUICK_MS = 3000;

/** The reconciler is a moment behind the fleet. A pipeline that asks just after an apply must not be told `configured`. */
function upToDate(entry: Entry | undefined, host: Host, { inventory, fields }: Automation, catalog: Catalog): Entry {
  const values = valuesOf(host, inventory.address, catalog, inventory.filter);
  if (entry && !entry.away && (!isFinal(entry) || !changeBetween(entry.values, values, fields))) return entry;
  return {
    status: 'due',
    reason: 'it has yet to be compared with its last run',
    since: Date.now(),
    values,
    states: [],
  };
}

/** Undefined if the reader may see none of its hosts. */
export function runSummary(run: RunRecord, only: Only | undefined): RunSummary | undefined {
  const hosts = run.hosts.filter(({ owners }) => !only || owners.some((owner) => allows(only, owner)));
  if (hosts.length === 0) return undefined;
  const errors = new Map(only ? [] : Object.entries(run.said.hosts));
  return {
    id: run.id,
    automation: run.automation,
    status: run.status,
    started_at: timeOf(run.startedAt),
    ended_at: run.endedAt === null ? null : timeOf(run.endedAt),
    error: only ? null : run.said.error,
    url: only ? null : (run.url ?? null),
    hosts: hosts.map(({ name, status, reason }) => ({
      hostname: name,
      status,
      reason,
      error: errors.get(name) ?? null,
    })),
  };
}

export class Answers {
  constructor(readonly parts: AnswerParts) {}

  /** For a part of a larger answer. Undefined with no automation, no fleet yet, or a store that is away. */
  async ifQuick<Answer>(ask: () => Promise<Answer>): Promise<Answer | undefined> {
    if (this.parts.automations.length === 0) return undefined;
    return withTimeout(ask, QUICK_MS).catch((error: unknown) => {
      if (error instanceof ApiError || error instanceof TimeoutError) return undefined;
      throw error;
    });
  }

  named(name: string): Automation {
    const { automations } = this.parts;
    const found = automations.find((each) => each.name === name);
    if (found) return found;
    const known =
      automations.length > 0 ? `there are: ${automations.map((each) => each.name).join(', ')}` : 'none is configured';
    throw new ApiError(404, 'No such automation', `No automation is named ${JSON.stringify(name)}; ${known}.`);
  }

  /** Of some hosts, of those with something open, or of all. A namesake that the reader may not see is left out. */
  async *standings(
    which: readonly string[] | 'open' | 'all',
    only: Only | undefined,
    automations = this.parts.automations,
  ): AsyncGenerator<Standing> {
    const { store } = this.parts;
    if (automations.length === 0) return;
    const catalog = this.parts.catalog();
    const open = which === 'open' ? await readRows(store, 'open') : undefined;
    const names =
      typeof which === 'object'
        ? which
        : open
          ? [...open.keys()].sort()
          : await inTurns(hostKeysOf.steps(confine(catalog, only)));
    for (let at = 0; at < names.length; at += ROWS_PER_READ) {
      const some = names.slice(at, at + ROWS_PER_READ);
      const rows = open ?? (await readRows(store, some));
      for (const name of some) {
        const row = rows.get(name) ?? new Map<string, Entry>();
        for (const automation of automations) {
          const host = findHost(catalog, name, automation.inventory.filter);
          if (!host || (only && !host.members.some(({ fields }) => allows(only, fields)))) continue;
          yield { automation, host, row, entry: upToDate(row.get(automation.name), host, automation, catalog) };
        }
      }
    }
  }

  async summaries(only: Only | undefined): Promise<AutomationSummary[]> {
    const { automations, store } = this.parts;
    const progress = await readProgress(store);
    const own = new Map(automations.map(({ name }) => [name, { ...NO_PROGRESS.counts }]));
    for await (const { automation, entry } of this.standings(only ? 'all' : [], only)) {
      const counts = own.get(automation.name);
      if (counts) counts[entry.status]++;
    }
    return automations.map(({ name, runner, hosts, inventory, fields, after, maxDue }) => {
      const { paused, counts } = progress.get(name) ?? NO_PROGRESS;
      return {
        name,
        runner: runner.type,
        target: only ? null : runner.target,
        ...(only ? hiddenSelection(hosts) : { hosts }),
        address: inventory.address,
        fields: [...fields],
        after: [...after],
        max_due: maxDue,
        paused: paused ? { reason: only ? 'it is paused' : paused.reason, since: timeOf(paused.since) } : null,
        counts: (only && own.get(name)) || counts,
      };
    });
  }

  waitingOf({ automation, host, entry, row }: Standing, progress: Progress | undefined): string | undefined {
    if (isFinal(entry) || entry.status === 'running') return undefined;
    if (progress?.paused) return 'the automation is paused';
    const scene = { catalog: this.parts.catalog(), doubtAbout: this.parts.doubtAbout };
    const at = Math.max(entry.retry?.at ?? 0, progress?.stalled?.until ?? 0);
    const later = at > Date.now() ? `the next try is at ${timeOf(at)}` : undefined;
    return obstacleTo(host, automation, scene) ?? precedenceIn(row, automation) ?? later;
  }

  async describe(standings: readonly Standing[], only: Only | undefined): Promise<HostAutomation[]> {
    const { store } = this.parts;
    if (standings.length === 0) return [];
    const progress = await readProgress(store);
    const runs = new Map<number | undefined, RunRecord['said']>();
    for (const id of new Set(
      standings.map(({ entry }) => (only || entry.status === 'configured' ? undefined : entry.run)),
    )) {
      for (const run of id === undefined ? [] : await store.runs({ id, limit: 1 })) runs.set(id, runOf(run).said);
    }
    return standings.map((standing) => {
      const { automation, host, entry } = standing;
      const said = entry.status === 'configured' ? undefined : runs.get(entry.run);
      const own = Object.entries(said?.hosts ?? {}).find(([name]) => hostKey(name) === hostKey(host.hostname))?.[1];
      return {
        automation: automation.name,
        hostname: host.hostname,
        status: entry.status,
        reason: entry.reason,
        since: timeOf(entry.since),
        waiting: this.waitingOf(standing, progress.get(automation.name)) ?? null,
        final: isFinal(entry),
        run: entry.run ?? null,
        error: own ?? said?.error ?? null,
      };
    });
  }

  async ofHost(hostname: string, only: Only | undefined): Promise<HostAutomation[]> {
    const standings: Standing[] = [];
    for await (const standing of this.standings([hostKey(hostname)], only)) standings.push(standing);
    return this.describe(standings, only);
  }
}
