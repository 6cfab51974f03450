// Secrets inside text. Every pattern is anchored or bounded, so that the time stays linear.
import { PRIVATE_KEY_TEXT, REDACTED } from '../../../core/model/formats.js';
import type { Names } from './names.js';

/** Text without any of this needs no closer look, and nearly all text is such. */
export const SUSPECT = /[=@\n{[]|PRIVATE KEY|PuTTY|^LS0tLS1CRUdJTi/;

/**
 * People leave `/` and `@` unescaped in passwords, so this runs to the last `@`. It passes over `host:8080/a@b`, and
 * over what it has replaced before.
 */
const URL_PASSWORD = /(:\/\/[^\s:/[]{0,256}:)(?!\d{1,5}[/?#])(?:(?!:\/\/)\S){1,4096}(?<!:\(sensitive\))@(?!sha256:)/g;
/** Git hosts take a token as the user name, with no password or a fixed one. No person's name looks like this. */
const URL_TOKEN = /(https?:\/\/)(?=[\w.-]{0,255}\d)[\w.-]{24,256}(?=(?::[^\s/@]{0,16})?@)/g;
const URL_TAIL = /:\/\/\S+/g;
const ASSIGNED_NAME = /(?<![\w.-])([\w.-]{2,128})(?:[ \t]{0,32}=|\\?":)[ \t]{0,32}/g;
const ASSIGNED_VALUE = /"[^"]{0,4096}"|'[^']{0,4096}'|[^\r\n]*/y;
const QUERY_VALUE = /[^\s&]*/y;
const YAML_NAME = /^[ \t-]{0,128}["']?([\w.-]{2,128})["']?:[ \t]+(?!(?:true|false|null|""|'')\s)\S/gm;
const YAML_PAIR = /^[ \t-]{0,128}name:[ \t]{1,32}["']?([\w.-]{2,128})["']?\r?\n[ \t]{0,128}value:[ \t]/gm;

function holdsPrivateKey(text: string): boolean {
  const isEncodedPem = text.startsWith('LS0tLS1CRUdJTi');
  return PRIVATE_KEY_TEXT.test(isEncodedPem ? Buffer.from(text, 'base64').toString('latin1') : text);
}

function holdsYamlSecret(text: string, names: Names): boolean {
  if (!text.includes('\n')) return false;
  for (const pattern of [YAML_NAME, YAML_PAIR]) {
    for (const [, name] of text.matchAll(pattern)) if (names.isSecret(name)) return true;
  }
  return false;
}

/**
 * Such as `DB_PASSWORD=…`, `?sig=…`, or `"token": …` in what is not quite JSON. Outside a query, nothing but quotes or
 * the line's end surely ends a value.
 */
function hideAssignments(text: string, names: Names): string {
  let [hidden, done] = ['', 0];
  for (const { 0: match, 1: name, index } of text.matchAll(ASSIGNED_NAME)) {
    const inQuery = text[index - 1] === '?' || text[index - 1] === '&';
    if (index < done || !(names.isSecret(name) || (inQuery && name === 'sig'))) continue;
    const start = index + match.length;
    const pattern = inQuery ? QUERY_VALUE : ASSIGNED_VALUE;
    pattern.lastIndex = start;
    const value = pattern.exec(text)?.[0] ?? '';
    if (/^(?:|=|(?:true|false|null),?|""|'')$/.test(value)) continue;
    const quote = /^(["']).*\1$/s.exec(value)?.[1] ?? '';
    hidden += `${text.slice(done, start)}${quote}${REDACTED}${quote}`;
    done = start + value.length;
  }
  return hidden + text.slice(done);
}

/** The text without its secrets. Unless `byName`, names count only inside a URL. */
export function scrubText(text: string, names: Names, byName: boolean): string {
  if (holdsPrivateKey(text) || (byName && holdsYamlSecret(text, names))) return REDACTED;
  const hasLogin = text.includes('://') && text.includes('@');
  const scrubbed = hasLogin ? text.replace(URL_PASSWORD, `$1${REDACTED}@`).replace(URL_TOKEN, `$1${REDACTED}`) : text;
  if (!text.includes('=') && !text.includes('":')) return scrubbed;
  return byName ? hideAssignments(scrubbed, names) : scrubbed.replace(URL_TAIL, (url) => hideAssignments(url, names));
}
