import type { ApplicationFields } from '../core/model/declaration.js';
import { textMap } from '../core/model/read-fields.js';
import { compareText, isObject } from '../core/model/values.js';
import { memoise } from './collections.js';

/** The same text for equal JSON, in which the order of a list counts and that of keys does not. */
export function exactKey(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(exactKey).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${exactKey(item)}`);
  return `{${entries.sort(compareText).join()}}`;
}

function sameExactly(a: unknown, b: unknown): boolean {
  return a === b || exactKey(a) === exactKey(b);
}

/** The fields in which the order of a list counts. */
const ORDERED = new Set(['vars', 'order']);

function sameField(name: string, a: unknown, b: unknown): boolean {
  return ORDERED.has(name) ? sameExactly(a, b) : sameValue(a, b);
}

/** Equality of fields and their values. The order of a list means nothing, unless its field is `ORDERED`. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && common(a, b).length === a.length;
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameField(key, a[key], b[key]));
}

/** The same text for values that are the same by `sameValue`. */
export function valueKey(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(valueKey).sort(compareText).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(
    ([key, item]) => `${JSON.stringify(key)}:${ORDERED.has(key) ? exactKey(item) : valueKey(item)}`,
  );
  return `{${entries.sort(compareText).join()}}`;
}

/** Members often share their fields, so it is made once for all of them. */
export const fieldsKey = memoise((fields: ApplicationFields) => valueKey(fields));

function common(a: readonly unknown[], b: readonly unknown[]): unknown[] {
  const others = new Set(b);
  return a.filter((item) => others.has(item));
}

function agreedValue(a: unknown, b: unknown): unknown {
  if (Array.isArray(a) && Array.isArray(b)) {
    const items = common(a, b);
    return items.length > 0 ? items : undefined;
  }
  if (isObject(a) && isObject(b)) return textMap(Object.entries(a).filter(([key, item]) => sameExactly(item, b[key])));
  return a === b ? a : undefined;
}

/** Each field, list item and map entry that two declarations of one name both have. */
export function agreement<Fields extends object>(a: Fields, b: Fields): Fields {
  const agreed: Record<string, unknown> = {};
  for (const [name, own] of Object.entries(a)) {
    const other = b[name as keyof Fields];
    const value = name === 'order' && !sameExactly(own, other) ? undefined : agreedValue(own, other);
    if (value !== undefined) agreed[name] = value;
  }
  return agreed as Fields;
}

/** The names of the fields in which declarations differ. */
export function differingFields<Fields extends object>([first, ...others]: readonly Fields[]): string[] {
  const names = new Set([first, ...others].flatMap((fields) => Object.keys(fields ?? {}) as (keyof Fields & string)[]));
  return [...names].filter((name) => others.some((other) => !sameField(name, first?.[name], other[name])));
}
