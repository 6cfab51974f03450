// Finds the numbers in JSON text that a double cannot hold.

/** A double holds any 15 digits, and any exponent of two. */
const MAY_BE_INEXACT = /[\d.]{16}|\d[eE][+-]?\d{3}/;
const QUOTE_OR_NUMBER = /"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
const QUOTE_OR_ESCAPE = /"|\\./gs;

function isExact(literal: string): boolean {
  const number = Number(literal);
  // 2^53 prints as it is written, but so does its neighbour after rounding, and arithmetic on it is not exact.
  if (/^-?\d+$/.test(literal)) return Number.isSafeInteger(number);
  return !MAY_BE_INEXACT.test(literal) || String(number) === literal;
}

function endOfString(json: string, from: number): number {
  QUOTE_OR_ESCAPE.lastIndex = from;
  for (let found = QUOTE_OR_ESCAPE.exec(json); found; found = QUOTE_OR_ESCAPE.exec(json)) {
    if (found[0] === '"') return found.index + 1;
  }
  return json.length;
}

/** The same JSON, with each number that parsing would round as a string of its digits, after `tag`. */
export function quoteInexactNumbers(json: string, tag = ''): string {
  if (!MAY_BE_INEXACT.test(json)) return json;
  const tokens = new RegExp(QUOTE_OR_NUMBER);
  let [quoted, done] = ['', 0];
  for (let found = tokens.exec(json); found; found = tokens.exec(json)) {
    if (found[0] === '"') tokens.lastIndex = endOfString(json, tokens.lastIndex);
    else if (!isExact(found[0])) {
      quoted += `${json.slice(done, found.index)}"${tag}${found[0]}"`;
      done = tokens.lastIndex;
    }
  }
  return quoted + json.slice(done);
}
