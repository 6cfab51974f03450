// One text for each value, whatever the order of its keys.
import { ExactNumber, isJsonObject } from '../state/json.js';

const FIRST_SURROGATE = 0xd800;

/** By UTF-8 bytes, as Go sorts. JavaScript's own order puts U+FFFD after an emoji. */
export function compareBytes(a: string, b: string): number {
  const length = Math.min(a.length, b.length);
  for (let at = 0; at < length; at++) {
    const [left, right] = [a.charCodeAt(at), b.charCodeAt(at)];
    if (left === right) continue;
    return left < FIRST_SURROGATE ? left - right : (a.codePointAt(at) ?? 0) - (b.codePointAt(at) ?? 0);
  }
  return a.length - b.length;
}

export function sortedKeys(object: object): string[] {
  return Object.keys(object).sort(compareBytes);
}

/** Compact, with exact numbers, and with keys in byte order at every depth. */
export function sortedJson(value: unknown): string {
  if (value instanceof ExactNumber) return value.digits;
  if (Array.isArray(value)) return `[${value.map(sortedJson).join(',')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const members = sortedKeys(value).map((key) => `${JSON.stringify(key)}:${sortedJson(value[key])}`);
  return `{${members.join(',')}}`;
}
