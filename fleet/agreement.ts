import type { ApplicationFields } from '../core/model/declaration.js';
import { textMap } from '../core/model/read-fields.js';
import { compareText, isObject } from '../core/model/values.js';
import { memoise } from './collections.js';

/** Equality of fields and their values. The order of a list means nothing. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && common(a, b).length === a.length;
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameValue(a[key], b[key]));
}

/** The same text for values that are the same by `sameValue`. */
export function valueKey(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(valueKey).sort(compareText).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${valueKey(item)}`);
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
  if (isObject(a) && isObject(b)) return textMap(Object.entries(a).filter(([key, item]) => sameValue(item, b[key])));
  return a === b ? a : undefined;
}

/** Each field, list item and map entry that two applications of one name both have. */
export function agreement(a: ApplicationFields, b: ApplicationFields): ApplicationFields {
  const agreed: Record<string, unknown> = {};
  for (const name of Object.keys(a) as (keyof ApplicationFields)[]) {
    const value = agreedValue(a[name], b[name]);
    if (value !== undefined) agreed[name] = value;
  }
  return { project: a.project, service: a.service, application: a.application, ...agreed };
}

/** The names of the fields in which applications differ. */
export function differingFields([first, ...others]: readonly ApplicationFields[]): string[] {
  const names = new Set(
    [first, ...others].flatMap((fields) => Object.keys(fields ?? {}) as (keyof ApplicationFields)[]),
  );
  return [...names].filter((name) => others.some((other) => !sameValue(first?.[name], other[name])));
}
