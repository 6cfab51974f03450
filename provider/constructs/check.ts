// Checks a declaration's literal values by the rules that the provider and the reader use.
import type { Kind, TextMap } from '../../core/model/declaration.js';
import { formatPath, readFields, UNKNOWN } from '../../core/model/read-fields.js';
import { argument } from './hcl.js';
import type { Library, Resolvable } from './library.js';
import { parseValue, type Value } from './values.js';

/** A key that is a token goes by a stand-in, so that its value is still checked. */
function keyText(key: Value): string {
  return key.type === 'literal' ? String(key.value) : argument(key);
}

function known(value: Value): unknown {
  switch (value.type) {
    case 'literal':
      return value.value;
    case 'list':
      return value.items.map((item) => known(item.value));
    case 'map':
      return Object.fromEntries(value.entries.flatMap(({ key, value }) => (key ? [[keyText(key), known(value)]] : [])));
    default:
      return UNKNOWN;
  }
}

function hasUnknownKeys(value: Value | undefined): boolean {
  return value?.type === 'map' && value.entries.some(({ key }) => key?.type !== 'literal');
}

/** One message for each bad value. */
export function checkFields(library: Library, kind: Kind, fields: TextMap<unknown>): string[] {
  const numbers = new Map<Resolvable, number>();
  function standIn(token: Resolvable): Value {
    if (!numbers.has(token)) numbers.set(token, numbers.size + 1);
    return { type: 'expression', code: `token${numbers.get(token)}` };
  }

  const values = new Map(Object.entries(fields).map(([name, field]) => [name, parseValue(library, field, standIn)]));
  const input = Object.fromEntries([...values].map(([name, value]) => [name, known(value)]));
  // `scrape` can be held to the keys of `metrics` only if the keys of both are known.
  const open = hasUnknownKeys(values.get('metrics')) || hasUnknownKeys(values.get('scrape'));
  const readings = open
    ? [
        { ...input, scrape: UNKNOWN },
        { ...input, metrics: UNKNOWN },
      ]
    : [input];
  const problems = readings.flatMap((reading) => readFields(kind, reading).problems);
  return [...new Set(problems.map(({ path, message }) => `${formatPath(path)}: ${message}`))];
}
