import fc from 'fast-check';
import { expect, test } from 'vitest';
import { valueChanges } from '../../../terraboard-api/history/changes.js';
import { sortedJson } from '../../../terraboard-api/history/sorted-json.js';
import { parseExact, stringifyExact } from '../../../terraboard-api/state/json.js';

const changes = (before: unknown, after: unknown) => [...valueChanges(before, after)];

test('null, absent and a change of kind are told apart', () => {
  expect(changes({ a: null, b: 1, c: [], d: '1' }, { b: null, c: {}, d: 1, constructor: null })).toStrictEqual([
    { path: ['a'], before: null },
    { path: ['b'], before: 1, after: null },
    { path: ['c'], before: [], after: {} },
    { path: ['constructor'], after: null },
    { path: ['d'], before: '1', after: 1 },
  ]);
});

test('lists are aligned, and an item that changed in place is compared inside', () => {
  expect(changes(['b', 'c', { port: 1 }, 'y', 'z'], ['a', 'b', 'c', { port: 2 }, 'y'])).toStrictEqual([
    { path: [0], after: 'a' },
    { path: [3, 'port'], before: 1, after: 2 },
    { path: [4], before: 'z' },
  ]);
});

test('numbers are compared by every digit, and the order of keys means nothing', () => {
  const [before, after] = [
    '{"a":9007199254740993,"__proto__":9007199254740993}',
    '{"__proto__":9007199254740995,"a":9007199254740993}',
  ];
  expect(stringifyExact(changes(parseExact(before), parseExact(after)))).toBe(
    '[{"path":["__proto__"],"before":9007199254740993,"after":9007199254740995}]',
  );
});

test('long lists with nothing in common are compared by position', () => {
  const list = (start: number) => Array.from({ length: 50_000 }, (_, at) => start + at);
  const found = changes(list(0), list(100_000));
  expect([found.length, found.at(-1)]).toEqual([50_000, { path: [49_999], before: 49_999, after: 149_999 }]);
});

test('there are changes just when values differ, and each new value is where its path says', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(0, 1, null),
      fc.array(tie('value'), { maxLength: 5 }),
      fc.dictionary(fc.constantFrom('a', 'b'), tie('value'), { noNullPrototype: true }),
    ),
  }));
  fc.assert(
    fc.property(value, value, (before, after) => {
      const found = changes(before, after);
      expect(found.length === 0).toBe(sortedJson(before) === sortedJson(after));
      for (const change of found.filter((each) => 'after' in each)) {
        expect(change.path.reduce((inner: any, step) => inner[step], after)).toBe(change.after);
      }
    }),
    { numRuns: 500 },
  );
});
