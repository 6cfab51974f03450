import { pino, stdSerializers, stdTimeFunctions, type Logger } from 'pino';
import { printable } from '../model/printable.js';

export type Log = Logger;

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export const LOG_FORMATS = ['text', 'json'] as const;

export interface LogSettings {
  readonly level?: (typeof LOG_LEVELS)[number];
  readonly format?: (typeof LOG_FORMATS)[number];
}

interface Entry {
  time: string;
  level: string;
  msg?: string;
  err?: unknown;
}

/** Later lines are indented, so that none can pass for an entry of its own. */
export function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n    ');
}

function asText(json: string): string {
  const { time, level, msg = '', err, ...fields } = JSON.parse(json) as Entry;
  const pairs = Object.entries(fields).map(([key, value]) => {
    const bare = typeof value === 'string' && /^[^\s"=]+$/.test(value);
    return ` ${key}=${bare ? value : JSON.stringify(value)}`;
  });
  const cause = err === undefined ? '' : `\n${(err as { stack?: string } | null)?.stack ?? JSON.stringify(err)}`;
  return `${time} ${level.toUpperCase().padEnd(5)} ${printableLines(msg + pairs.join('') + cause)}\n`;
}

/** Clients attach whole requests to their errors, credentials included, so only these parts are kept. */
function serializeError(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const { type, message, stack } = stdSerializers.err(error);
  return { type, message, stack };
}

export function createLog(
  { level = 'info', format = 'text' }: LogSettings = {},
  output: { write(line: string): unknown } = process.stderr,
): Log {
  return pino(
    {
      level,
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: serializeError },
    },
    { write: (line) => void output.write(format === 'json' ? line : asText(line)) },
  );
}
