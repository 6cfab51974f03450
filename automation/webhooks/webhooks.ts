// Runs every webhook's delivery, each by itself, for as long as this replica syncs.
import { ApiError, messageOf } from '../../core/model/errors.js';
import type { StoredWebhook, WebhookRecord } from '../../core/model/webhooks.js';
import { backOffMs, retry, type BackOff } from '../../core/net/retry.js';
import type { Log } from '../../core/server/log.js';
import { Delivery, type Events } from './deliver.js';
import type { WebhookSettings } from './settings.js';

const RECEIVER_BACK_OFF: BackOff = { firstMs: 1000, longestMs: 300_000, jitter: true };
const STORE_BACK_OFF: BackOff = { firstMs: 100, longestMs: 5000 };

/** What writes rejects once another replica has taken over. */
export interface Cursors {
  /** Gives those that are new this record, and forgets any that has been absent for long. */
  keepOnly(names: string[], record: WebhookRecord): Promise<void>;
  all(): Promise<StoredWebhook[]>;
  save(name: string, record: WebhookRecord): Promise<void>;
}

export interface WebhookParts {
  readonly events: Events;
  readonly cursors: Cursors;
  readonly count: (webhook: string, result: 'accepted' | 'failed') => void;
  readonly log: Log;
  readonly signal: AbortSignal;
  readonly backOff?: BackOff;
}

/** It never rejects, and ends when the signal aborts. */
export async function deliverWebhooks(webhooks: readonly WebhookSettings[], parts: WebhookParts): Promise<void> {
  const { cursors, log, signal, backOff = RECEIVER_BACK_OFF } = parts;
  const fresh = { time: Date.now(), restores: 0 };

  function outlastingStore(work: () => Promise<void>): Promise<void> {
    let logged = '';
    function delayAfter(failures: number, error: unknown): number {
      // The events are not ready after each start, and the sync logs why.
      const problem = error instanceof ApiError && error.status === 503 ? logged : messageOf(error);
      if (problem !== logged) log.warn(`the webhooks wait for the store: ${problem}`);
      logged = problem;
      return backOffMs(STORE_BACK_OFF, failures);
    }
    return retry(work, delayAfter, signal);
  }

  async function deliver(settings: WebhookSettings): Promise<void> {
    // Loaded late: a server with no webhook needs no HTTP client.
    const { openReceiver } = await import('./receiver.js');
    const { name, events: types } = settings;
    // Nothing is sent until the last step is stored. That is what stops a replica that has been replaced.
    const save = (record: WebhookRecord): Promise<void> => outlastingStore(() => cursors.save(name, record));
    const own = { ...parts, name, types, backOff, save, receiver: openReceiver(settings) };
    return outlastingStore(async () => {
      const stored = (await cursors.all()).find((webhook) => webhook.name === name);
      await new Delivery(own, stored?.record ?? fresh).run(stored?.restores ?? 0);
    });
  }

  const names = webhooks.map(({ name }) => name);
  await outlastingStore(() => cursors.keepOnly(names, fresh)).catch(() => {});
  await Promise.allSettled(webhooks.map(deliver));
}
