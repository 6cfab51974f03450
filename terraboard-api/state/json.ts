// JSON whose numbers stay exact. JSON.parse and JSON.stringify do the work, so `__proto__` and repeated keys behave as
// usual; a number that they would round passes through them as a tagged string.
import { randomUUID } from 'node:crypto';
import { quoteInexactNumbers } from '../../core/model/exact-numbers.js';
import { isObject } from '../../core/model/values.js';
import { checkJson, MAX_DEPTH } from './json-scan.js';

/** Random, so that no text in a state can pose as a number. */
const TAG = `exact-${randomUUID()}:`;
const TAGGED = new RegExp(`"${TAG}([^"]+)"`, 'g');

/** Longer text has its depth checked before it is parsed: millions of open brackets would exhaust memory. */
const SCAN_FIRST_LENGTH = 2 ** 22;

/** A double holds any 15 digits. */
const LONG_RUN = 16;

/** Anything else before the digits means that they are inside a string, as in a hexadecimal id. */
const BEFORE_NUMBER = /[\s:,[-]/;

/** How many numbers the running `stringifyExact` has tagged; undefined outside it. */
let tagged: number | undefined;

/** A number that a double cannot hold. Plain JSON.stringify writes its digits as a string. */
export class ExactNumber {
  constructor(readonly digits: string) {}

  toString(): string {
    return this.digits;
  }

  toJSON(): string {
    if (tagged === undefined) return this.digits;
    tagged++;
    return TAG + this.digits;
  }
}

export type JsonObject = Record<string, unknown>;

/** Like `isObject`, for values that may hold exact numbers. */
export function isJsonObject(value: unknown): value is JsonObject {
  return isObject(value) && !(value instanceof ExactNumber);
}

/** For documents of no certain shape: anything else counts as empty. */
export function asObject(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function asObjects(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}

/** An object, or an array seen as one. */
export function isContainer(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !(value instanceof ExactNumber);
}

function isDigitOrPoint(code: number): boolean {
  return (code >= 48 && code <= 57) || code === 46;
}

/** Looks at every 16th character only. Digits inside a string can give a false alarm, which costs just a scan. */
function mayHoldLongNumber(text: string): boolean {
  for (let at = LONG_RUN - 1; at < text.length; at += LONG_RUN) {
    if (!isDigitOrPoint(text.charCodeAt(at))) continue;
    let start = at;
    while (start > 0 && isDigitOrPoint(text.charCodeAt(start - 1))) start--;
    while (at < text.length && isDigitOrPoint(text.charCodeAt(at))) at++;
    if (at - start >= LONG_RUN && text[at] !== '"' && BEFORE_NUMBER.test(text[start - 1] ?? ' ')) return true;
  }
  return false;
}

/** Whether a parsed value is within the depth limit, and no number in it overflowed. */
function isSound(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return value !== Infinity && value !== -Infinity;
  if (depth >= MAX_DEPTH) return false;
  if (Array.isArray(value)) return value.every((item) => isSound(item, depth + 1));
  for (const key in value) {
    const member = (value as JsonObject)[key];
    // Most members are text or null, and passing over them here is three times as fast.
    const mayFail = typeof member === 'object' ? member !== null : typeof member === 'number';
    if (mayFail && !isSound(member, depth + 1)) return false;
  }
  return true;
}

function revive(value: unknown): unknown {
  if (typeof value === 'string') return value.startsWith(TAG) ? new ExactNumber(value.slice(TAG.length)) : value;
  if (isContainer(value)) for (const key in value) value[key] = revive(value[key]);
  return value;
}

function parseCarefully(text: string): unknown {
  checkJson(text);
  const quoted = quoteInexactNumbers(text, TAG);
  return quoted.length === text.length ? JSON.parse(text) : revive(JSON.parse(quoted));
}

/** Throws `Unreadable` with the place of a fault; unlike JSON.parse, it never quotes the text. */
export function parseExact(text: string): unknown {
  if (text.length > SCAN_FIRST_LENGTH || mayHoldLongNumber(text)) return parseCarefully(text);
  try {
    const value: unknown = JSON.parse(text);
    if (isSound(value, 0)) return value;
  } catch {
    // The careful pass says where.
  }
  return parseCarefully(text);
}

export function stringifyExact(value: unknown): string {
  tagged = 0;
  try {
    const text = JSON.stringify(value);
    return tagged > 0 ? text.replace(TAGGED, '$1') : text;
  } finally {
    tagged = undefined;
  }
}
