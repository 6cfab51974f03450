import { printable } from '../core/model/printable.js';
import { asCsv, asTable, type Listing } from '../inspect/reports/listing.js';
import { asMarkdown, asText, type Answer } from '../inspect/reports/report.js';
import { writeOut } from './program.js';

export interface PrintFlags {
  json?: boolean;
  csv?: boolean;
  format?: 'text' | 'markdown';
}

export function asJson(data: unknown): string {
  return `${JSON.stringify(data, null, 2)}\n`;
}

/** A reader that leaves early, such as `head`, changes nothing. */
export async function print(text: string): Promise<void> {
  try {
    await writeOut(text);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}

/** Prints an answer as data or as a report, and sets the exit code by it. */
export async function printAnswer(
  { json, format }: PrintFlags,
  { data, report, ok, unfinished, error }: Answer,
): Promise<void> {
  const render = format === 'markdown' ? asMarkdown : asText;
  await print(json ? asJson(data) : render(report));
  if (!ok) process.exitCode = unfinished ? 3 : 1;
  if (error) throw error;
}

/** Notes and progress go to stderr, so that a pipe or a file gets only the answer. */
export function tell(line: string): void {
  console.error(printable(line));
}

export async function printListing({ json, csv }: PrintFlags, listing: Listing): Promise<void> {
  await print(json ? asJson(listing.data) : csv ? asCsv(listing) : asTable(listing));
  for (const note of listing.notes) tell(note);
}
