// Fetches the older versions that a backend keeps, one at a time and beside the cycles, which it never delays.
import { messageOf } from '../../core/model/errors.js';
import { pause } from '../../core/net/wait.js';
import { SourceError, type BackendVersion } from '../sources/source.js';
import type { PastVersion } from '../store/versions.js';
import type { ConfiguredSource, Term } from './context.js';
import { readVersion } from './read.js';
import { withRetries } from './retry.js';

const PAUSE_AFTER_FAILURE_MS = 300_000;

interface ListedVersion {
  backendId: string;
  modifiedAt?: number;
  supersededAt?: number;
}

/** All but the newest, which is the current one and for a cycle to publish. Each was superseded by the one before it. */
function pastVersions(newestFirst: BackendVersion[]): ListedVersion[] {
  return newestFirst.slice(1).map(({ id, modifiedAt }, newer) => ({
    backendId: id,
    modifiedAt: modifiedAt?.getTime(),
    supersededAt: newestFirst[newer]?.modifiedAt?.getTime(),
  }));
}

export class Backfill {
  private running: Promise<void> | undefined;
  /** The revision at which nothing was left to fetch. */
  private doneAt: string | undefined;

  constructor(
    private readonly term: Term,
    private readonly from: ConfiguredSource,
  ) {}

  /** Starts on what has changed since it last ran, unless it is running. */
  resume(): void {
    if (!this.from.source.versions || this.term.settings.backfill === 0 || this.term.signal.aborted) return;
    this.running ??= this.run().finally(() => (this.running = undefined));
  }

  async finished(): Promise<void> {
    await this.running;
  }

  private async run(): Promise<void> {
    const { published, signal, log } = this.term;
    while (this.doneAt !== published.revision && !signal.aborted) {
      const { revision } = published;
      const failures = await this.fillAll().catch((error: unknown) => [messageOf(error)]);
      if (failures.length === 0) this.doneAt = revision;
      if (failures.length === 0 || signal.aborted) continue;
      log.warn(`cannot fetch older versions from the source ${this.from.settings.name}: ${failures[0]}`);
      await pause(PAUSE_AFTER_FAILURE_MS, signal);
    }
  }

  /** Gives the failures. A state that fails costs only itself, unless the backend seems to be down. */
  private async fillAll(): Promise<string[]> {
    const { store, term, settings, signal } = this.term;
    const failures: string[] = [];
    for (const { id, path, version } of await store.awaitingBackfill(this.from.settings.name, settings.backfill)) {
      try {
        await this.fill(id, path);
        await store.markBackfilled(term, id, version, settings.backfill);
      } catch (error) {
        failures.push(`${id}: ${messageOf(error)}`);
        if (signal.aborted || !(error instanceof SourceError) || error.retry) break;
      }
    }
    return failures;
  }

  private async fill(id: string, path: string): Promise<void> {
    const { store, term, settings, signal } = this.term;
    const {
      source,
      settings: { timeout },
    } = this.from;
    const listed = await withRetries(async (stop) => source.versions?.(path, stop, settings.backfill), timeout, signal);
    const oldest = Date.now() - (settings.retentionMs ?? Infinity);
    const past = pastVersions(listed ?? []).filter(({ supersededAt }) => (supersededAt ?? Infinity) >= oldest);
    const names = past.map((each) => each.backendId);
    const untried = new Set(await store.untriedVersions(id, names));
    // Newest first: old ones may be archived, and one that cannot be fetched ends this state's turn.
    for (const each of past.filter(({ backendId }) => untried.has(backendId))) {
      await store.addPastVersion(term, id, each.backendId, await this.fetch(path, each));
    }
  }

  private async fetch(path: string, past: ListedVersion): Promise<PastVersion | undefined> {
    const read = await readVersion(this.term, this.from, path, this.term.signal, past.backendId);
    if (read.kind !== 'state') return undefined;
    return { ...read.version, ...past, author: read.author, modifiedAt: past.modifiedAt ?? read.modifiedAt };
  }
}
