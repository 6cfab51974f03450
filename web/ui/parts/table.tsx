import type { ComponentChildren, JSX } from 'preact';
import './table.css';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** `tight` never wraps. `number` is tight and at the right. */
  fit?: 'tight' | 'number';
  /** Left out on a phone, where the row's own page tells it. */
  spare?: boolean;
}

interface Props<Row> {
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  /** So that focus stays on its row while others come and go. */
  keyOf: (row: Row) => string | number;
  /** Neighbouring rows with one name come under one heading. */
  sections?: { name: (row: Row) => string; heading: (row: Row) => ComponentChildren };
}

function runsOf<Row>(rows: readonly Row[], nameOf: (row: Row) => string): [Row, ...Row[]][] {
  const runs: [Row, ...Row[]][] = [];
  for (const row of rows) {
    const last = runs.at(-1);
    if (last && nameOf(last[0]) === nameOf(row)) last.push(row);
    else runs.push([row]);
  }
  return runs;
}

export function Table<Row>({ columns, rows, keyOf, sections }: Props<Row>): JSX.Element | null {
  if (rows.length === 0) return null;
  const nameOf = sections?.name ?? ((): string => '');
  return (
    <div class="table-frame">
      <table class="table">
        <thead>
          <tr>
            {columns.map(({ title, fit }) => (
              <th key={title} scope="col" class={fit}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        {runsOf(rows, nameOf).map((run) => (
          <tbody key={sections && `${nameOf(run[0])} ${keyOf(run[0])}`}>
            {sections && (
              <tr class="table-section">
                <th scope="rowgroup" colSpan={columns.length}>
                  {sections.heading(run[0])}
                </th>
              </tr>
            )}
            {run.map((row) => (
              <tr key={keyOf(row)}>
                {columns.map(({ title, cell, fit, spare }) => (
                  <td key={title} class={fit} data-title={title} data-spare={spare}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </div>
  );
}
