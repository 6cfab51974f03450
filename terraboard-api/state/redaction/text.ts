// Secrets inside text. Every pattern is anchored or bounded, so that the time stays linear.
import { PRIVATE_KEY_TEXT, REDACTED } from '../../../core/model/formats.js';
import type { Names } from './names.js';

/** Text without any of this needs no closer look, and nearly all text is such. */
export const SUSPECT = /[=@\n{[]|PRIVATE KEY|PuTTY|^LS0tLS1CRUdJTi/;

/**
 * People leave `/` and `@` unescaped in passwords, so this runs to the last `@`. It passes over `host:8080/a@b`, and
 * over what it has replaced before.
 */
const URL_PASSWORD = /(:\/\/[^\s:/[]{0,256}:)(?!\d{1,5}[/?#])(?:(?!:\/\/)\S){1,4096}(?<!:\(sensitive\))@/g;
const ASSIGNED_NAME = /(?<![\w.-])([\w.-]{2,128})[ \t]{0,32}=[ \t]{0,32}/g;
const ASSIGNED_VALUE = /"[^"]{0,4096}"|'[^']{0,4096}'|[^\r\n]*/y;
const QUERY_VALUE = /[^\s&]*/y;
const YAML_NAME = /^[ \t-]{0,128}["']?([\w.-]{2,128})["']?:[ \t]+(?!(?:true|false|null|""|'')\s)\S/gm;

function holdsPrivateKey(text: string): boolean {
  const isEncodedPem = text.startsWith('LS0tLS1CRUdJTi');
  return PRIVATE_KEY_TEXT.test(isEncodedPem ? Buffer.from(text, 'base64').toString('latin1') : text);
}

function holdsYamlSecret(text: string, names: Names): boolean {
  if (!text.includes('\n')) return false;
  for (const [, name] of text.matchAll(YAML_NAME)) if (names.isSecret(name)) return true;
  return false;
}

/** Such as `DB_PASSWORD=…` or `?sig=…`. Outside a query, nothing but quotes or the line's end surely ends a value. */
function hideAssignments(text: string, names: Names): string {
  let [hidden, done] = ['', 0];
  for (const { 0: match, 1: name, index } of text.matchAll(ASSIGNED_NAME)) {
    const inQuery = text[index - 1] === '?' || text[index - 1] === '&';
    if (index < done || !(names.isSecret(name) || (inQuery && name === 'sig'))) continue;
    const start = index + match.length;
    const pattern = inQuery ? QUERY_VALUE : ASSIGNED_VALUE;
    pattern.lastIndex = start;
    const value = pattern.exec(text)?.[0] ?? '';
    if (/^(?:|=|true|false|""|'')$/.test(value)) continue;
    const quote = /^(["']).*\1$/s.exec(value)?.[1] ?? '';
    hidden += `${text.slice(done, start)}${quote}${REDACTED}${quote}`;
    done = start + value.length;
  }
  return hidden + text.slice(done);
}

/** The text without its secrets. Unless `byName`, names count only where the text holds a URL. */
export function scrubText(text: string, names: Names, byName: boolean): string {
  if (holdsPrivateKey(text) || (byName && holdsYamlSecret(text, names))) return REDACTED;
  const hasUrl = text.includes('://');
  const scrubbed = hasUrl && text.includes('@') ? text.replace(URL_PASSWORD, `$1${REDACTED}@`) : text;
  return (byName || hasUrl) && text.includes('=') ? hideAssignments(scrubbed, names) : scrubbed;
}
