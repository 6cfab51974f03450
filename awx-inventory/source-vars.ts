// AWX turns source variables into environment variables with Python's str(): a list arrives as ['a', 'b'].

const STRING = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/;
const TOKEN = new RegExp(`${STRING.source}|[^\\s'"[\\]{},:]+`, 'gs');
const ESCAPE = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[nrt\\'"])/g;
const ESCAPED: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

function unescaped(text: string): string {
  return text.replace(ESCAPE, (escape) => {
    const character = escape.slice(1, 2);
    return escape.length > 2 ? String.fromCodePoint(parseInt(escape.slice(2), 16)) : (ESCAPED[character] ?? character);
  });
}

/** Every scalar becomes a JSON string: that is what a filter compares. */
function asJson(token: string): string {
  if (/^['"]/.test(token)) return JSON.stringify(unescaped(token.slice(1, -1)));
  if (/^(?:True|False|-?\d+(?:\.\d+)?)$/.test(token)) return JSON.stringify(token.toLowerCase());
  throw new SyntaxError(`${token} is not a value`);
}

/** A Python list or dictionary, else the items of `a,b`. Undefined if it only starts like the former. */
export function parseStructure(text: string): unknown {
  if (!/^[[{]/.test(text)) return text.split(',').filter((item) => item.trim());
  try {
    return JSON.parse(text.replace(TOKEN, asJson));
  } catch {
    return undefined;
  }
}
