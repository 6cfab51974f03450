// Delivers one webhook's events: in order, one at a time, and each until the receiver accepts it.
import { randomUUID } from 'node:crypto';
import { ApiError, messageOf } from '../../core/model/errors.js';
import type { EventPage, EventType } from '../../core/model/journal.js';
import type { WebhookRecord } from '../../core/model/webhooks.js';
import { backOffMs, retry, type BackOff } from '../../core/net/retry.js';
import type { Log } from '../../core/server/log.js';
import { cloudEventOf, noticeOf, type CloudEvent } from './cloud-events.js';

const EVENTS_AT_ONCE = 100;
/** One lost request is not worth a finding. */
const FAILURES_TO_REPORT = 3;
const LONGEST_RETRY_AFTER_MS = 3_600_000;

export class Declined extends Error {
  constructor(
    message: string,
    /** From `Retry-After`; 0 without it. */
    readonly retryAfterMs: number,
  ) {
    super(message);
  }
}

export interface Receiver {
  /** Resolves once the receiver has answered 2xx. */
  deliver(event: CloudEvent, signal: AbortSignal): Promise<void>;
  /** Shows that its server answers, with a request that goes to another path and holds no event and no token. */
  probe(): Promise<string>;
}

export interface EventQuestion {
  readonly since?: string;
  /** Only events at or after this time. */
  readonly from?: number;
  readonly type?: readonly EventType[];
  readonly limit: number;
}

/** Oldest first. A cursor that the store cannot continue is an `ApiError` with the status 410. */
export interface Events {
  read(question: EventQuestion): Promise<EventPage>;
  /** Waits a while for an event. An empty page still has a later cursor, if other events have passed. */
  next(question: EventQuestion): Promise<EventPage>;
}

export interface Delivering {
  readonly name: string;
  readonly types: readonly EventType[] | undefined;
  readonly receiver: Receiver;
  readonly events: Events;
  /** Resolves only when the store has taken it from the replica that syncs. */
  readonly save: (record: WebhookRecord) => Promise<void>;
  readonly count: (webhook: string, result: 'accepted' | 'failed') => void;
  readonly backOff: BackOff;
  readonly log: Log;
  readonly signal: AbortSignal;
}

export class Delivery {
  constructor(
    private readonly parts: Delivering,
    private record: WebhookRecord,
  ) {}

  /** It ends only by throwing: the signal aborted, or the events cannot be read. */
  async run(restores: number): Promise<never> {
    if (restores > this.record.restores) await this.noteGap('the store was restored or copied', { restores });
    for (;;) {
      this.parts.signal.throwIfAborted();
      const { gap } = this.record;
      if (gap && !gap.told) await this.send(noticeOf(gap), { gap: { ...gap, told: true } });
      const page = await this.nextPage();
      if (page) await this.sendPage(page);
    }
  }

  private async nextPage(): Promise<EventPage | undefined> {
    const { events, types } = this.parts;
    const { cursor, time, first } = this.record;
    const question = { type: types, limit: EVENTS_AT_ONCE };
    try {
      if (cursor) return await events.next({ ...question, since: cursor });
      const page = await events.read({ ...question, from: time });
      if (first) await events.read({ since: first, limit: 0 });
      else if (page.events[0]) await this.update({ first: page.events[0].id });
      return page;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 410)) throw error;
      // Going on by time repeats no old removal, and loses nothing that the store still has.
      await this.noteGap('the store no longer has the events that were due', { cursor: undefined, first: undefined });
      return undefined;
    }
  }

  private async sendPage({ events, next }: EventPage): Promise<void> {
    for (const event of events) {
      await this.send(cloudEventOf(event), { cursor: event.id, time: Date.parse(event.time), first: undefined });
    }
    // Retention would overtake the cursor of a webhook that wants only rare events.
    if (next !== this.record.cursor) await this.update({ cursor: next, first: undefined, failing: undefined });
  }

  private async send(event: CloudEvent, afterwards: Partial<WebhookRecord>): Promise<void> {
    const { name, receiver, count, backOff, log, signal } = this.parts;
    const since = this.record.failing?.since ?? Date.now();
    let failures = 0;
    const attempt = async (): Promise<void> => {
      try {
        await receiver.deliver(event, signal);
      } catch (error) {
        signal.throwIfAborted();
        count(name, 'failed');
        if (++failures >= FAILURES_TO_REPORT) await this.noteFailure(since, messageOf(error));
        throw error;
      }
    };
    const asked = (error: unknown): number =>
      error instanceof Declined ? Math.min(error.retryAfterMs, LONGEST_RETRY_AFTER_MS) : 0;
    await retry(attempt, (_, error) => Math.max(backOffMs(backOff, failures), asked(error)), signal);
    count(name, 'accepted');
    if (this.record.failing) log.info(`the webhook ${name} delivers again`);
    await this.update({ ...afterwards, failing: undefined });
  }

  private async noteFailure(since: number, error: string): Promise<void> {
    if (error === this.record.failing?.error) return;
    this.parts.log.warn(`the webhook ${this.parts.name} cannot deliver: ${error}`);
    await this.update({ failing: { since, error } });
  }

  private async noteGap(reason: string, change: Partial<WebhookRecord>): Promise<void> {
    const { gap: earlier, time } = this.record;
    const after = earlier && !earlier.told ? earlier.after : time;
    this.parts.log.warn(`the receiver of the webhook ${this.parts.name} may have missed events: ${reason}`);
    await this.update({ ...change, gap: { id: randomUUID(), at: Date.now(), after, reason, told: false } });
  }

  private async update(change: Partial<WebhookRecord>): Promise<void> {
    const record = { ...this.record, ...change };
    await this.parts.save(record);
    this.record = record;
  }
}
