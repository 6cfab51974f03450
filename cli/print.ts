import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { asMarkdown, asText, type Answer } from '../inspect/reports/report.js';

export interface PrintFlags {
  json?: boolean;
  format?: 'text' | 'markdown';
}

export function asJson(data: unknown): string {
  return `${JSON.stringify(data, null, 2)}\n`;
}

/** A reader that leaves early, such as `head`, changes nothing. */
export async function print(text: string): Promise<void> {
  try {
    await pipeline(Readable.from([text]), process.stdout);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}

/** Prints an answer as data or as a report, and sets the exit code by it. */
export async function printAnswer({ json, format }: PrintFlags, { data, report, ok, error }: Answer): Promise<void> {
  const render = format === 'markdown' ? asMarkdown : asText;
  await print(json ? asJson(data) : render(report));
  if (!ok) process.exitCode = 1;
  if (error) throw error;
}
