import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { backOffMs, retry } from '../../../core/net/retry.js';
import { pause, TimeoutError, withTimeout } from '../../../core/net/wait.js';

test('the delay doubles from the first to the longest, however many failures there were', () => {
  const delays = [1, 2, 3, 4, 5000].map((failures) => backOffMs({ firstMs: 100, longestMs: 500 }, failures));
  expect(delays).toEqual([100, 200, 400, 500, 500]);
});

test('jitter takes half to all of the delay', () => {
  const delays = Array.from({ length: 100 }, () => backOffMs({ firstMs: 100, jitter: true }, 2));
  expect(delays.filter((delay) => delay < 100 || delay > 200)).toEqual([]);
  expect(new Set(delays).size).toBeGreaterThan(1);
});

test('the failure that gets no delay is the one that is thrown', async () => {
  let attempts = 0;
  const attempt = () => Promise.reject(new Error(`failure ${++attempts}`));
  await expect(retry(attempt, (failures) => (failures < 3 ? 0 : undefined))).rejects.toThrow('failure 3');
});

test('a stop ends the pause, and no further attempt is made', async () => {
  const stop = new AbortController();
  let attempts = 0;
  const attempt = () => Promise.reject(new Error(`failure ${++attempts}`));
  // Longer than a timer can hold, which would make it fire at once.
  const trying = retry(attempt, () => 2 ** 40, stop.signal);
  await pause(5);
  stop.abort(new Error('stopped'));
  await expect(trying).rejects.toThrow('stopped');
  expect(attempts).toBe(1);
});

test('a time-out tells the operation, and no wait leaves a listener on the signal', async () => {
  const { signal } = new AbortController();
  let told: AbortSignal | undefined;
  await expect(withTimeout((limit) => new Promise(() => (told = limit)), 1, signal)).rejects.toThrow(TimeoutError);
  await pause(1, signal);
  expect([told?.aborted, getEventListeners(signal, 'abort')]).toEqual([true, []]);
});
