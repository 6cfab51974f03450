import { DatabaseSync } from '@photostructure/sqlite';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { like } from '../../../terraboard-api/history/like.js';

test("it agrees with a database's LIKE, and every match holds its literals", () => {
  const database = new DatabaseSync(':memory:');
  database.exec('pragma case_sensitive_like = on');
  const oracle = database.prepare("select ? like '%' || ? || '%' escape '\\' as matches");
  const from = (units: string[], maxLength: number) => fc.string({ unit: fc.constantFrom(...units), maxLength });
  const plain = ['a', 'a', 'A', '.', '(', '\n', '😀', '%', '_'];
  fc.assert(
    fc.property(from([...plain, '\\'], 10), from([...plain, '\\%', '\\_', '\\\\', '\\a'], 4), (text, pattern) => {
      const { test: matches, literals } = like(pattern);
      expect(matches(text)).toBe(oracle.get(text, pattern).matches === 1);
      expect(!matches(text) || literals.every((literal) => text.includes(literal))).toBe(true);
    }),
    { numRuns: 3000 },
  );
  database.close();
});

test('a backslash at the end stands for itself', () => {
  expect(['c:\\', 'c:'].map(like(':\\').test)).toEqual([true, false]);
});

test('a pattern that would backtrack for ever ends', () => {
  expect(like(`${'a%'.repeat(1000)}b`).test('a'.repeat(1_000_000))).toBe(false);
});
