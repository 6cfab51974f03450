// The one long poll of a tab: whether anything has changed, and whether what it shows can be trusted.
import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Catalog } from '../../fleet/catalog.js';
import { memoise } from '../../fleet/collections.js';
import { confine } from '../../fleet/confine.js';
import { inTurns } from '../../fleet/steps.js';
import { ApiError } from '../../core/model/errors.js';
import type { Finding, MoreFindings } from '../../core/model/findings.js';
import { PULSE_HOLD_MS, type Pulse, type SourceHealth } from '../../core/model/pages.js';
import type { SourceStatus } from '../../core/model/status.js';
import type { App } from '../../core/server/app.js';
import { allows, type Caller } from '../../core/server/caller.js';
import { allFindings, withMore } from '../../inspect/findings.js';
import { LOOK_MS, type AutomationWatch } from './automation-watch.js';
import { doubtsAbout, doubtsAboutSync } from './doubts.js';

/** What the sync has published. */
export interface SyncWatch {
  readonly revision: () => string;
  /** The same array for as long as nothing is published. */
  readonly sources: () => readonly SourceStatus[];
  readonly placeOf: (source: string) => string | null;
  readonly storeError: () => string | null;
  /** Resolves when the condition holds and the catalog has caught up, the signal aborts, or the time is up. */
  readonly until: (condition: () => boolean, signal: AbortSignal, limitMs: number) => Promise<void>;
}

export interface PulseDeps {
  /** Throws a 503 until there is a fleet. */
  readonly catalog: () => Catalog;
  readonly moreFindings?: MoreFindings;
  readonly sync: SyncWatch;
  readonly automation: AutomationWatch;
  readonly prometheus: boolean;
  readonly version: string;
  readonly logoutUrl?: string;
}

const OVERDUE = { intervals: 3, leastMs: 120_000 };

const digestOf = memoise((sources: readonly SourceStatus[]): string =>
  // Every cycle has a new time of success, and that alone is no reason to fetch a page again.
  hash('sha256', JSON.stringify(sources.map((source) => ({ ...source, last_success: null })))).slice(0, 16),
);

function healthOf({ states, ...source }: SourceStatus, place: string | null): SourceHealth {
  const allowedMs = Math.max(OVERDUE.intervals * source.interval_seconds * 1000, OVERDUE.leastMs);
  const ageMs = source.last_success === null ? 0 : Date.now() - Date.parse(source.last_success);
  return {
    ...source,
    place,
    overdue: source.last_error === null && ageMs > allowedMs,
    states: states.length,
    locked: states.filter(({ lock }) => lock).length,
    failed: states.filter(({ status }) => status === 'failed').length,
  };
}

const countFindings = memoise((findings: readonly Finding[]): Pulse['findings'] => {
  const error = findings.filter(({ severity }) => severity === 'error').length;
  return { error, warning: findings.length - error };
});

export function pulseRoutes(
  app: App,
  { catalog, moreFindings, sync, automation, prometheus, version, logoutUrl }: PulseDeps,
): void {
  function tagFor(caller: Caller, stamp: string): string {
    const ready = sync.sources().every((source) => source.ready);
    return `${sync.revision()}.${allows(caller, 'read') ? digestOf(sync.sources()) : String(ready)}.${stamp}`;
  }

  async function fleetFor({ only }: Caller, more?: Finding[]): Promise<Pick<Pulse, 'waiting' | 'stale' | 'findings'>> {
    try {
      const seen = confine(catalog(), only);
      const findings = withMore(await inTurns(allFindings.steps(seen)), more);
      return { waiting: null, stale: doubtsAbout(seen), findings: countFindings(findings) };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const waiting = only ? 'The sources have not all been read yet.' : error.details;
      return { waiting, stale: [], findings: countFindings([]) };
    }
  }

  async function pulseFor(caller: Caller, stamp: string, more?: Finding[]): Promise<Pulse> {
    const reads = allows(caller, 'read');
    const sources = sync.sources().map((source) => healthOf(source, sync.placeOf(source.name)));
    // Taken first, so that a change that comes meanwhile ends the next poll.
    const tag = tagFor(caller, stamp);
    const fleet = await fleetFor(caller, more);
    return {
      ...fleet,
      tag,
      version,
      automations: [...automation.names],
      prometheus,
      viewer: {
        user: caller.identity?.user ?? caller.identity?.email ?? null,
        token: caller.name ?? null,
        reads_states: reads,
        only: caller.only ?? null,
        logout_url: logoutUrl ?? null,
      },
      stale: [...fleet.stale, ...doubtsAboutSync(caller, sources, sync.storeError())],
      sources: reads ? sources : [],
    };
  }

  const schema = { querystring: z.strictObject({ since: z.string().optional() }) };
  app.get('/api/ui/pulse', { config: { scope: 'discovery' }, schema }, async ({ query, caller }, reply) => {
    let stamp = await automation.stamp();
    const changed = (): boolean => tagFor(caller, stamp) !== query.since;
    async function hold(signal: AbortSignal): Promise<void> {
      if (automation.names.length === 0) return sync.until(changed, signal, PULSE_HOLD_MS);
      for (const end = Date.now() + PULSE_HOLD_MS; Date.now() < end && !changed() && !signal.aborted;) {
        await sync.until(changed, signal, LOOK_MS);
        stamp = await automation.stamp();
      }
    }
    if (!changed()) await app.longPoll(reply, hold);
    return pulseFor(caller, stamp, await moreFindings?.(caller.only));
  });
}
