// Values as Go writes them, since Terraboard's clients compare and parse these texts.
import type { Resource } from '../../core/model/resources.js';
import type { RecordFields } from '../../core/model/terraboard.js';
import { sortedJson } from '../history/sorted-json.js';

const QUOTED: Record<string, string> = {
  '\x07': '\\a',
  '\b': '\\b',
  '\f': '\\f',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\v': '\\v',
  '"': '\\"',
  '\\': '\\\\',
};

function escapeCode(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code < 0x80 ? ['x', 2] : code <= 0xffff ? ['u', 4] : ['U', 8];
  return `\\${letter}${code.toString(16).padStart(width, '0')}`;
}

/** As `json.Marshal` has it, except that numbers stay exact. */
export function goJson(value: unknown): string {
  return sortedJson(value).replace(/[<>&\u2028\u2029]/g, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

/** An instance's key in brackets, quoted as by `strconv.Quote`. */
export function goIndex(index: Resource['index']): string {
  if (index === null) return '';
  if (typeof index === 'number') return `[${index}]`;
  return `["${index.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (each) => QUOTED[each] ?? escapeCode(each))}"]`;
}

/** RFC 3339 in UTC, without trailing zeros in the fraction. */
export function goTime(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/\.?0*Z$/, 'Z');
}

/** As a time prints itself: `2025-03-02 10:00:00 +0000 UTC`. */
export function goTimeString(milliseconds: number): string {
  return goTime(milliseconds).replace('T', ' ').replace('Z', ' +0000 UTC');
}

/** What opens each of Terraboard's database rows. Without a time, Go's zero time. */
export function recordFields(id: number, milliseconds?: number): RecordFields {
  const time = milliseconds === undefined ? '0001-01-01T00:00:00Z' : goTime(milliseconds);
  return { ID: id, CreatedAt: time, UpdatedAt: time, DeletedAt: null };
}
