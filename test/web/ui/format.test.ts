import { expect, test } from 'vitest';
import { formatAge, formatPath, formatTime, webUrl } from '../../../web/ui/text/format.js';

test('ages are rounded down, and a clock that is behind gives none in the future', () => {
  expect([-5000, 59_000, 119_000, 2 * 86_400_000].map(formatAge)).toEqual(['just now', 'just now', '1m ago', '2d ago']);
});

test("a backend's time is shown in UTC, or as it was written", () => {
  expect(formatTime('2025-03-02T18:55:00.123+09:00')).toBe('2025-03-02 09:55:00 UTC');
  expect(formatTime('yesterday')).toBe('yesterday');
});

test('a path tells a position from a key', () => {
  expect(formatPath(['disk', 0, '0', 'a.b', 'size'])).toBe('disk[0]["0"]["a.b"].size');
});

test('only http and https are web addresses', () => {
  const texts = ['HTTPS://ci/1', ' javascript:x', 'javascript://https://ci', '//ci', '/plans', 'http://', 'file:///x'];
  expect(texts.filter(webUrl)).toEqual(['HTTPS://ci/1']);
});
