// `vars` has no fixed type, so its value travels with its type: as {value, type} in a state, and as a pair in a call.
import { isObject } from '../../core/model/values.js';

/** The type that Terraform gives a value that is written out. */
function typeOf(value: unknown): unknown {
  if (Array.isArray(value)) return ['tuple', value.map(typeOf)];
  if (isObject(value))
    return ['object', Object.fromEntries(Object.entries(value).map(([key, item]) => [key, typeOf(item)]))];
  if (value === null) return 'dynamic';
  return typeof value === 'boolean' ? 'bool' : typeof value;
}

export function withType(value: unknown): unknown {
  return value === undefined ? null : { value, type: typeOf(value) };
}

/** Null and unknown values come without a type. */
export function fromPair(pair: unknown): unknown {
  return Array.isArray(pair) ? { value: pair[1], type: JSON.parse(pair[0] as string) as unknown } : pair;
}

/** Terraform's 0.1 is not a double's, so numbers go as their digits, which it takes wherever the type says number. */
function withDigits(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withDigits);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withDigits(item)]));
  return typeof value === 'number' ? String(value) : value;
}

export function toPair(dynamic: unknown): unknown {
  return isObject(dynamic) ? [Buffer.from(JSON.stringify(dynamic.type)), withDigits(dynamic.value)] : dynamic;
}
