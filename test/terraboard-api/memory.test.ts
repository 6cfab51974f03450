import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { MemoryBudget } from '../../terraboard-api/memory.js';
import { needRoom, withRoom } from '../../terraboard-api/sources/room.js';

const MIB = 2 ** 20;

/** Reads of states within 1 GiB, each of which goes on until it is ended. */
function readings(usedMib = 200) {
  vi.spyOn(process.memoryUsage, 'rss').mockReturnValue(usedMib * MIB);
  const memory = new MemoryBudget(1024 * MIB);
  const underWay = new Map<string, () => void>();
  function read(name: string, mib: number, stop = new AbortController().signal) {
    return withRoom(
      memory,
      stop,
      async (watched) => needRoom(watched(new AbortController().signal), mib * MIB),
      () => new Promise<void>((resolve) => underWay.set(name, resolve)),
    );
  }
  async function after(ended?: string) {
    if (ended) underWay.get(ended)!();
    if (ended) underWay.delete(ended);
    await nextTurn();
    return [...underWay.keys()];
  }
  return { read, after };
}

test('large states take turns in the order in which they came, and a small one never waits', async () => {
  const { read, after } = readings();
  for (const [name, mib] of Object.entries({ first: 100, second: 200, third: 100, small: 1 })) void read(name, mib);
  expect(await after()).toEqual(['first', 'small']);
  expect(await after('first')).toEqual(['small', 'second']);
  expect(await after('second')).toEqual(['small', 'third']);
});

test.each([
  [200, ['first', 'second']],
  [950, ['first']],
])('with %i MiB in use, %j are read at once', async (usedMib, together) => {
  const { read, after } = readings(usedMib);
  for (const name of ['first', 'second']) void read(name, 4);
  expect(await after()).toEqual(together);
  expect(await after('first')).toEqual(['second']);
});

test('a state that can never have room is refused at once', async () => {
  const { read, after } = readings();
  await expect(read('huge', 257)).rejects.toThrow('larger than 256 MiB, a quarter of the 1024 MiB');
  void read('largest', 256);
  expect(await after()).toEqual(['largest']);
});

test('one that gives up its place in the line holds up no other', async () => {
  const { read, after } = readings();
  const stop = new AbortController();
  void read('first', 100);
  const leaving = read('leaving', 100, stop.signal);
  await after();
  void read('modest', 2);
  expect(await after()).toEqual(['first']);
  stop.abort(new Error('stopped'));
  await expect(leaving).rejects.toThrow('stopped');
  expect(await after()).toEqual(['first', 'modest']);
});
