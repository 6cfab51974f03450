// What a receiver gets: CloudEvents 1.0, in structured mode.
import type { FleetEvent } from '../../core/model/journal.js';
import type { Gap } from '../../core/model/webhooks.js';

export interface CloudEvent {
  readonly specversion: '1.0';
  readonly id: string;
  readonly source: string;
  readonly type: string;
  readonly time: string;
  readonly subject?: string;
  readonly datacontenttype: string;
  readonly data: object;
}

/** Receivers tell duplicates by source and id, so the source is the same on every replica. */
const COMMON = { specversion: '1.0', source: '/kabang', datacontenttype: 'application/json' } as const;

export function cloudEventOf(event: FleetEvent): CloudEvent {
  const { id, type, time } = event;
  return { ...COMMON, id, type: `kabang.${type}`, time, subject: event.host ?? event.application, data: event };
}

export function noticeOf({ id, at, after, reason }: Gap): CloudEvent {
  const data = { after: new Date(after).toISOString(), reason };
  return { ...COMMON, id, type: 'kabang.events.missed', time: new Date(at).toISOString(), data };
}
