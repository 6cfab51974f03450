// What a person types into a search: text is only text, and a whole IP address matches whole.
import { isIP } from 'node:net';
import type { Excerpt } from '../../core/model/attribute-search.js';
import { isContainer } from '../state/json.js';
import { asPattern, type Like } from './like.js';
import { sortedJson } from './sorted-json.js';

export interface Typed extends Like {
  readonly expression: RegExp;
}

const CONTEXT_CHARACTERS = 60;

function expressionOf(text: string): RegExp {
  const pattern = asPattern(text);
  // With or without a port or a prefix length.
  if (isIP(text.replace(/[/:]\d+$/, '')) === 4) return new RegExp(`(?<!\\d\\.?)${pattern}(?!\\.?\\d)`);
  if (isIP(text.replace(/\/\d+$/, '')) === 6) return new RegExp(`(?<![\\da-f]:?)${pattern}(?!:?[\\da-f])`);
  // Values are searched as JSON, where a quote or a backslash is escaped.
  return new RegExp(`${asPattern(JSON.stringify(text).slice(1, -1))}|${pattern}`);
}

export function typed(text = ''): Typed {
  const expression = expressionOf(text);
  return { expression, test: (each) => expression.test(each), literals: text.split(/["\\\p{Cc}]/u) };
}

/** The innermost parts of a value that hold the text. */
export function excerptsOf(value: unknown, wanted: Typed, path: Excerpt['path'] = []): Excerpt[] {
  const json = sortedJson(value);
  const found = wanted.expression.exec(json);
  if (!found) return [];
  const members = Array.isArray(value) ? [...value.entries()] : Object.entries(isContainer(value) ? value : {});
  const inner = members.flatMap(([key, member]) => excerptsOf(member, wanted, [...path, key]));
  if (inner.length > 0) return inner;
  const [start, end] = [found.index, found.index + found[0].length];
  const [from, to] = [Math.max(0, start - CONTEXT_CHARACTERS), end + CONTEXT_CHARACTERS];
  const before = (from > 0 ? '…' : '') + json.slice(from, start);
  return [{ path, before, match: found[0], after: json.slice(end, to) + (to < json.length ? '…' : '') }];
}
