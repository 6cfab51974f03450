// Every rule for secrets inside text, applied to the text and to what it holds in base64.
import { PRIVATE_KEY_TEXT } from '../../../core/model/formats.js';
import { generatedArguments, namedArguments, programArguments } from './commands.js';
import { base64Runs } from './encoded.js';
import { assignments, labelledValues, markedUpSecrets } from './named-text.js';
import type { Names } from './names.js';
import { shapedCredentials } from './shapes.js';
import { wholeOf, type Span } from './spans.js';
import { vendorTokens } from './vendors.js';

export interface TextRules {
  names: Names;
  /** If not, names count only inside a URL. */
  byName: boolean;
  /** Finds the secrets that are known from elsewhere. */
  copiesIn?: (text: string) => Span[];
}

/** Base64 within base64 within…; beyond this it is hidden unread. */
const MAX_ENCODINGS = 4;

const BEYOND_PLAIN = /[^a-z\d_./-]/;
const PLAIN_ARN = /^arn:[a-z\d_./:-]*$/;
/** No token without a capital has a shorter run of letters and digits. */
const TOKEN_RUN = 20;

function isLetterOrDigit(code: number): boolean {
  return code >= 97 || (code >= 48 && code <= 57);
}

/** A bare digest does not count. Looking at every 20th character takes a fraction of a pattern's time. */
function hasTokenRun(text: string): boolean {
  for (let at = TOKEN_RUN - 1; at < text.length; at += TOKEN_RUN) {
    let start = at + 1;
    while (start > 0 && isLetterOrDigit(text.charCodeAt(start - 1))) start--;
    while (at < text.length && isLetterOrDigit(text.charCodeAt(at))) at++;
    if (at - start >= TOKEN_RUN && /[g-z_-]/.test(text.slice(Math.max(0, start - 1), at))) return true;
  }
  return false;
}

/** Most text is lower-case words, ids and paths, which can hold nothing but a copy. */
export function isSuspect(text: string): boolean {
  return BEYOND_PLAIN.test(text) ? !PLAIN_ARN.test(text) : hasTokenRun(text);
}

function plainSecrets(text: string, { names, byName }: TextRules): Span[][] {
  const found = [shapedCredentials(text), vendorTokens(text)];
  if (PRIVATE_KEY_TEXT.test(text)) found.push([wholeOf(text)]);
  const assigns = /[="']/.test(text);
  if (assigns && (byName || text.includes('://'))) found.push(assignments(text, names, !byName));
  if (/\s["']?-/.test(text)) found.push(programArguments(text));
  if (byName) found.push(generatedArguments(text, names));
  if (byName && names.mayBeIn(text)) {
    found.push(markedUpSecrets(text, names), labelledValues(text, names), namedArguments(text, names));
  }
  return found;
}

export function secretsIn(text: string, rules: TextRules, depth = 0): Span[] {
  const copies = rules.copiesIn?.(text) ?? [];
  if (!isSuspect(text)) return copies;
  const encoded = base64Runs(text, depth === 0).flatMap(({ start, end, decoded }) => {
    if (decoded === undefined || depth >= MAX_ENCODINGS) return [{ start, end, credentials: [] }];
    const inner = secretsIn(decoded, rules, depth + 1);
    return inner.length > 0 ? [{ start, end, credentials: inner.flatMap(({ credentials }) => credentials) }] : [];
  });
  return [copies, encoded, ...plainSecrets(text, rules)].flat();
}

/** For a command that is given as a list of words: the positions of those that are, or hold, a password. */
export function secretWords(list: readonly unknown[], names: Names): Map<number, string[]> | undefined {
  if (!list.some((word) => typeof word === 'string' && word.startsWith('-'))) return undefined;
  // Each word keeps its length, and stays one word whatever it holds.
  const words = list.map((word) => (typeof word === 'object' ? '-' : String(word as string) || '-'));
  const line = words.map((word) => word.replace(/[\s"'|;&<>\\]/g, '_')).join(' ');
  const spans = [...namedArguments(line, names), ...programArguments(line)].sort((a, b) => a.start - b.start);
  const found = new Map<number, string[]>();
  let [position, start] = [0, 0];
  for (const span of spans) {
    while (start + (words[position] as string).length < span.start) start += (words[position++] as string).length + 1;
    found.set(position, [(words[position] as string).slice(span.start - start)]);
  }
  return found;
}
