// The arguments and flags that several commands take.
import { parseDuration } from '../core/model/duration.js';
import { ApiError, messageOf, UsageError } from '../core/model/errors.js';
import type { Filter } from '../fleet/filter.js';
import { readFilter } from '../fleet/query.js';

const MAX_TIMEOUT_MS = 24 * 86_400_000;

export function splitPair(text: string): [name: string, value: string | undefined] {
  const mark = text.indexOf('=');
  return mark < 0 ? [text.trim(), undefined] : [text.slice(0, mark).trim(), text.slice(mark + 1).trim()];
}

/** Each `--filter NAME=VALUE`: to apply here, and as the query that asks a server for the same. */
export function readFilters(texts: readonly string[] = []): { filter: Filter; query: Record<string, string[]> } {
  const given = new URLSearchParams(texts.map(splitPair).map(([name, value = '']) => [name, value]));
  try {
    const query = Object.fromEntries([...given.keys()].map((name) => [name, given.getAll(name)]));
    return { filter: readFilter(given), query };
  } catch (error) {
    throw new UsageError(`--filter takes NAME=VALUE: ${error instanceof ApiError ? error.details : messageOf(error)}`);
  }
}

/** People paste a target or an `instance` label from Prometheus. */
export function withoutPort(text: string): string {
  const [, inBrackets, beforePort] = /^(?:\[(.+)\](?::\d+)?|([^:]+):\d+)$/.exec(text) ?? [];
  return inBrackets ?? beforePort ?? text;
}

export function readTimeout(text: string): number {
  const milliseconds = parseDuration(text);
  if (milliseconds && milliseconds <= MAX_TIMEOUT_MS) return milliseconds;
  throw new UsageError(`--timeout must be a duration above zero and at most 24d, such as 30s or 2m, not "${text}"`);
}

export function readLimit(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new UsageError(`--limit must be a whole number from 1 to 999999, not "${text}"`);
}
