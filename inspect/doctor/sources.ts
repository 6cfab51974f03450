// A source's rights, tried one by one: to list, to read, to see locks, and to list versions.
import { counted } from '../../fleet/phrases.js';
import { formatDuration } from '../../core/model/duration.js';
import { messageOf } from '../../core/model/errors.js';
import { withTimeout } from '../../core/net/wait.js';
import { mapParallel } from '../../terraboard-api/sources/parallel.js';
import {
  backendOf,
  openSource,
  type OpenedSource,
  type SourceSettings,
} from '../../terraboard-api/sources/registry.js';
import type { ListedState, Listing, Source } from '../../terraboard-api/sources/source.js';
import { visitDocument } from '../../terraboard-api/state/read.js';
import { createRedactor } from '../../terraboard-api/state/redact.js';
import type { SyncSettings } from '../../terraboard-api/settings.js';
import { failed, ok, skipped, warning, type Outcome, type Result } from './report.js';

/** Rights are granted by prefix, so a spread shows them. `kabang check` reads every state. */
const SAMPLE = 20;
const SOURCES_AT_ONCE = 4;

interface Trial {
  config: SyncSettings;
  settings: SourceSettings;
}

async function withSource<T>({ config, settings }: Trial, work: (opened: OpenedSource) => Promise<T>): Promise<T> {
  const opened = await openSource(settings, { folder: config.folder, maxBytes: config.maxStateBytes });
  try {
    return await work(opened);
  } finally {
    await opened.source.close?.();
  }
}

function inTime<T>({ settings }: Trial, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return withTimeout(work, settings.timeout);
}

function listFix(settings: SourceSettings): string {
  const usual = `Check the address and the credentials, and grant the rights that docs/sources.md lists for ${settings.type}.`;
  return backendOf(settings).listFix ?? usual;
}

function judgeListing({ states, gaps = [] }: Listing, { settings }: Trial): Outcome {
  if (gaps.length > 0) return failed(gaps.slice(0, 3).join('; '), `${listFix(settings)} Or exclude that part.`);
  if (states.length > 0 || settings['allow-empty']) return ok(counted(states.length, 'state'));
  return warning(
    'no states, so the fleet is incomplete',
    'Check the path or prefix, include and exclude, or set allow-empty.',
  );
}

async function tryReading(source: Source, states: readonly ListedState[], trial: Trial): Promise<Outcome> {
  const stride = Math.ceil(states.length / SAMPLE);
  const sample = states.filter((_state, index) => index % stride === 0);
  const options = { redactor: createRedactor(trial.config.redaction), encryption: trial.settings.encryption };

  async function tryOne({ path, lock }: ListedState): Promise<Outcome> {
    try {
      const content = await inTime(trial, (signal) => source.read(path, signal));
      const document = content && visitDocument(content.bytes, options, () => {});
      if (document?.kind === 'state') return ok(path);
      // Terraform may be writing a locked one just now.
      if (document?.kind !== 'unreadable' || lock) return skipped(path);
      return failed(`${path}: ${document.reason}`, 'Restore the state, give its key under encryption, or exclude it.');
    } catch (error) {
      return failed(`${path}: ${messageOf(error)}`, 'Grant the right to read it, or exclude it.');
    }
  }

  const outcomes = await mapParallel(sample, trial.settings.concurrency, tryOne);
  const [failure, ...others] = outcomes.filter(({ status }) => status === 'failed');
  if (failure) return { ...failure, message: failure.message + (others.length ? ` (and ${others.length} more)` : '') };
  const read = outcomes.filter(({ status }) => status === 'ok').length;
  if (read > 0) return ok(`${counted(read, 'state')} of ${sample.length} tried`);
  return warning(`no state among the ${sample.length} tried`, 'Point the source, or its include, at the states.');
}

function judgeLocks({ source, quietMs }: OpenedSource, states: readonly ListedState[]): Outcome {
  if (source.showsLocks) return ok(`visible; ${states.filter(({ lock }) => lock).length} held now`);
  const wait = quietMs === undefined ? 'settle-timeout' : formatDuration(quietMs);
  if (quietMs !== 0) return ok(`not visible, so a removal waits until a state is unchanged for ${wait}`);
  const fix = 'Let the source see locks, or set quiet to longer than an apply takes.';
  return warning('not visible, so a half-done apply can remove hosts for a while', fix);
}

async function tryVersions(source: Source, path: string, trial: Trial): Promise<Outcome> {
  try {
    const oldest = (await inTime(trial, async (signal) => source.versions?.(path, signal, 2)))?.at(-1);
    if (oldest) await inTime(trial, (signal) => source.read(path, signal, oldest.id));
    return ok(oldest ? 'can be listed and read' : 'the backend keeps none');
  } catch (error) {
    return warning(messageOf(error), 'Grant the right to list and read versions, or set versions: false.');
  }
}

async function tryRights(opened: OpenedSource, trial: Trial): Promise<Record<string, Outcome>> {
  const { source } = opened;
  const listing = await inTime(trial, (signal) => source.list(signal));
  const [first] = listing.states;
  const backfills = first && source.versions && trial.config.backfill > 0;
  return {
    list: judgeListing(listing, trial),
    read: first ? await tryReading(source, listing.states, trial) : skipped('nothing to read'),
    locks: judgeLocks(opened, listing.states),
    ...(backfills && { versions: await tryVersions(source, first.path, trial) }),
  };
}

/** A listing includes the locks, so only a second one without them tells which right is missing. */
async function blameListing(error: unknown, trial: Trial): Promise<Record<string, Outcome>> {
  const blind = { ...trial, settings: { ...trial.settings, locks: false } };
  const listing = trial.settings.locks
    ? await withSource(blind, ({ source }) => inTime(blind, (signal) => source.list(signal))).catch(() => undefined)
    : undefined;
  if (!listing) return { list: failed(messageOf(error), listFix(trial.settings)) };
  const fix = 'Grant the right to read the locks. Failing that, set locks: false and a quiet time.';
  return { list: judgeListing(listing, trial), locks: failed(messageOf(error), fix) };
}

async function checkSource(trial: Trial): Promise<Result[]> {
  const outcomes = await withSource(trial, (opened) => tryRights(opened, trial)).catch((error: unknown) =>
    blameListing(error, trial),
  );
  return Object.entries(outcomes).map(([right, outcome]) => ({
    name: `${trial.settings.name} (${right})`,
    ...outcome,
  }));
}

export async function checkSources(config: SyncSettings): Promise<Result[]> {
  return (await mapParallel(config.sources, SOURCES_AT_ONCE, (settings) => checkSource({ config, settings }))).flat();
}
