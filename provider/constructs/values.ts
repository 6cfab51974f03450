// Takes a prop apart into literal text and tokens. The libraries hide tokens inside strings, numbers, lists and maps,
// and their own ways of putting them into an expression do not escape the text around them.
import { isObject } from '../../core/model/values.js';
import type { Library, Resolvable, ResolveContext } from './library.js';

export type Value =
  | { readonly type: 'literal'; readonly value: unknown }
  | { readonly type: 'expression'; readonly code: string }
  | { readonly type: 'template'; readonly parts: readonly Value[] }
  | { readonly type: 'list'; readonly items: readonly Item[] }
  | { readonly type: 'map'; readonly entries: readonly Entry[] };

/** `spread` marks a list token that stands among other items, as in `['a', ...token]`. */
export interface Item {
  readonly value: Value;
  readonly spread: boolean;
}

/** Without a key, the value is a map token whose entries belong here. */
export interface Entry {
  readonly key?: Value;
  readonly value: Value;
}

type Expand = (token: Resolvable) => Value;

// A number token is a double near -8e298. The libraries' own pattern takes in the "-" of `web-${index}` and misses it.
const TOKEN_IN_TEXT = /(\$\{TfToken\[[\w:.-]+\]\}|-\d(?:\.\d+)?e\+\d{3})/;

export function parseValue(library: Library, input: unknown, expand: Expand): Value {
  const { Tokenization } = library;

  function parse(value: unknown): Value {
    if (typeof value === 'string') return parseText(value);
    if (typeof value === 'number') return tokenOr(Tokenization.reverseNumber(value), value);
    if (Tokenization.isResolvable(value)) return expand(value);
    if (Array.isArray(value)) return parseList(value);
    return isObject(value) ? parseMap(value) : { type: 'literal', value };
  }

  function tokenOr(token: Resolvable | undefined, value: unknown): Value {
    return token ? expand(token) : { type: 'literal', value };
  }

  function parseText(text: string): Value {
    const parts = text.split(TOKEN_IN_TEXT).flatMap((piece, index) => {
      if (piece === '') return [];
      return tokenOr(index % 2 === 1 ? tokenInText(piece) : undefined, piece);
    });
    if (parts.length <= 1) return parts[0] ?? { type: 'literal', value: '' };
    if (!parts.every((part) => part.type === 'literal')) return { type: 'template', parts };
    return { type: 'literal', value: parts.map(({ value }) => String(value)).join('') };
  }

  function tokenInText(piece: string): Resolvable | undefined {
    return piece.startsWith('$')
      ? Tokenization.reverseString(piece).firstToken
      : Tokenization.reverseNumber(Number(piece));
  }

  function parseList(list: unknown[]): Value {
    const items = Array.from(list, (item): Item => {
      const token = typeof item === 'string' && item !== '' ? Tokenization.reverseList([item]) : undefined;
      return { value: token ? expand(token) : parse(item), spread: token !== undefined };
    });
    return items.length === 1 && items[0]?.spread ? items[0].value : { type: 'list', items };
  }

  function parseMap(map: Record<string, unknown>): Value {
    const entries = Object.entries(map).flatMap(([key, value]): Entry[] => {
      const token = key === '' ? undefined : Tokenization.reverseMap({ [key]: value });
      if (token) return [{ value: expand(token) }];
      return value === undefined ? [] : [{ key: parseText(key), value: parse(value) }];
    });
    return entries.length === 1 && entries[0] && !entries[0].key ? entries[0].value : { type: 'map', entries };
  }

  return parse(input);
}

const EXPRESSION = /^\$\{(?!TfToken\[).*\}$/s;

/** Parses a prop during synthesis, when each token can be asked what it stands for. */
export function resolveValue(library: Library, input: unknown, context: ResolveContext): Value {
  function expand(token: Resolvable): Value {
    let produced: unknown;
    // A token changes the context that it is given, so it needs one of its own, and only the library can make one.
    const template = context.resolve({
      resolve(own: ResolveContext) {
        produced = token.resolve(own);
        return typeof produced === 'string' && EXPRESSION.test(produced) ? produced : undefined;
      },
    });
    // Lazy values and their like give data, not an expression: that is treated as if it had been written in place.
    if (typeof template !== 'string') return parseValue(library, produced, expand);
    const single = template.lastIndexOf('${') === 0 && template.indexOf('}') === template.length - 1;
    return { type: 'expression', code: single ? template.slice(2, -1) : `"${template}"` };
  }

  return parseValue(library, input, expand);
}
