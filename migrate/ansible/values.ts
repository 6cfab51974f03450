// A variable's value, with every difference that a play can tell.
import type { Json } from '../../core/model/declaration.js';
import { textMap } from '../../core/model/read-fields.js';
import { compareText, isObject } from '../../core/model/values.js';
import { isTemplate } from '../../core/model/variables.js';
import { memoise } from '../../fleet/collections.js';

export type Entries = readonly (readonly [key: Value, value: Value])[];

export type Value =
  /**
   * `typed` is a number or a boolean, in one spelling. `unsafe` looks like a template but is never run. `verbatim` is
   * YAML that JSON has no type for, such as a date.
   */
  | { readonly kind: 'text' | 'typed' | 'unsafe' | 'vault' | 'verbatim'; readonly text: string }
  | { readonly kind: 'null'; readonly text?: undefined }
  | { readonly kind: 'list'; readonly items: readonly Value[]; readonly text?: undefined }
  | { readonly kind: 'map'; readonly entries: Entries; readonly text?: undefined };

export type Variables = ReadonlyMap<string, Value>;

export const NULL: Value = { kind: 'null' };

export function typed(value: bigint | boolean | string): Value {
  return { kind: 'typed', text: String(value) };
}

/** Always with a point: `2.0` is not `2` in a template, and YAML 1.1 takes `1e+21` for text. */
export function float(value: number): Value {
  if (!Number.isFinite(value)) return { kind: 'verbatim', text: value < 0 ? '-.inf' : value > 0 ? '.inf' : '.nan' };
  return typed(String(value).replace(/^-?\d+(?=e|$)/, '$&.0'));
}

export function integer(written: string, magnitude: (digits: string) => bigint = BigInt): Value {
  const value = magnitude(written.replace(/^[-+]|_/g, ''));
  return typed(written.startsWith('-') ? -value : value);
}

export function unsafe(text: string): Value {
  return { kind: isTemplate(text) ? 'unsafe' : 'text', text };
}

/** How Ansible writes `!unsafe` and `!vault` in JSON. */
export function markedValue(entries: Entries): Value | undefined {
  const [key, value] = entries[0] ?? [];
  if (entries.length > 1 || value?.text === undefined) return undefined;
  if (key?.text === '__ansible_vault') return { kind: 'vault', text: value.text };
  return key?.text === '__ansible_unsafe' ? unsafe(value.text) : undefined;
}

const NUMBER = '__ansible_number';
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*|-?Infinity|NaN)/g;

/** The same JSON, with something else for each number. */
export function replaceNumbers(json: string, replace: (number: Value) => string): string {
  return json.replace(STRING_OR_NUMBER, (match, digits?: string) => {
    if (digits === undefined) return match;
    return replace(/^-?\d+$/.test(digits) ? integer(digits) : float(Number(digits)));
  });
}

/** For `fromJson`, since `JSON.parse` alone would round long integers and take `2.0` for `2`. */
export function parseExactly(json: string): unknown {
  return JSON.parse(replaceNumbers(json, (number) => JSON.stringify({ [NUMBER]: number })));
}

export function fromJson(json: unknown): Value {
  if (typeof json === 'string') return { kind: 'text', text: json };
  if (Array.isArray(json)) return { kind: 'list', items: json.map(fromJson) };
  if (!isObject(json)) return json === null ? NULL : typed(json as boolean);
  if (NUMBER in json) return json[NUMBER] as Value;
  const entries = Object.entries(json).map(([key, item]) => [fromJson(key), fromJson(item)] as const);
  return markedValue(entries) ?? { kind: 'map', entries };
}

/** For a value that a state can hold. */
export function toJson(value: Value): Json {
  if (value.kind === 'list') return value.items.map(toJson);
  if (value.kind === 'map') return textMap(value.entries.map(([key, item]) => [key.text ?? '', toJson(item)])) ?? {};
  return value.kind === 'typed' ? (JSON.parse(value.text) as Json) : (value.text ?? null);
}

/** On one line, and equal only for equal values. The order of a map's keys does not count. */
export const spelled: (value: Value) => string = memoise((value: Value): string => {
  switch (value.kind) {
    case 'list':
      return `[${value.items.map(spelled).join(', ')}]`;
    case 'map': {
      const entries = value.entries.map(([key, item]) => `${spelled(key)}: ${spelled(item)}`);
      return `{${entries.sort(compareText).join(', ')}}`;
    }
    case 'text':
      return JSON.stringify(value.text);
    case 'unsafe':
    case 'vault':
      return `!${value.kind} ${JSON.stringify(value.text)}`;
    default:
      return value.text ?? 'null';
  }
});

export function isSameValue(a: Value | undefined, b: Value | undefined): boolean {
  return a === b || (!!a && !!b && spelled(a) === spelled(b));
}

/** The value and everything in it, without the keys of maps. */
export function* partsOf(value: Value): Generator<Value, void> {
  yield value;
  if (value.kind === 'list') for (const item of value.items) yield* partsOf(item);
  if (value.kind === 'map') for (const [, item] of value.entries) yield* partsOf(item);
}
