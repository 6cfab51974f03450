// Times as people type them and read them.
import { parseDuration } from './duration.js';
import { UsageError } from './errors.js';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

const DATE_AND_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?)? ?(?:(Z|UTC)|([+-])([01]\d|2[0-3]):?([0-5]\d))?$/i;

/** How far a zone's clocks are ahead of UTC at a time, in milliseconds. */
export type Zone = (time: number) => number;

export const LOCAL: Zone = (time) => -new Date(time).getTimezoneOffset() * MINUTE_MS;
export const UTC: Zone = () => 0;

/** As answers and messages give a time: `2026-12-21T18:00:00.000Z`. */
export function timeOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

/** As in `2026-12-22 03:00:00+09:00`. Nothing is rounded, so typing it gives the same instant. */
export function localTimeText(time: string | number, zone: Zone = LOCAL): string {
  const instant = new Date(time).getTime();
  const offset = zone(instant);
  const clock = new Date(instant + offset)
    .toISOString()
    .replace('T', ' ')
    .replace(/(\.000)?Z$/, '');
  return `${clock}${offset < 0 ? '-' : '+'}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
}

/** `clock` is what the zone's clocks showed, counted as if it were UTC. */
function instantOf(text: string, clock: number, zone: Zone): number {
  const offsets = new Set([zone(clock - DAY_MS), zone(clock + DAY_MS)]);
  const [first, second] = [...offsets].map((offset) => clock - offset).filter((time) => time + zone(time) === clock);
  if (first === undefined)
    throw new UsageError(`"${text}" never came in this time zone: the clocks went forward over it`);
  if (second === undefined) return first;
  const choices = `"${localTimeText(first, zone)}" or "${localTimeText(second, zone)}"`;
  throw new UsageError(`"${text}" came twice in this time zone, as the clocks went back. Say which: ${choices}`);
}

/** Reads `2026-12-22 03:00` in `zone`, the same with a zone of its own, or `2h` ago. */
export function readTypedTime(given: string, zone: Zone = LOCAL, now = Date.now()): Date {
  const text = given.trim();
  const agoMs = parseDuration(text.replace(/ ago$/, ''));
  if (agoMs !== undefined && agoMs <= now) return new Date(now - agoMs);

  const [, date, hour = '0', minute = '00', second = '00', fraction = '', utc, sign, hours, minutes] =
    DATE_AND_TIME.exec(text) ?? [];
  if (!date)
    throw new UsageError(
      `"${text}" is not a time such as "2026-12-22 03:00", 2026-12-22T03:00:00Z, or 2h for two hours ago`,
    );
  const written = `${date}T${hour.padStart(2, '0')}:${minute}:${second}.${fraction.padEnd(3, '0').slice(0, 3)}Z`;
  const clock = new Date(written);
  // A Date takes 30 February for a day in March.
  if (clock.toJSON() !== written) throw new UsageError(`"${text}" is not on the calendar or the clock`);
  const own: Zone = () => Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  return new Date(instantOf(text, clock.getTime(), utc ? UTC : sign ? own : zone));
}
