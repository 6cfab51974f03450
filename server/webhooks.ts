// Gives the webhooks the journal's events and a place in the store, and shows how they are doing.
import type { Registry } from 'prom-client';
import type { Events } from '../automation/webhooks/deliver.js';
import { webhookFindings } from '../automation/webhooks/findings.js';
import { attemptCounter, registerWebhookMetrics } from '../automation/webhooks/metrics.js';
import type { WebhookSettings } from '../automation/webhooks/settings.js';
import { deliverWebhooks, type Cursors } from '../automation/webhooks/webhooks.js';
import type { MoreFindings } from '../core/model/findings.js';
import type { EventPage } from '../core/model/journal.js';
import type { StoredWebhook } from '../core/model/webhooks.js';
import { waitAtMost, withTimeout } from '../core/net/wait.js';
import type { EventFeed } from '../terraboard-api/journal/feed.js';
import type { SyncParts, Term } from '../terraboard-api/sync/context.js';
import type { Duty } from '../terraboard-api/sync/replica.js';

/** How often the cursor of a webhook is moved past events that it does not want. */
const WAIT_MS = 60_000;
/** Findings and metrics must answer while the store is slow or down. They then show what it last said. */
const STORE_PATIENCE_MS = 500;

export interface Webhooks {
  readonly duty: Duty;
  readonly findings: MoreFindings;
  readonly registerMetrics: (registry: Registry) => void;
}

function eventsOf(feed: EventFeed, signal: AbortSignal): Events {
  // The feed may take seconds to catch up, which must not hold up the end of a term.
  const ask = async (page: () => Promise<{ json: string }>): Promise<EventPage> =>
    JSON.parse((await withTimeout(page, Infinity, signal)).json) as EventPage;
  return {
    read: (question) => ask(() => feed.page({ ...question, order: 'asc' })),
    next: (question) => ask(() => feed.nextPage({ ...question, order: 'asc' }, AbortSignal.timeout(WAIT_MS))),
  };
}

export function cursorsOf({ store, term }: Pick<Term, 'store' | 'term'>): Cursors {
  return {
    keepOnly: (names, record) => store.keepOnlyWebhooks(term, names, record),
    all: () => store.webhooks(),
    save: (name, record) => store.saveWebhook(term, name, record),
  };
}

export function openWebhooks(settings: readonly WebhookSettings[], { store }: SyncParts, feed: EventFeed): Webhooks {
  const attempts = attemptCounter();
  const count = (webhook: string, result: string): void => attempts.inc({ webhook, result });
  let known: StoredWebhook[] = [];
  let asking: Promise<unknown> | undefined;

  async function stored(): Promise<StoredWebhook[]> {
    if (settings.length === 0) return [];
    asking ??= store
      .webhooks()
      .then(
        (all) => (known = all.filter(({ record }) => record.absentSince === undefined)),
        () => {},
      )
      .finally(() => (asking = undefined));
    await waitAtMost(STORE_PATIENCE_MS, asking);
    return known;
  }

  return {
    duty(term) {
      const { log, signal } = term;
      return deliverWebhooks(settings, {
        events: eventsOf(feed, signal),
        cursors: cursorsOf(term),
        count,
        log,
        signal,
      });
    },
    findings: async (only) => (only ? [] : (await stored()).flatMap((each) => webhookFindings(each, Date.now()))),
    registerMetrics(registry) {
      registry.registerMetric(attempts);
      registerWebhookMetrics(registry, stored);
    },
  };
}
