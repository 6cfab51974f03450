// A list of JSON objects, in which neighbours of one shape are written once, with a column for each member that differs.
// The hosts of an application differ in a few members, so a restart parses less than half the text.
import { isObject, shallowEqual } from '../../core/model/values.js';

const ROWS_PER_LINE = 2000;

type Row = Record<string, unknown>;

/** What the rows after the first have under a name: a value each, or objects that differ only in these columns. */
type Column = { name: string; values: unknown[] } | { name: string; columns: Column[] };

/** A row with no such neighbour stands for itself. */
type Run = Row | [first: Row, others: number, columns: Column[]];

/** The same names in the same order, at every depth. What JSON would leave out matches nothing. */
function sameShape(a: unknown, b: unknown): boolean {
  if (!isObject(a) || !isObject(b)) return !isObject(a) && !isObject(b) && a !== undefined && b !== undefined;
  const names = Object.keys(a);
  let at = 0;
  for (const name in b) if (name !== names[at++] || !sameShape(a[name], b[name])) return false;
  return at === names.length;
}

function columnsOf(first: Row, others: readonly Row[]): Column[] {
  const found: Column[] = [];
  for (const name in first) {
    const value = first[name];
    if (others.every((row) => shallowEqual(row[name], value))) continue;
    const values = others.map((row) => row[name]);
    if (!isObject(value)) {
      found.push({ name, values });
      continue;
    }
    const columns = columnsOf(value, values as Row[]);
    if (columns.length > 0) found.push({ name, columns });
  }
  return found;
}

function runsOf(rows: readonly object[]): Run[] {
  const runs: Run[] = [];
  for (let start = 0, end = 1; start < rows.length; start = end++) {
    while (end < rows.length && sameShape(rows[start], rows[end])) end++;
    const [first, others] = [rows[start] as Row, rows.slice(start + 1, end) as Row[]];
    runs.push(others.length === 0 ? first : [first, others.length, columnsOf(first, others)]);
  }
  return runs;
}

/** A long list has several lines, each a JSON array, so that its reader can let others run between them. */
export function stringifyRows(rows: readonly object[]): string {
  const lines: string[] = [];
  for (let at = 0; at === 0 || at < rows.length; at += ROWS_PER_LINE) {
    lines.push(JSON.stringify(runsOf(rows.slice(at, at + ROWS_PER_LINE))));
  }
  return lines.join('\n');
}

function rowAt(position: number, first: Row, columns: readonly Column[]): Row {
  const row = { ...first };
  for (const column of columns) {
    const { name } = column;
    row[name] = 'values' in column ? column.values[position] : rowAt(position, first[name] as Row, column.columns);
  }
  return row;
}

/** Neighbours share what they have in common, so copy a row before changing it. */
export function* parseRows(text: string): Generator<object> {
  for (const line of text.split('\n')) {
    for (const run of JSON.parse(line) as Run[]) {
      const [first, others, columns] = Array.isArray(run) ? run : [run, 0, []];
      yield first;
      for (let position = 0; position < others; position++) yield rowAt(position, first, columns);
    }
  }
}
