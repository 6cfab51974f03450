import type { SourceStatus } from '../../core/model/status.js';
import type { App } from '../../core/server/app.js';
import { addGauge, type Sample } from '../../core/server/gauges.js';
import type { Service } from '../service.js';
import type { SourceRecord } from '../store/records.js';
import { incompleteStates } from '../sync/discovery.js';
import { sourceStatuses } from '../sync/status.js';

export function syncMetrics(app: App, { published, replica }: Service): void {
  function gauge(name: string, help: string, labelNames: string[], samples: () => Sample[]): void {
    addGauge(app.metrics, `kabang_${name}`, help, labelNames, samples);
  }
  function perSource(name: string, help: string, value: (source: SourceRecord) => number): void {
    gauge(name, help, ['source'], () =>
      [...published.sources].map(([source, { record }]) => [{ source }, value(record)]),
    );
  }

  perSource('source_up', 'Whether the last listing succeeded.', ({ ready, lastError }) =>
    Number(ready && lastError === null),
  );
  perSource(
    'source_last_success_timestamp_seconds',
    'When a cycle last succeeded; 0 if none has.',
    ({ lastSuccess }) => (lastSuccess ?? 0) / 1000,
  );
  perSource('source_interval_seconds', 'The time between cycles.', ({ intervalMs }) => intervalMs / 1000);
  gauge(
    'states',
    'States, by the outcome of their last read: loaded, skipped, failed or missing.',
    ['source', 'status'],
    () => sourceStatuses(published).flatMap(countStates),
  );
  gauge(
    'incomplete_states',
    'States not yet read unlocked and sources that have shown no state, whose hosts may be missing.',
    [],
    () => [[{}, incompleteStates(published).length]],
  );
  gauge('store_up', 'Whether the store can be read and written.', [], () => [
    [{}, Number(published.storeError === null)],
  ]);
  gauge('syncing', 'Whether this process is the one that reads the sources.', [], () => [
    [{}, Number(replica.syncing)],
  ]);
}

function countStates({ name: source, states }: SourceStatus): Sample[] {
  return ['loaded', 'skipped', 'failed', 'missing'].map((status) => [
    { source, status },
    states.filter((state) => state.status === status).length,
  ]);
}
