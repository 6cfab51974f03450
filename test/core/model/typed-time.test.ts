import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { LOCAL, localTimeText, readTypedTime, UTC } from '../../../core/model/typed-time.js';

const NOW = Date.parse('2026-12-29T12:00:00Z');

function read(zone: string, text: string) {
  vi.stubEnv('TZ', zone);
  return readTypedTime(text, LOCAL, NOW).toISOString();
}

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['2026-12-22 03:00', '2026-12-21T18:00:00.000Z'],
  ['2026-12-22T3:00:07.5', '2026-12-21T18:00:07.500Z'],
  ['2026-12-22', '2026-12-21T15:00:00.000Z'],
  ['2026-12-22T03:00:00.123456789Z', '2026-12-22T03:00:00.123Z'],
  ['2026-12-22 03:00:00 UTC', '2026-12-22T03:00:00.000Z'],
  ['2026-12-22 03:00 -0330', '2026-12-22T06:30:00.000Z'],
  ['2h', '2026-12-29T10:00:00.000Z'],
  [' 1d30m ago', '2026-12-28T11:30:00.000Z'],
])('in Seoul, %s is %s', (text, time) => expect(read('Asia/Seoul', text)).toBe(time));

test('the pages read a time in UTC, wherever the browser is', () => {
  vi.stubEnv('TZ', 'Asia/Seoul');
  expect(readTypedTime('2026-12-22 03:00', UTC).toISOString()).toBe('2026-12-22T03:00:00.000Z');
});

test.each([
  ['2026-10-25 02:30', 'Say which: "2026-10-25 02:30:00+02:00" or "2026-10-25 02:30:00+01:00"'],
  ['2026-03-29 02:30', 'the clocks went forward over it'],
  ['2026-02-30', 'not on the calendar'],
  ['2026-12-22 24:00', 'not on the calendar'],
  ['12/11/2026', 'is not a time such as'],
  ['2026', 'is not a time such as'],
  ['99999999999d', 'is not a time such as'],
  ['', 'is not a time such as'],
])('in Berlin, "%s" is refused', (text, message) => expect(() => read('Europe/Berlin', text)).toThrow(message));

test('a printed time can be typed again', () => {
  const zones = fc.constantFrom('Europe/Berlin', 'America/St_Johns', 'Australia/Lord_Howe', 'UTC');
  fc.assert(
    fc.property(zones, fc.integer({ min: 1e12, max: NOW }), (zone, time) => {
      vi.stubEnv('TZ', zone);
      expect(readTypedTime(localTimeText(time)).getTime()).toBe(time);
    }),
  );
});
