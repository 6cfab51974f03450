// The sync with a real store, in this thread, over a backend that a test controls.
import type { Lock } from '../../core/model/status.js';
import { createLog } from '../../core/server/log.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import { sourceSettings } from '../../terraboard-api/sources/registry.js';
import { SourceError, type Source } from '../../terraboard-api/sources/source.js';
import { machineSettings } from '../../terraboard-api/state/machines.js';
import { redactionSettings } from '../../terraboard-api/state/redact.js';
import type { StoreLocation } from '../../terraboard-api/store/database.js';
import { openStore } from '../../terraboard-api/store/store.js';
import { configureStore } from '../../terraboard-api/sync/configure.js';
import { discoveryOf } from '../../terraboard-api/sync/discovery.js';
import { syncSource } from '../../terraboard-api/sync/follow-source.js';
import { createIngester } from '../../terraboard-api/sync/ingest.js';
import { Published } from '../../terraboard-api/sync/published.js';
import { dropUnused } from '../../terraboard-api/sync/unused.js';
import { MemoryBudget } from '../../terraboard-api/memory.js';
import { inThisThread } from '../../terraboard-api/threads.js';

export const SETTLE_MS = 900_000;

/** Keeps every version, as a versioned bucket does. */
export class Backend implements Source {
  showsLocks = true;
  down = false;
  gaps: string[] = [];
  locked = new Set<string>();
  /** What the lock of each locked state says. */
  lock: Lock = { id: 'run-1' };
  forbidden = new Set<string>();
  workspaces = new Map<string, string>();
  files = new Map<string, { text: string; id: string; modifiedAt: Date }[]>();
  calls = { list: 0, read: 0, versions: 0 };
  /** Runs once, in place of the next read. */
  duringRead?: (read: () => any) => any;
  private writes = 0;

  write(path: string, text: string, modifiedAt = new Date()) {
    this.files.set(path, [{ text, id: `v${++this.writes}`, modifiedAt }, ...(this.files.get(path) ?? [])]);
  }

  async list() {
    this.calls.list++;
    if (this.down) throw new SourceError('connection refused');
    const states = [...this.files].map(([path, [{ id }]]) => ({
      path,
      token: id,
      workspace: this.workspaces.get(path) ?? 'default',
      lock: this.locked.has(path) ? this.lock : undefined,
    }));
    return { states, gaps: this.gaps };
  }

  async read(path: string, _signal?: AbortSignal, version?: string) {
    this.calls.read++;
    if (this.forbidden.has(path)) throw new SourceError('access denied');
    const read = () => {
      const file = this.files.get(path)?.find(({ id }) => version === undefined || id === version);
      return file && { bytes: Buffer.from(file.text), version: file.id, modifiedAt: file.modifiedAt };
    };
    const { duringRead } = this;
    this.duringRead = undefined;
    return duringRead ? duringRead(read) : read();
  }

  async versions(path: string, _signal: AbortSignal, limit: number) {
    this.calls.versions++;
    return this.files.get(path)!.slice(0, limit);
  }
}

export interface SyncOptions {
  location?: StoreLocation;
  name?: string;
  environment?: string;
  quietMs?: number;
  accepts?: (path: string) => boolean;
  excludes?: (path: string) => boolean;
  place?: string;
  locksOptional?: boolean;
  allowEmpty?: boolean;
  forget?: string[];
  adoptMachines?: boolean;
  redaction?: unknown;
  backfill?: number;
}

export async function openParts(backend: Source, options: SyncOptions = {}) {
  const { location = { type: 'sqlite' }, name = 'lab', environment, quietMs, accepts = () => true } = options;
  const { excludes = () => false, place = 'the lab', locksOptional = false } = options;
  const source = sourceSettings.parse({
    name,
    type: 'local',
    path: '.',
    environment,
    'allow-empty': options.allowEmpty,
  });
  const settings = {
    sources: [source],
    forget: options.forget ?? [],
    folder: '.',
    intervalMs: 50,
    settleTimeoutMs: SETTLE_MS,
    adoptMachines: options.adoptMachines ?? false,
    maxStateBytes: 2 ** 20,
    backfill: options.backfill ?? 0,
    release: 'test',
    redaction: redactionSettings.parse(options.redaction ?? {}),
    machines: machineSettings.parse({}),
  };
  const store = await openStore(location);
  return {
    settings,
    sources: [{ settings: source, source: backend, accepts, excludes, quietMs, place, locksOptional }],
    store,
    ingester: inThisThread(createIngester(settings)),
    memory: new MemoryBudget(),
    published: new Published(store),
    log: createLog({ level: 'silent' }),
  };
}

export function viewOf(published: Published, since?: string) {
  const update = discoveryOf(published, published.since(since));
  const states = [...update.states];
  const resources = states.flatMap((state) => state.resources).filter(({ attributes }) => attributes.hostname);
  return {
    ...update,
    states,
    codes: update.findings.map(({ code }) => code),
    /** A held one is in brackets. */
    hosts: resources.map(({ attributes: { hostname }, held }) => (held ? `(${String(hostname)})` : hostname)),
  };
}

/** Cycles run only when the test asks. */
export async function openSync(backend: Source, options: SyncOptions = {}) {
  const parts = await openParts(backend, options);
  const term = { ...parts, term: (await parts.store.lead(undefined))!, signal: new AbortController().signal };
  await configureStore(term);
  const view = (since?: string) => viewOf(parts.published, since);
  async function cycle() {
    await syncSource(term, term.sources[0]);
    await dropUnused(term, buildCatalog(discoveryOf(parts.published, parts.published.since(undefined))));
    return view();
  }
  return { ...term, cycle, view, close: () => parts.store.close() };
}
