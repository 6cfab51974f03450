// Undoes the encodings that a secret passes through on its way into a text.
import { isUtf8 } from 'node:buffer';
import { unescape } from 'node:querystring';
import { constants, gunzipSync } from 'node:zlib';
import { matchesOf } from './spans.js';

export interface Encoded {
  start: number;
  end: number;
  /** Undefined if it unpacks to more than can be searched. */
  decoded: string | undefined;
}

/** Six characters take eight. A word or a name has no capital inside it, or no run this long. `{8,}` would overflow V8's stack. */
const RUN = /(?<![\w+/-])(?=[\w+/-]{1,32}[A-Z=])[\w+/-]{8}[\w+/-]*/g;
/** The next line of wrapped base64. */
const NEXT_LINE = /\r?\n[ \t]{0,32}[A-Za-z\d+/]{2}[A-Za-z\d+/]*(?![^\r\n=])/y;
const WRAP_WIDTHS = [60, 64, 76];
const PART = /[A-Za-z\d+]{8}[A-Za-z\d+]*/g;
const MAX_PATH_LENGTH = 4096;
const GZIP = 'H4sI';
/** Scripts and settings shrink by far less. */
const MAX_GROWTH = 50;
// oxlint-disable-next-line no-control-regex -- they tell bytes from text
const CONTROL = /[\x01-\x08\x0e-\x1a]/;

const ESCAPE = /(?:%[\da-f]{2}){1,64}|\\u([\da-f]{4})|\\(\W)|&(?:#(\d{2,3})|(amp|lt|gt|quot|apos));/gi;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** Without the escapes of URLs, JSON, shells and XML. */
export function unescaped(text: string): string {
  return text.replace(ESCAPE, (escape, hex?: string, character?: string, decimal?: string, entity?: string) => {
    if (hex ?? decimal) return String.fromCharCode(hex ? parseInt(hex, 16) : Number(decimal));
    return character ?? (entity ? (ENTITIES[entity] ?? escape) : unescape(escape));
  });
}

/** Empty if the bytes are not text. PowerShell encodes UTF-16, whose zeros are dropped. */
function textOf(bytes: Buffer): string {
  const text = isUtf8(bytes) ? bytes.toString() : '';
  return CONTROL.test(text) ? '' : text.replaceAll('\0', '');
}

function decode(run: string, mayUnpack: boolean): string | undefined {
  const bytes = Buffer.from(run, 'base64');
  if (!run.startsWith(GZIP)) return textOf(bytes);
  if (!mayUnpack) return undefined;
  try {
    return gunzipSync(bytes, {
      maxOutputLength: bytes.length * MAX_GROWTH,
      finishFlush: constants.Z_SYNC_FLUSH,
    }).toString();
  } catch (error) {
    return error instanceof RangeError ? undefined : '';
  }
}

/** The stretches of a text that are text in base64, gzipped or not. */
export function base64Runs(text: string, mayUnpack: boolean): Encoded[] {
  const found: Encoded[] = [];
  function add(start: number, end: number): boolean {
    const decoded = decode(text.slice(start, end), mayUnpack);
    if (decoded === '') return false;
    found.push({ start, end: end + (text.startsWith('==', end) ? 2 : Number(text[end] === '=')), decoded });
    return true;
  }
  let end = 0;
  for (const { 0: run, index } of matchesOf(RUN, text)) {
    if (index < end) continue;
    NEXT_LINE.lastIndex = end = index + run.length;
    if (WRAP_WIDTHS.includes(run.length)) while (NEXT_LINE.test(text)) end = NEXT_LINE.lastIndex;
    if (add(index, end) || end > index + run.length || run.length > MAX_PATH_LENGTH || !/[/_-]/.test(run)) continue;
    // It may be one step of a path, or follow a prefix.
    for (const part of matchesOf(PART, run)) add(index + part.index, index + part.index + part[0].length);
  }
  return found;
}
