import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRows, stringifyRows } from '../../../terraboard-api/store/columns.js';

function objectsOver(names: fc.Arbitrary<string>, leaf: fc.Arbitrary<unknown>) {
  const object = (value: fc.Arbitrary<unknown>) => fc.dictionary(names, value, { maxKeys: 2 });
  return object(fc.oneof(leaf, object(fc.oneof(leaf, object(leaf)))));
}

/** The same shape, with other values here and there. */
function varied(value: any, next: () => unknown) {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return next() ?? value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, varied(member, next)]));
}

test('rows come back as plain JSON would give them, in names, order and values', () => {
  const names = fc.constantFrom('a', 'b', '1', '__proto__', 'constructor', 'values', '');
  const leaf = fc.constantFrom<unknown>(undefined, null, 0, '0', false, '', [], [0], ['0'], [[0]], [{ a: 1 }], [null]);
  fc.assert(
    fc.property(
      fc.array(fc.tuple(objectsOver(names, leaf), fc.nat(3))),
      fc.infiniteStream(fc.option(leaf, { freq: 2 })),
      (kinds, leaves) => {
        const rows = kinds.flatMap(([row, more]) => [
          row,
          ...Array.from({ length: more }, () => varied(row, () => leaves.next().value)),
        ]);
        expect(JSON.stringify([...parseRows(stringifyRows(rows))])).toBe(JSON.stringify(rows));
      },
    ),
    { numRuns: 1000 },
  );
});

test('the stored form, which every later release must read', () => {
  const host = (name: string) => ({ type: 'host', attributes: { name, labels: { a: 'b' } } });
  const stored =
    '[[{"type":"host","attributes":{"name":"a","labels":{"a":"b"}}},2,' +
    '[{"name":"attributes","columns":[{"name":"name","values":["b","c"]}]}]],{"held":true}]';
  const rows = [host('a'), host('b'), host('c'), { held: true }];
  expect(stringifyRows(rows)).toBe(stored);
  expect([...parseRows(stored)]).toEqual(rows);
  expect([...parseRows(JSON.stringify(rows))]).toEqual(rows);
});

test('a long list takes several lines, whatever its own text holds', () => {
  const rows = Array.from({ length: 4001 }, (_, at) => ({ note: `one\n${at}` }));
  const text = stringifyRows(rows);
  expect(text.split('\n')).toHaveLength(3);
  expect([...parseRows(text)]).toEqual(rows);
});
