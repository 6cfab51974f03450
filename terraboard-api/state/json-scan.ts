// The careful pass over JSON text, for what JSON.parse cannot do: find the numbers that it would round, stop at a
// depth, and place a fault without quoting it.
import { Unreadable } from './unreadable.js';

export const MAX_DEPTH = 200;

export class TooDeep extends Unreadable {}

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WORD = /true|false|null/y;
// oxlint-disable-next-line no-control-regex -- JSON forbids control characters in strings
const PLAIN_TEXT = /[^"\\\0-\x1f]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;
const SPACE = /[ \t\r\n]*/y;
/** What is left of a token when the text ends inside it. */
const STUMP = /^(?:|-|\.|[eE][+-]?|\\(?:u[0-9a-fA-F]{0,3})?|t|tr|tru|f|fa|fal|fals|n|nu|nul)$/;

export interface Span {
  start: number;
  end: number;
}

function fitsDouble(literal: string): boolean {
  const number = Number(literal);
  return String(number) === literal || (Number.isFinite(number) && !/[\d.]{16}/.test(literal));
}

class Scanner {
  readonly inexact: Span[] = [];
  private at = 0;

  constructor(private readonly text: string) {}

  document(): void {
    this.value(0);
    this.skip(SPACE);
    if (this.at < this.text.length) throw new Unreadable(`there is more after the JSON, at ${this.place()}`);
  }

  private value(depth: number): void {
    if (this.take('"')) return this.restOfString();
    if (this.take('{')) return this.members('}', depth + 1);
    if (this.take('[')) return this.members(']', depth + 1);
    if (this.skip(WORD)) return;
    const start = this.at;
    if (!this.skip(NUMBER)) this.fail();
    if (!fitsDouble(this.text.slice(start, this.at))) this.inexact.push({ start, end: this.at });
  }

  private members(closer: '}' | ']', depth: number): void {
    if (depth > MAX_DEPTH) throw new TooDeep(`the JSON is nested more than ${MAX_DEPTH} deep, at ${this.place()}`);
    if (this.take(closer)) return;
    do {
      if (closer === '}') this.key();
      this.value(depth);
    } while (this.take(','));
    if (!this.take(closer)) this.fail();
  }

  private key(): void {
    if (!this.take('"')) this.fail();
    this.restOfString();
    if (!this.take(':')) this.fail();
  }

  private restOfString(): void {
    do this.skip(PLAIN_TEXT);
    while (this.text[this.at] === '\\' && this.skip(ESCAPE));
    if (this.text[this.at] !== '"') this.fail();
    this.at++;
  }

  private take(character: string): boolean {
    if (this.text.charCodeAt(this.at) <= 32) this.skip(SPACE);
    if (this.text[this.at] !== character) return false;
    this.at++;
    return true;
  }

  private skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }

  private fail(): never {
    const fault = STUMP.test(this.text.slice(this.at)) ? 'is cut off' : 'is malformed';
    throw new Unreadable(`the JSON ${fault} at ${this.place()}`);
  }

  private place(): string {
    let [line, start] = [1, 0];
    for (let end = this.text.indexOf('\n'); end >= 0 && end < this.at; end = this.text.indexOf('\n', start)) {
      line++;
      start = end + 1;
    }
    return `line ${line}, column ${this.at - start + 1}`;
  }
}

/** Checks JSON text, and gives the places of the numbers that a double cannot hold. */
export function scanJson(text: string): Span[] {
  const scanner = new Scanner(text);
  scanner.document();
  return scanner.inexact;
}
