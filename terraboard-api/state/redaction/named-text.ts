// Values in text that follow a name which means a secret. Every pattern is anchored or bounded, so that the time stays
// linear.
import { isPlaceholder, looksGenerated } from './looks.js';
import type { Names } from './names.js';
import { credentialAt, matchesOf, unquoted, wholeOf, type Span } from './spans.js';

const ASSIGNED_NAME =
  /(?<![\w.-])([\w.-]{2,128})(?:["']? ?=>|[ \t]{0,32}=|\\?":|:(?=["'])|(?<=\(["'][\w.-]{2,128})["'],)[ \t]{0,32}/g;
const ASSIGNED_VALUE = /"[^"]{0,4096}"|'[^']{0,4096}'|[^\r\n]*/y;
const QUERY_VALUE = /[^\s&]*/y;
const FIRST_WORD = /"[^"]{0,256}"|'[^']{0,256}'|[^\s;]{0,256}/y;
const NOTHING = /^(?:|=|(?:true|false|null),?|""|'')$/;

/** `password: x`, a header with its scheme, or a setting such as `requirepass x`. The value is only looked ahead at. */
const LABELLED =
  /(?<![\w./:-])([A-Za-z][\w.-]{1,127})('?:(?:[ \t]{1,32}|(?<=(?:-H|--header) \\?["']?[\w-]{2,128}:))(?:(?:[Bb]earer|[Bb]asic|[Tt]oken|Digest|ApiKey) )?|[ \t]{1,32})(?=\S)/g;
const LABELLED_VALUE = /"[^"\n]{0,4096}"|'[^'\n]{0,4096}'|\S{1,4096}?(?=\\?["']?[,;}]?(?:\s|$))/y;
const REST_OF_LINE = /[^\r\n]*/y;
const VALUE_END = /\\?["',;}]|[ \t]{0,32}(?:[\r\n]|$)/y;

const YAML_NAME = /^[ \t-]{0,128}["']?([\w.-]{2,128})["']?:[ \t]+(?!(?:true|false|null|""|'')\s)(\S.*)/gm;
const PAIR =
  /\bname"?:[ \t]{0,32}["']?([\w.-]{2,128})["']?(?:,|\r?\n)\s{0,128}"?value"?:[ \t]{0,32}("[^"\n]{0,256}"|\S{0,256})/g;
/** The end of an element that is neither empty nor a boolean. */
const XML_NAME = /(?<!<[\w:.-]{2,160}>(?:true|false)?)<\/(?:[\w.-]{1,32}:)?([\w.-]{2,128})>/g;
const XML_PAIR =
  /(?:\b(?:key|name)=["']|<name>)([\w.-]{2,128})(?:["']\s{1,128}value=["']?|<\/name>\s{0,128}<value>)([^"'<]{0,256})/gi;

function read(pattern: RegExp, text: string, start: number): string | undefined {
  pattern.lastIndex = start;
  return pattern.exec(text)?.[0];
}

function insideQuotes(text: string, start: number, value: string): Span {
  const quote = /^(["']).*\1$/s.test(value) ? 1 : 0;
  return credentialAt(text, start + quote, start + value.length - quote);
}

/** In YAML and XML a value has too many forms for its end to be certain, so the whole text goes. */
export function markedUpSecrets(text: string, names: Names): Span[] {
  const patterns = [
    ...(text.includes('\n') ? [YAML_NAME] : []),
    ...(text.includes('value') ? [PAIR] : []),
    ...(text.includes('<') ? [XML_NAME, XML_PAIR] : []),
  ];
  const credentials = patterns.flatMap((pattern) =>
    matchesOf(pattern, text).flatMap(({ 1: name = '', 2: value, index }) => {
      const written = unquoted((value ?? text.slice(text.lastIndexOf('>', index) + 1, index)).trim());
      return names.hides(name, written) ? [written] : [];
    }),
  );
  return credentials.length > 0 ? [wholeOf(text, credentials)] : [];
}

/**
 * Such as `DB_PASSWORD=…`, `?sig=…`, `'token' => …` or `"token": …` in what is not JSON. Outside a query, nothing but quotes or
 * the line's end surely ends a value.
 */
export function assignments(text: string, names: Names, onlyQueries: boolean): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (const { 0: match, 1: name = '', index } of matchesOf(ASSIGNED_NAME, text)) {
    const before = text[index - 1] ?? '';
    const inQuery = before === '?' || before === '&';
    const isSignature = inQuery && /^(?:sig|.*signature)$/i.test(name);
    const { kind } = names.verdict(name);
    if (onlyQueries && !inQuery && before !== ';' && before !== '#') continue;
    if (kind !== 'secret' && kind !== 'key' && !isSignature) continue;
    const start = index + match.length;
    const word = unquoted(read(FIRST_WORD, text, start)?.split(inQuery ? '&' : '\n', 1)[0] ?? '');
    if (!isSignature && !names.hides(name, word)) continue;
    if (index < done) {
      spans.at(-1)?.credentials.push(word);
      continue;
    }
    const value = read(inQuery ? QUERY_VALUE : ASSIGNED_VALUE, text, start) ?? '';
    if (NOTHING.test(value)) continue;
    const span = insideQuotes(text, start, value);
    spans.push({ ...span, credentials: [...span.credentials, word] });
    done = start + value.length;
  }
  return spans;
}

/** Prose looks alike, as in `Token: rotated monthly`, so a plain word counts only if the value plainly ends there. */
export function labelledValues(text: string, names: Names): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (const { 0: match, 1: name = '', 2: between = '', index } of matchesOf(LABELLED, text)) {
    const { kind } = names.verdict(name);
    if (index < done || (kind !== 'secret' && kind !== 'key')) continue;
    const start = index + match.length;
    const hasColon = between.includes(':');
    const isYamlLine = hasColon && index === 0 && /^[a-z]/.test(name) && kind === 'secret';
    const value = read(isYamlLine ? REST_OF_LINE : LABELLED_VALUE, text, start) ?? read(/\S*/y, text, start) ?? '';
    done = start + value.length;
    const written = unquoted(value);
    const isValue = hasColon
      ? written !== value || !/^[A-Z]?[a-z]+$/.test(value) || read(VALUE_END, text, done) !== undefined
      : /^[^=:(]/.test(value) && !written.includes('/') && looksGenerated(written.replace(/[).,;]{1,3}$/, ''));
    if (isValue && !NOTHING.test(value) && !isPlaceholder(written) && names.hides(name, written)) {
      spans.push(insideQuotes(text, start, value));
    }
  }
  return spans;
}
