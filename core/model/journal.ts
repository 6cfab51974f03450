// The fleet's events, as the journal tells them. Times are RFC 3339, in UTC.
// journal-schemas.ts documents them; the types are written out so that the client's declarations need no schema library.
import type { Json, Scrape, TextMap } from './declaration.js';

export const EVENT_TYPES = [
  'host.added',
  'host.changed',
  'host.removed',
  'application.added',
  'application.changed',
  'application.removed',
] as const;

export type EventType = (typeof EVENT_TYPES)[number];

type OneValue = string | TextMap<string | number | Scrape | Json>;

/**
 * Null if the field is not set. A list field is the sorted items of all the declarations. Any other is its value, or a
 * list of the values if the declarations differ.
 */
export type FieldValue = OneValue | readonly OneValue[] | null;

export interface FieldChange {
  field: string;
  before: FieldValue;
  after: FieldValue;
}

interface EventDetails {
  /** Opaque, and never reused. It is also a cursor for `since`. */
  id: string;
  /** When the change was first served. */
  time: string;
  /** Null if it has none, or several. */
  environment: string | null;
  /** The id of the state whose change caused it; else of the state that declares it, and then `serial` is null. */
  state: string;
  serial: number | null;
  /** Who held the lock, or whom the backend names as the author. Null if that is not known. */
  who: string | null;
  /** An addition has every field that is set, with `before` null. A removal has them with `after` null. */
  changes: FieldChange[];
}

export interface HostEvent extends EventDetails {
  type: Extract<EventType, `host.${string}`>;
  host: string;
  application?: never;
}

export interface ApplicationEvent extends EventDetails {
  type: Extract<EventType, `application.${string}`>;
  /** `project/service/application` */
  application: string;
  host?: never;
}

export type FleetEvent = HostEvent | ApplicationEvent;

/** The answer of `GET /api/events`. */
export interface EventPage {
  events: FleetEvent[];
  /** Give it as `since`, with the same `order`, for what follows. */
  next: string;
}

/** The form of `next` and of an event's id: a revision's number, its nonce and, for an event, a tag. */
export const CURSOR = /^(\d{1,15})-([\da-f]{12})(?:-([\da-f]{12}))?$/;
