// The sync of sync.ts with the journal's readers beside it, on a clock that only the test moves.
import { onTestFinished, vi } from 'vitest';
import { buildCatalog, type Snapshot } from '../../fleet/snapshot.js';
import { readEvents, type EventQuery } from '../../terraboard-api/journal/events.js';
import { PastFleet } from '../../terraboard-api/journal/past-fleet.js';
import { Replay } from '../../terraboard-api/journal/replay.js';
import { snapshotsOf } from '../../terraboard-api/store/snapshot.js';
import { discoveryOf } from '../../terraboard-api/sync/discovery.js';
import { stateText, type Instance } from './states.js';
import { openSync, type Backend, type SyncOptions } from './sync.js';

export function stopClock() {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2026-12-22T00:00:00Z') });
  onTestFinished(() => void vi.useRealTimers());
}

/** Gives the new time. */
export function tick(milliseconds = 1000) {
  vi.setSystemTime(Date.now() + milliseconds);
  return Date.now();
}

let serial = 0;

export async function openJournal(backend: Backend, options: SyncOptions = {}) {
  const sync = await openSync(backend, options);
  const { store, published } = sync;
  const { db } = store['database'];
  const read = snapshotsOf(db, options.location?.type ?? 'sqlite');
  const replay = new Replay(store as any);
  const past = new PastFleet(read);
  let catalog: Snapshot | undefined;
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= sync.close());
  onTestFinished(close);

  /** As the server's, it follows by changes, and throws the 503 while there is none. */
  function live() {
    published.requireReady();
    return (catalog = buildCatalog(discoveryOf(published, published.since(catalog?.revision)), catalog));
  }

  async function page(query: Partial<EventQuery> = {}) {
    await replay.catchUp(live());
    return readEvents(read, { limit: 10_000, order: 'asc', ...query });
  }

  const events = async (query?: Partial<EventQuery>) => (await page(query)).events;
  const cycle = () => (tick(), sync.cycle());
  const write = (path: string, instances: Instance[]) =>
    backend.write(path, stateText(instances, { serial: ++serial }));
  return {
    ...sync,
    db,
    close,
    cycle,
    live,
    page,
    events,
    write,
    at: (time: number) => past.at(time),
    /** Writes the states, and publishes them in one cycle. Gives the time. */
    apply: async (states: Record<string, Instance[]>) => {
      for (const [path, instances] of Object.entries(states)) write(path, instances);
      await cycle();
      return Date.now();
    },
    /** Such as `host.changed a ip,status`. */
    lines: async (query?: Partial<EventQuery>) => {
      return (await events(query)).map(({ type, host, application, changes }) => {
        const fields = type.endsWith('.changed') ? ` ${changes.map(({ field }) => field).join()}` : '';
        return `${type} ${host ?? application}${fields}`;
      });
    },
  };
}
