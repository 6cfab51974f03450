// Text as it is written between the quotes of an HCL string.
const ESCAPES = new Map(
  Object.entries({ '\n': '\\n', '\r': '\\r', '\t': '\\t', '"': '\\"', '\\': '\\\\', '${': '$${', '%{': '%%{' }),
);
const UNESCAPES = new Map([...ESCAPES].map(([plain, escaped]) => [escaped, plain]));
const ESCAPED = /\\u[0-9a-f]{4}|\\U00(?:0[0-9a-f]|10)[0-9a-f]{4}|\\.|\$\$\{|%%\{/g;

function byNumber(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`;
}

/** Escapes quotes, backslashes, the opening of a template, and every character that `also` matches. */
export function hclEscaper(also: RegExp): (text: string) => string {
  const special = new RegExp(`${also.source}|["\\\\]|[$%]\\{`, 'gu');
  return (text) => text.toWellFormed().replace(special, (found) => ESCAPES.get(found) ?? byNumber(found));
}

export function hclUnescape(text: string): string {
  return text.replace(
    ESCAPED,
    (found) => UNESCAPES.get(found) ?? (found.length > 2 ? String.fromCodePoint(parseInt(found.slice(2), 16)) : found),
  );
}
