import { expect, it, onTestFinished } from 'vitest';
import { followCatalog, type FollowOptions } from '../../fleet/follow.js';
import { hostKeysOf } from '../../fleet/hosts.js';
import { ApiError } from '../../core/model/errors.js';
import type { DiscoveryUpdate } from '../../core/model/resources.js';
import { retryForever } from '../../core/net/retry.js';
import { discoveryOf, discoveryState } from '../support/catalog.js';
import { host } from '../support/states.js';

/** A follower of a feed that answers what the test tells it to. */
function follow(options: Partial<FollowOptions> = {}) {
  const calls: { since: string | undefined; resolve(update: DiscoveryUpdate): void; reject(error: unknown): void }[] =
    [];
  const next = (since: string | undefined, signal: AbortSignal) =>
    new Promise<DiscoveryUpdate>((resolve, reject) => {
      calls.push({ since, resolve, reject });
      signal.onabort = reject;
    });
  const errors: unknown[] = [];
  const follower = followCatalog(
    { next },
    { retry: retryForever({ firstMs: 1, longestMs: 1 }), onError: (error) => errors.push(error), ...options },
  );
  onTestFinished(follower.stop);

  /** Resolves once the follower has asked again, with the revision that it asked from. */
  async function answer(update: DiscoveryUpdate | Error) {
    const asked = calls.length;
    if (update instanceof Error) calls.at(-1)!.reject(update);
    else calls.at(-1)!.resolve(update);
    await expect.poll(() => calls.length, { interval: 2 }).toBe(asked + 1);
    return calls.at(-1)!.since;
  }
  return { ...follower, answer, calls, errors, hosts: () => hostKeysOf(follower.current()) };
}

const FIRST = discoveryOf({ 's/1': [host('a')] });
const SECOND = discoveryOf({ 's/2': [host('b')] }, { revision: '2', full: false });

it('refuses with a 503 that says why, until there is a catalog', async () => {
  const { current, answer, hosts } = follow();
  expect(current).toThrow(expect.objectContaining({ status: 503 }));
  await answer(new ApiError(401, 'Unauthorized', 'wrong token'));
  expect(current).toThrow(expect.objectContaining({ status: 503, details: expect.stringContaining('wrong token') }));
  await answer(SECOND);
  expect(current).toThrow('holds only changes');
  await answer(FIRST);
  expect(hosts()).toEqual(['a']);
});

it('keeps the last good catalog through a failure, even one in the middle of an answer', async () => {
  const { answer, hosts, errors } = follow();
  function* cutOff() {
    yield discoveryState('s/1', []);
    throw new Error('cut off');
  }
  await answer(FIRST);
  expect(await answer(new Error('down'))).toBe('1');
  expect(await answer({ ...SECOND, states: cutOff() })).toBe('1');
  expect([hosts(), errors.length]).toEqual([['a'], 2]);
  expect(await answer(SECOND)).toBe('2');
  expect(hosts()).toEqual(['a', 'b']);
});

it('serves a seed at once, and continues from it', async () => {
  const { answer, hosts, calls } = follow({ seed: FIRST });
  expect([hosts(), calls[0]!.since]).toEqual([['a'], '1']);
  await answer(SECOND);
  expect(hosts()).toEqual(['a', 'b']);
});

it('wakes a waiter for a change and for nothing else', async () => {
  const { answer, changed, current, stop } = follow({ seed: FIRST });
  const waiting = changed(current());
  await answer(discoveryOf([], { full: false }));
  await answer(SECOND);
  expect((await waiting).revision).toBe('2');
  await expect(changed(current(), AbortSignal.abort())).rejects.toThrow('aborted');
  await Promise.all([expect(changed(current())).rejects.toThrow('aborted'), stop()]);
});

it('lets other work run during a large update', async () => {
  const { answer } = follow();
  let othersRan = false;
  let sawOthersRun = false;
  function* states() {
    setImmediate(() => (othersRan = true));
    for (let n = 0; !othersRan && n < 200_000; n++) yield discoveryState(`s/${n}`, [host(`h${n}`)]);
    sawOthersRun = othersRan;
  }
  await answer({ ...FIRST, states: states() });
  expect(sawOthersRun).toBe(true);
});
