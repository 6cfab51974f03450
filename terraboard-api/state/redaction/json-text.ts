// JSON that a state holds as text.
import { parseExact } from '../json.js';
import { PastLimit } from '../unreadable.js';

function looksLikeJson(text: string): boolean {
  return /^\s*[{[]/.test(text) && /[}\]]/.test(text.trimEnd().slice(-1)) && text.includes('"');
}

/** An object or a list; `too-large` if it is past a limit; undefined if the text is neither. */
export function jsonIn(text: string): object | 'too-large' | undefined {
  if (!looksLikeJson(text)) return undefined;
  try {
    return parseExact(text) as object;
  } catch (error) {
    return error instanceof PastLimit ? 'too-large' : undefined;
  }
}
