// A value in an INI inventory, which Ansible reads as a Python literal if it is one.
import { float, integer, NULL, typed, type Value } from './values.js';

/** Python gives up at about this depth, and Ansible then takes the value for text. */
const MAX_DEPTH = 200;
const PYTHON_TOKEN = /\s*(?:#.*|([rubRUB]?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|[[\]{}(),:]|[-+.\w]+))/gy;
const PYTHON_ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|([0-7]{1,3})|([\\'"abfnrtv]))/g;
const CONTROLS: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const DIGITS = String.raw`\d(?:_?\d)*`;
const PYTHON_INTEGER = /^[-+]?(?:0+|[1-9](?:_?\d)*|0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+)$/i;
const PYTHON_FLOAT = new RegExp(
  `^[-+]?(?=.*[.e])(?:${DIGITS}(?:\\.(?:${DIGITS})?)?|\\.${DIGITS})(?:e[-+]?${DIGITS})?$`,
  'i',
);

function isString(token: string): boolean {
  return /["']$/.test(token);
}

function pythonString(token: string): string {
  const body = token.slice(token.search(/["']/) + 1, -1);
  if (/^r/i.test(token)) return body;
  return body.replace(PYTHON_ESCAPE, (_match, x?: string, u?: string, long?: string, octal?: string, letter = '') => {
    const code = x ?? u ?? long ?? octal;
    return code ? String.fromCodePoint(parseInt(code, octal ? 8 : 16)) : (CONTROLS[letter] ?? letter);
  });
}

function pythonAtom(token: string): Value | undefined {
  if (token === 'None') return NULL;
  if (token === 'True' || token === 'False') return typed(token === 'True');
  if (PYTHON_INTEGER.test(token)) return integer(token);
  return PYTHON_FLOAT.test(token) ? float(Number(token.replaceAll('_', ''))) : undefined;
}

/** Reads tokens from the end of a reversed list. Each method gives undefined for what is no literal. */
class Literal {
  #depth = 0;

  constructor(private readonly tokens: string[]) {}

  whole(): Value | undefined {
    return this.#tuple(undefined);
  }

  #takes(token: string | undefined): boolean {
    if (this.tokens.at(-1) !== token) return false;
    this.tokens.pop();
    return true;
  }

  #until<Item>(close: string | undefined, read: () => Item | undefined): { items: Item[]; comma: boolean } | undefined {
    const items: Item[] = [];
    let comma = false;
    while (!this.#takes(close)) {
      const item = items.length === 0 || comma ? read() : undefined;
      if (!item) return undefined;
      items.push(item);
      comma = this.#takes(',');
    }
    return { items, comma };
  }

  /** Without a comma, brackets only group. */
  #tuple(close: string | undefined): Value | undefined {
    const read = this.#until(close, () => this.#value());
    return read && (read.items.length === 1 && !read.comma ? read.items[0] : { kind: 'list', items: read.items });
  }

  #entry(): [Value, Value] | undefined {
    const key = this.#value();
    const value = key && this.#takes(':') ? this.#value() : undefined;
    return key && value && [key, value];
  }

  #bracketed(open: string): Value | undefined {
    if (open === '(') return this.#tuple(')');
    if (open === '[') {
      const read = this.#until(']', () => this.#value());
      return read && { kind: 'list', items: read.items };
    }
    const read = this.#until('}', () => this.#entry());
    return read && { kind: 'map', entries: read.items };
  }

  #value(): Value | undefined {
    let token = this.tokens.pop() ?? '';
    if (/^[[{(]$/.test(token)) {
      const value = ++this.#depth > MAX_DEPTH ? undefined : this.#bracketed(token);
      this.#depth--;
      return value;
    }
    if (!isString(token)) return pythonAtom(token);
    let text = pythonString(token);
    while (isString((token = this.tokens.at(-1) ?? '')) && this.#takes(token)) text += pythonString(token);
    return { kind: 'text', text };
  }
}

/** A literal may be followed by a comment. Anything else is text, comment and all. */
export function iniValue(text: string): Value {
  const matches = [...text.matchAll(PYTHON_TOKEN)];
  const length = matches.reduce((sum, [match]) => sum + match.length, 0);
  const tokens = matches.flatMap(([, token]) => token ?? []);
  const isAllTokens = length >= text.trimEnd().length && tokens.length > 0;
  return (isAllTokens ? new Literal(tokens.reverse()).whole() : undefined) ?? { kind: 'text', text };
}
