// The careful pass over JSON text, for what JSON.parse cannot do: stop at a depth or before memory runs out, and
// place a fault without quoting it.
import { getHeapStatistics } from 'node:v8';
import { Unreadable } from './unreadable.js';

export const MAX_DEPTH = 200;

/** A heap that fills inside JSON.parse ends the whole process, not just its thread, so the need is estimated first. */
const HEAP_BUDGET = getHeapStatistics().heap_size_limit / 2;
const BYTES_PER_VALUE = 64;
/** Text is copied as it is redacted and written out again. */
const BYTES_PER_CHARACTER = 4;

export class PastLimit extends Unreadable {}

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WORD = /true|false|null/y;
// oxlint-disable-next-line no-control-regex -- JSON forbids control characters in strings
const PLAIN_TEXT = /[^"\\\0-\x1f]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;
const SPACE = /[ \t\r\n]*/y;
/** What is left of a token when the text ends inside it. */
const STUMP = /^(?:|-|\.|[eE][+-]?|\\(?:u[0-9a-fA-F]{0,3})?|t|tr|tru|f|fa|fal|fals|n|nu|nul)$/;

class Scanner {
  private at = 0;
  private heapBytes = 0;

  constructor(private readonly text: string) {}

  document(): void {
    this.value(0);
    this.skip(SPACE);
    if (this.at < this.text.length) throw new Unreadable(`there is more after the JSON, at ${this.place()}`);
  }

  private value(depth: number): void {
    this.spend(BYTES_PER_VALUE);
    if (this.take('"')) return this.restOfString(BYTES_PER_CHARACTER);
    if (this.take('{')) return this.members('}', depth + 1);
    if (this.take('[')) return this.members(']', depth + 1);
    if (!this.skip(WORD) && !this.skip(NUMBER)) this.fail();
  }

  private members(closer: '}' | ']', depth: number): void {
    if (depth > MAX_DEPTH) throw new PastLimit(`the JSON is nested more than ${MAX_DEPTH} deep, at ${this.place()}`);
    if (this.take(closer)) return;
    do {
      if (closer === '}') this.key();
      this.value(depth);
    } while (this.take(','));
    if (!this.take(closer)) this.fail();
  }

  private key(): void {
    if (!this.take('"')) this.fail();
    // Keys are mostly shared.
    this.restOfString(1);
    if (!this.take(':')) this.fail();
  }

  private restOfString(bytesPerCharacter: number): void {
    const start = this.at;
    do this.skip(PLAIN_TEXT);
    while (this.text[this.at] === '\\' && this.skip(ESCAPE));
    if (this.text[this.at] !== '"') this.fail();
    this.spend((this.at++ - start) * bytesPerCharacter);
  }

  private spend(bytes: number): void {
    this.heapBytes += bytes;
    if (this.heapBytes <= HEAP_BUDGET) return;
    throw new PastLimit(
      `it needs more than the ${Math.round(HEAP_BUDGET / 2 ** 20)} MiB of memory that one document may take; ` +
        'give Kabang more memory, or raise --max-old-space-size in NODE_OPTIONS',
    );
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

/** Throws `Unreadable` unless the text is JSON within the limits. */
export function checkJson(text: string): void {
  new Scanner(text).document();
}
