// The schemas that document journal.ts's types.
import { z } from 'zod';
import { EVENT_TYPES, type EventPage, type FieldValue } from './journal.js';

const time = z.iso.datetime();
const who = z.string().nullable().describe('Who held the lock, or whom the backend names as the author.');

const value = z
  .unknown()
  .describe('Null if it is not set. Where declarations differ, a list of their values.') as z.ZodType<FieldValue>;

const details = {
  id: z.string().describe('Opaque, and never reused. It is also a cursor for `since`.'),
  time: time.describe('When the change was first served.'),
  environment: z.string().nullable().describe('Null if it has none, or several.'),
  state: z.string().describe('The state whose change caused it; else the one that declares it, with a null `serial`.'),
  serial: z.number().nullable(),
  who,
  changes: z.array(z.object({ field: z.string(), before: value, after: value })),
};

const eventType = z.enum(EVENT_TYPES);

const fleetEvent = z.union([
  z.object({ type: eventType.extract(['host.added', 'host.changed', 'host.removed']), host: z.string(), ...details }),
  z.object({
    type: eventType.extract(['application.added', 'application.changed', 'application.removed']),
    application: z.string().describe('`project/service/application`'),
    ...details,
  }),
]);

export const eventPage = z.object({
  events: z.array(fleetEvent),
  next: z.string().describe('Give it as `since`, with the same `order`, for what follows.'),
}) satisfies z.ZodType<EventPage>;
