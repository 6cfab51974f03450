// Secrets inside text. Every pattern is anchored or bounded, so that the time stays linear.
import { PRIVATE_KEY_TEXT, REDACTED } from '../../../core/model/formats.js';
import type { Names } from './names.js';

/** Text without any of this needs no closer look, and nearly all text is such. */
export const SUSPECT = /[=@\s{[<]|PuTTY|^LS0tLS1CRUdJTi/;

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
/** The end of an element that is neither empty nor a boolean. */
const XML_NAME = /(?<!<[\w:.-]{2,160}>(?:true|false)?)<\/(?:[\w.-]{1,32}:)?([\w.-]{2,128})>/g;
const XML_PAIR = /(?:\b(?:key|name)=["']|<name>)([\w.-]{2,128})(?:["']\s{1,128}value=|<\/name>\s{0,128}<value>)/gi;

const FLAG_NAME = String.raw`--?[A-Za-z][\w.-]{1,127}`;
const FLAG = new RegExp(`^${FLAG_NAME}$`);
/** Between the items of a YAML list, the quoted words of a list, or the words of a command. */
const BETWEEN_WORDS = String.raw`["']?\r?\n[ \t]{0,128}-[ \t]{1,32}|\\?["'],\s{0,128}|(?:\\?["'])?(?:[ \t]|\\\r?\n){1,64}`;
/** Another flag, or the end of the command. */
const NO_ARGUMENT = String.raw`\\?["']?-|\\?\s|[|&;<>=]|$`;
const FLAG_WITH_ARGUMENT = new RegExp(`(?<![^\\s"'])(${FLAG_NAME})(?:${BETWEEN_WORDS})(?!${NO_ARGUMENT})`, 'g');
const ARGUMENT = /(?:"[^"]{0,4096}"|'[^']{0,4096}'|[^\s"']+|["']){1,256}\S*/y;

function holdsPrivateKey(text: string): boolean {
  const isEncodedPem = text.startsWith('LS0tLS1CRUdJTi');
  return PRIVATE_KEY_TEXT.test(isEncodedPem ? Buffer.from(text, 'base64').toString('latin1') : text);
}

/** In YAML and XML a value has too many forms for its end to be certain. */
function holdsMarkedUpSecret(text: string, names: Names): boolean {
  // A single line such as `Token: rotated monthly` is more often prose than YAML.
  const patterns = [
    ...(text.includes('\n') ? [YAML_NAME, YAML_PAIR] : []),
    ...(text.includes('<') ? [XML_NAME, XML_PAIR] : []),
  ];
  for (const pattern of patterns) {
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

/** Such as `--password x` or `-ApiKey 'x y'`. */
function hideArguments(text: string, names: Names): string {
  let [hidden, done] = ['', 0];
  for (const { 0: match, 1: flag, index } of text.matchAll(FLAG_WITH_ARGUMENT)) {
    if (!names.isSecret(flag)) continue;
    // A closing quote was taken for an opening one, so where later words begin and end is unknown.
    if (index < done) return hidden;
    const start = (ARGUMENT.lastIndex = index + match.length);
    const value = ARGUMENT.exec(text)?.[0] ?? '';
    if (/^(?:true|false|""|'')$/.test(value)) continue;
    hidden += `${text.slice(done, start)}${REDACTED}`;
    done = start + value.length;
  }
  return hidden + text.slice(done);
}

/** For a command that is given as a list of words. */
export function isSecretArgument(before: unknown, word: unknown, names: Names): boolean {
  if (typeof before !== 'string' || !before.startsWith('-') || !FLAG.test(before)) return false;
  return names.isSecret(before) && !(typeof word === 'string' && word.startsWith('-'));
}

/** The text without its secrets. Unless `byName`, names count only inside a URL. */
export function scrubText(text: string, names: Names, byName: boolean): string {
  if (holdsPrivateKey(text) || (byName && holdsMarkedUpSecret(text, names))) return REDACTED;
  const hasLogin = text.includes('://') && text.includes('@');
  const scrubbed = hasLogin ? text.replace(URL_PASSWORD, `$1${REDACTED}@`).replace(URL_TOKEN, `$1${REDACTED}`) : text;
  const assigns = text.includes('=') || text.includes('":');
  if (!byName) return assigns ? scrubbed.replace(URL_TAIL, (url) => hideAssignments(url, names)) : scrubbed;
  return hideArguments(assigns ? hideAssignments(scrubbed, names) : scrubbed, names);
}
