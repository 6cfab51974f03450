// Fetches the older versions that a backend keeps, one at a time and beside the cycles, which it never delays.
import { messageOf } from '../../core/model/errors.js';
import type { BackendVersion } from '../sources/source.js';
import { SourceError } from '../sources/source.js';
import type { NewVersion } from '../store/versions.js';
import type { ConfiguredSource, Term } from './context.js';
import { pause, withRetries } from './retry.js';

const PAUSE_AFTER_FAILURE_MS = 300_000;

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

  private call<Result>(operation: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    return withRetries(operation, this.from.settings.timeout, this.term.signal);
  }

  private async fill(id: string, path: string): Promise<void> {
    const { store, term, settings } = this.term;
    const listed = await this.call(async (signal) => this.from.source.versions?.(path, signal, settings.backfill));
    const oldest = Date.now() - (settings.retentionMs ?? Infinity);
    // The newest is the current one, which is for a cycle to publish.
    const past = (listed ?? []).slice(1).filter(({ modifiedAt }) => (modifiedAt?.getTime() ?? Infinity) >= oldest);
    const untried = new Set(
      await store.untriedVersions(
        id,
        past.map((each) => each.id),
      ),
    );
    for (const each of past.filter((version) => untried.has(version.id)).reverse()) {
      await store.addPastVersion(term, id, each.id, await this.fetch(path, each));
    }
  }

  private async fetch(path: string, { id, modifiedAt }: BackendVersion): Promise<NewVersion | undefined> {
    const content = await this.call((signal) => this.from.source.read(path, signal, id));
    const ingested = content && (await this.term.ingester.ingest(content.bytes, null, this.from.settings.encryption));
    if (ingested?.kind !== 'state') return undefined;
    return { ...ingested.version, backendId: id, modifiedAt: (modifiedAt ?? content?.modifiedAt)?.getTime() };
  }
}
