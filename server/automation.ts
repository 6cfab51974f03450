// Joins automation/ to the store and the sync, of which it knows only small interfaces.
import type { Sync } from '../automation/sync.js';
import { redactLines } from '../terraboard-api/store/automation.js';
import { createRedactor } from '../terraboard-api/state/redact.js';
import { shortHash } from '../terraboard-api/store/packing.js';
import type { SyncParts } from '../terraboard-api/sync/context.js';
import type { LiveFleet } from '../terraboard-api/sync/live-fleet.js';
import { isWriting } from '../terraboard-api/sync/locks.js';
import type { Published } from '../terraboard-api/sync/published.js';
import type { Duty } from '../terraboard-api/sync/replica.js';
import type { ServeConfig } from './config/serve.js';

export function doubtAbout({ states, sources }: Published, id: string): string | undefined {
  const record = states.get(id)?.record;
  if (record?.status !== 'loaded') return 'cannot be read';
  if (sources.get(record.source)?.record.lastError !== null) return 'is in a source that cannot be listed';
  return isWriting(record.lock?.info) ? 'is locked' : record.settled ? undefined : 'has not settled';
}

export function syncOf({ published, store, sources, settings }: SyncParts, fleet: LiveFleet): Sync {
  // With other globs, or with adoption, a source shows hosts that have long been there.
  const keys = new Map(
    sources.map(({ place, settings: { name, include, exclude } }) => [
      name,
      shortHash(JSON.stringify([place, include, exclude, settings.adoptMachines])),
    ]),
  );
  return {
    catalog: () => (published.ready && !fleet.isBehind() ? fleet.current() : undefined),
    doubtAbout: (id) => doubtAbout(published, id),
    sources: () =>
      [...keys].map(([name, key]) => {
        const record = published.sources.get(name)?.record;
        return { key, listed: record?.lastError === null && !record.empty };
      }),
    states: () =>
      [...published.states.values()].flatMap(({ record: { id, source, path, current, status } }) => {
        const from = published.sources.get(source)?.record;
        if (status === 'gone' || !from) return [];
        return {
          id,
          key: shortHash(`${from.place}\0${path}`),
          source: keys.get(source) ?? '',
          version: current ? `${current.lineage} ${current.serial}` : undefined,
          digest: current?.digest,
          rules: from.lastError === null ? from.rules : undefined,
        };
      }),
    async catchUp(signal) {
      const requests = await store.requestSync([...keys.keys()]);
      await published.refresh();
      const allAnswered = (): boolean =>
        requests.every(({ name, requested }) => published.hasAnswered(name, requested));
      await published.until(allAnswered, signal);
    },
  };
}

export function reconcilerDuty({ automations, redaction, history }: ServeConfig, fleet: LiveFleet): Duty {
  return async (term) => {
    const { reconcile } = await import('../automation/reconciler.js');
    const redactor = createRedactor(redaction);
    const redact = (text: string): string => redactLines(redactor, text);
    const parts = { ...term, automations, redact, sync: syncOf(term, fleet), retentionMs: history.retentionMs };
    await reconcile(parts, term.term, term.signal);
  };
}
