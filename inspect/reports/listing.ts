// What commands print as rows: a table for a terminal, or CSV for a spreadsheet.
import { printable } from '../../core/model/printable.js';

type Row = readonly (string | number | null | undefined)[];

export interface Listing {
  /** For `--json`. */
  readonly data: unknown;
  readonly columns: readonly string[];
  readonly rows: readonly Row[];
  /** How many there are, and what may be missing. */
  readonly notes: readonly string[];
}

/** A longer cell pushes only its own row aside. */
const WIDEST_COLUMN = 60;

/** A terminal gives these two columns each. */
const WIDE = /[\p{Script=Hangul}\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu;

/** Where a spreadsheet would begin a formula. In much of Europe it also splits cells at a semicolon. */
const FORMULA = /(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;

function cellsOf(row: Row): string[] {
  return row.map((cell) => printable(String(cell ?? '')));
}

function widthOf(text: string): number {
  return text.length + (text.match(WIDE)?.length ?? 0);
}

/** No cell is blank, so that the eye, and `awk`, keep their place. */
export function asTable({ columns, rows }: Listing): string {
  if (rows.length === 0) return '';
  const heading = columns.map((name) => name.toUpperCase());
  const lines = [heading, ...rows.map((row) => cellsOf(row).map((cell) => cell || '-'))];
  const widths = columns.map((_, at) =>
    lines.reduce((widest, cells) => Math.min(Math.max(widest, widthOf(cells[at] ?? '')), WIDEST_COLUMN), 0),
  );
  const padded = (cell: string, at: number): string =>
    cell + ' '.repeat(Math.max(0, (widths[at] ?? 0) - widthOf(cell)));
  return lines.map((cells) => `${cells.map(padded).join('  ').trimEnd()}\n`).join('');
}

function csvCell(cell: string): string {
  const text = cell.replace(FORMULA, "$1'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function asCsv({ columns, rows }: Listing): string {
  return [columns, ...rows].map((row) => `${cellsOf(row).map(csvCell).join(',')}\n`).join('');
}
