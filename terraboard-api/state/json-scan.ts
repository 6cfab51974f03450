// The careful pass over JSON in UTF-8, for what JSON.parse cannot do: stop at a depth or before memory runs out, place a
// fault without quoting it, and find the parts that can be parsed one at a time.
import { HALF_HEAP, needsTooMuch } from './heap.js';
import { PastLimit, Unreadable } from './unreadable.js';

export const MAX_DEPTH = 200;

const BYTES_PER_VALUE = 64;
/** Text is copied as it is redacted and written out again. */
const BYTES_PER_CHARACTER = 4;
/** What stays of a part after its turn: its place, its address and its hash. */
const BYTES_PER_PART = 400;

/** Where a document has objects that are parsed by themselves. `*` stands for every item or member. */
export type Layout = 'part' | ReadonlyMap<string, Layout>;

export type Range = [start: number, end: number];

const code = (character: string): number => character.charCodeAt(0);
const [QUOTE, BACKSLASH, COMMA, COLON, NEW_LINE] = [code('"'), code('\\'), code(','), code(':'), code('\n')];
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = [code('{'), code('}'), code('['), code(']')];
const [MINUS, PLUS, POINT, ZERO, NINE] = [code('-'), code('+'), code('.'), code('0'), code('9')];
const WORDS = new Map(['true', 'false', 'null'].map((word) => [code(word), word]));
const SHORT_ESCAPES = new Set(Array.from('"\\/bfnrt', code));
/** What is left of a token when the text ends inside it. */
const STUMP = /^(?:|-|\.|[eE][+-]?|\\(?:u[0-9a-fA-F]{0,3})?|t|tr|tru|f|fa|fal|fals|n|nu|nul)$/;

class Scanner {
  readonly parts: Range[] = [];
  private at = 0;
  private heapBytes = 0;

  constructor(private readonly bytes: Buffer) {}

  document(layout: Layout | undefined): void {
    this.value(0, layout);
    if (this.next() >= 0) throw new Unreadable(`there is more after the JSON, at ${this.place()}`);
  }

  private value(depth: number, layout: Layout | undefined): void {
    this.spend(BYTES_PER_VALUE);
    const first = this.next();
    if (first === QUOTE) this.string(BYTES_PER_CHARACTER);
    else if (first === OPEN_OBJECT && layout === 'part') this.part(depth);
    else if (first === OPEN_OBJECT) this.members(CLOSE_OBJECT, depth + 1, layout);
    else if (first === OPEN_LIST) this.members(CLOSE_LIST, depth + 1, layout);
    else if (first <= NINE) this.number();
    else this.word(WORDS.get(first) ?? this.fail());
  }

  private part(depth: number): void {
    const { at: start, heapBytes } = this;
    this.members(CLOSE_OBJECT, depth + 1, undefined);
    this.parts.push([start, this.at]);
    this.heapBytes = heapBytes + BYTES_PER_PART;
  }

  private members(closer: number, depth: number, layout: Layout | undefined): void {
    this.at++;
    if (depth > MAX_DEPTH) throw new PastLimit(`the JSON is nested more than ${MAX_DEPTH} deep, at ${this.place()}`);
    if (this.take(closer)) return;
    const inner = layout === 'part' ? undefined : layout;
    do {
      const named = closer === CLOSE_OBJECT ? this.key(inner) : undefined;
      this.value(depth, named ?? inner?.get('*'));
    } while (this.take(COMMA));
    if (!this.take(closer)) this.fail();
  }

  /** Gives what the layout has under it. */
  private key(layout: ReadonlyMap<string, Layout> | undefined): Layout | undefined {
    if (this.next() !== QUOTE) this.fail();
    const start = this.at;
    // Keys are mostly shared.
    this.string(1);
    const inner = layout?.get(this.text(start + 1, this.at - 1));
    if (!this.take(COLON)) this.fail();
    return inner;
  }

  private string(bytesPerCharacter: number): void {
    const { bytes, at: start } = this;
    for (let at = start + 1; ; at = this.at + this.escapeLength()) {
      let byte = bytes[at] ?? -1;
      while (byte !== QUOTE && byte !== BACKSLASH && byte >= 32) byte = bytes[++at] ?? -1;
      this.at = at;
      if (byte === QUOTE) break;
      if (byte !== BACKSLASH) this.fail();
    }
    this.spend((this.at++ - start - 1) * bytesPerCharacter);
  }

  private escapeLength(): number {
    if (SHORT_ESCAPES.has(this.bytes[this.at + 1] ?? -1)) return 2;
    return /^\\u[0-9a-fA-F]{4}$/.test(this.text(this.at, this.at + 6)) ? 6 : this.fail();
  }

  private word(word: string): void {
    for (let at = 1; at < word.length; at++) if (this.bytes[this.at + at] !== word.charCodeAt(at)) this.fail();
    this.at += word.length;
  }

  /** A fraction or an exponent without digits is left for the caller to stumble over. */
  private number(): void {
    const { bytes } = this;
    const whole = this.at + Number(bytes[this.at] === MINUS);
    if (bytes[whole] === ZERO) this.at = whole + 1;
    else if (!this.digits(whole)) this.fail();
    if (bytes[this.at] === POINT) this.digits(this.at + 1);
    if (bytes[this.at] !== code('e') && bytes[this.at] !== code('E')) return;
    this.digits(this.at + 1 + Number(bytes[this.at + 1] === MINUS || bytes[this.at + 1] === PLUS));
  }

  /** Moves to the end of the digits that start there, if there are any. */
  private digits(start: number): boolean {
    let end = start;
    while ((this.bytes[end] ?? -1) >= ZERO && (this.bytes[end] ?? -1) <= NINE) end++;
    if (end > start) this.at = end;
    return end > start;
  }

  private spend(bytes: number): void {
    this.heapBytes += bytes;
    if (this.heapBytes > HALF_HEAP) throw needsTooMuch();
  }

  /** Moves to the next byte that is not white space, and gives it; -1 at the end. */
  private next(): number {
    const { bytes } = this;
    let { at } = this;
    let byte = bytes[at] ?? -1;
    while (byte === 32 || byte === NEW_LINE || byte === 13 || byte === 9) byte = bytes[++at] ?? -1;
    this.at = at;
    return byte;
  }

  private take(byte: number): boolean {
    if (this.next() !== byte) return false;
    this.at++;
    return true;
  }

  private text(start: number, end: number): string {
    return this.bytes.toString('latin1', start, end);
  }

  private fail(): never {
    const fault = STUMP.test(this.text(this.at, this.at + 8)) ? 'is cut off' : 'is malformed';
    throw new Unreadable(`the JSON ${fault} at ${this.place()}`);
  }

  private place(): string {
    let [line, column] = [1, 1];
    for (let at = 0; at < this.at; at++) {
      const byte = this.bytes[at] as number;
      if (byte === NEW_LINE) [line, column] = [line + 1, 1];
      // The other bytes continue a character.
      else if (byte < 0x80 || byte >= 0xc0) column++;
    }
    return `line ${line}, column ${column}`;
  }
}

/** Throws `Unreadable` unless it is JSON within the limits. Gives the parts that the layout names, in order. */
export function checkJson(json: Buffer | string, layout?: Layout): Range[] {
  const scanner = new Scanner(typeof json === 'string' ? Buffer.from(json) : json);
  scanner.document(layout);
  return scanner.parts;
}
