import { Counter, type Registry } from 'prom-client';
import type { StoredWebhook, WebhookRecord } from '../../core/model/webhooks.js';
import { addGauge, type Sample } from '../../core/server/gauges.js';
import { hasRecentGap } from './findings.js';

/** Counts from before there is a registry to show it. */
export function attemptCounter(): Counter<'webhook' | 'result'> {
  const help = 'Attempts of this process to deliver an event, by result: accepted or failed.';
  return new Counter({ name: 'kabang_webhook_attempts_total', help, labelNames: ['webhook', 'result'], registers: [] });
}

/** They come from the store, so every replica reports the same. */
export function registerWebhookMetrics(registry: Registry, stored: () => Promise<StoredWebhook[]>): void {
  function add(name: string, help: string, isSo: (record: WebhookRecord) => boolean): void {
    addGauge(registry, name, help, ['webhook'], async () =>
      (await stored()).map(({ name: webhook, record }): Sample => [{ webhook }, Number(isSo(record))]),
    );
  }

  add('kabang_webhook_up', 'Whether the receiver accepts its events.', ({ failing }) => !failing);
  add(
    'kabang_webhook_gap',
    'Whether the receiver may have missed events. It stays 1 for a day, and until the receiver has been told.',
    (record) => hasRecentGap(record, Date.now()),
  );
}
