import { expect, test } from 'vitest';
import { asCsv, asTable } from '../../inspect/reports/listing.js';

const listing = (...rows: (string | null)[][]) => ({ data: null, columns: ['a', 'b'], rows, notes: [] });

test.each([
  ['=1+1', "'=1+1"],
  [' @SUM(A1)', "' @SUM(A1)"],
  ['-2', "'-2"],
  ['+cmd|"x",y', `"'+cmd|""x"",y"`],
  ['a;=1+1', `"a;'=1+1"`],
  ['\t=1\n=2', '\\u0009=1\\u000a=2'],
  ['web-01=x', 'web-01=x'],
])('in CSV, %j stays text', (cell, written) => expect(asCsv(listing([cell, null]))).toBe(`a,b\n${written},\n`));

test('a table lines up in a terminal, and no cell can move its cursor', () => {
  expect(asTable(listing(['서울', '\x1b[2J'], ['busan', null]))).toBe('A      B\n서울   \\u001b[2J\nbusan  -\n');
});
