// Answers that may be too large to hold as one string.
import { compress, decompress } from './store/packing.js';

/** Text, or its parts in order. */
export type LongText = string | Iterable<LongText> | AsyncIterable<LongText>;

/**
 * A long answer leaves its thread in compressed chunks, at about a tenth of its size. So it is known to be whole before
 * its first byte is sent, and a slow caller keeps no thread waiting.
 */
export type Spooled = string | Uint8Array[];

const CHUNK_LENGTH = 128 * 1024;
const ITEMS_AT_ONCE = 256;

/** With commas between them. */
export async function* joined<Item>(
  items: Iterable<Item> | AsyncIterable<Item>,
  textOf: (item: Item) => LongText | undefined,
): AsyncGenerator<LongText> {
  let separator = '';
  for await (const item of items) {
    const text = textOf(item);
    if (text === undefined) continue;
    yield typeof text === 'string' ? separator + text : [separator, text];
    separator = ',';
  }
}

/** The JSON of a list of small items, some hundreds at a time. */
export function listOf<Item>(items: Iterable<Item>, keep: (item: Item) => boolean = () => true): LongText {
  function* batches(): Generator<Item[]> {
    const batch: Item[] = [];
    for (const item of items) if (keep(item) && batch.push(item) === ITEMS_AT_ONCE) yield batch.splice(0);
    if (batch.length > 0) yield batch;
  }
  return ['[', joined(batches(), (batch) => JSON.stringify(batch).slice(1, -1)), ']'];
}

/** The JSON of an object that has members, up to the value of one more. */
export function opening(head: object, name: string): string {
  return `${JSON.stringify(head).slice(0, -1)},"${name}":`;
}

/** Gives at least one chunk, even of an empty text. */
export async function* chunksOf(text: LongText): AsyncGenerator<string, void> {
  let chunk = '';
  async function* add(part: LongText): AsyncGenerator<string> {
    for await (const each of typeof part === 'string' ? [part] : part) {
      if (typeof each === 'string') chunk += each;
      else yield* add(each);
      while (chunk.length > CHUNK_LENGTH) {
        // Half of a surrogate pair cannot be encoded.
        const end = CHUNK_LENGTH - Number((chunk.codePointAt(CHUNK_LENGTH - 1) as number) > 0xffff);
        yield chunk.slice(0, end);
        chunk = chunk.slice(end);
      }
    }
  }
  yield* add(text);
  yield chunk;
}

export async function spool(text: LongText | Promise<LongText>): Promise<Spooled> {
  const packed: Uint8Array[] = [];
  let last: string | undefined;
  for await (const chunk of chunksOf(await text)) {
    if (last !== undefined) packed.push(compress(last));
    last = chunk;
  }
  return packed.length === 0 ? (last ?? '') : [...packed, compress(last ?? '')];
}

export function* unspool(spooled: Spooled): Generator<string> {
  if (typeof spooled === 'string') yield spooled;
  else for (const chunk of spooled) yield decompress(chunk);
}
