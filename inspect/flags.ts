// The arguments and flags that several commands take.
import { ApiError, messageOf, UsageError } from '../core/model/errors.js';
import type { Filter } from '../fleet/filter.js';
import { readFilter } from '../fleet/query.js';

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
