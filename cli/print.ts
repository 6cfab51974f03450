import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { asMarkdown, asText, type Report } from '../inspect/reports/report.js';

interface Form {
  json?: boolean;
  format?: string;
}

/** Prints a result as data or as a report. A reader that leaves early, such as `head`, changes nothing. */
export async function print({ json, format }: Form, data: unknown, report: Report): Promise<void> {
  const render = format === 'markdown' ? asMarkdown : asText;
  try {
    await pipeline(Readable.from([json ? `${JSON.stringify(data, null, 2)}\n` : render(report)]), process.stdout);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}
