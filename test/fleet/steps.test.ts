import { expect, it } from 'vitest';
import { atOnce, sorting, stepwise } from '../../fleet/steps.js';

it('sorts a long list with pauses, and keeps equal items in their order', () => {
  const items = Array.from({ length: 20_001 }, (_, at) => ({ at, rank: (at * 7919) % 101 }));
  const compare = (a, b) => a.rank - b.rank;
  expect(sorting(items, compare).next().done).toBe(false);
  expect(atOnce(sorting(items, compare)).map(({ at }) => at)).toEqual(items.toSorted(compare).map(({ at }) => at));
});

it('does long work once, even if one caller needs it at once while another has paused in it', () => {
  const done = [];
  const work = stepwise(function* () {
    for (const part of [1, 2, 3]) yield void done.push(part);
    return { done };
  });
  const key = {};
  const paused = work.steps(key);
  paused.next();
  expect(done).toEqual([1]);
  expect(work(key)).toBe(atOnce(paused));
  expect(done).toEqual([1, 2, 3]);
});
