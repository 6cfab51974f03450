// How a version is laid out in bytes. Instances are compressed together, which is several times cheaper than one
// by one, and named by their hashes, so that the versions of a state can share them.
import { hash } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type { Resource } from '../../core/model/resources.js';
import type { State, StateHead } from '../state/document.js';
import { parseExact, stringifyExact } from '../state/json.js';

const HASH_DIGITS = 32;

export interface Pack {
  hashes: Uint8Array;
  /** One line of JSON for each hash. */
  data: Uint8Array;
}

/** What a version has of one resource type, for lists and counts that need no instance. */
export interface TypeSummary {
  type: string;
  count: number;
  /** The top-level attributes of all its instances. */
  attributes: number;
  names: string[];
  keys: string[];
}

export interface PackedVersion {
  digest: string;
  lineage: string | null;
  serial: number | null;
  terraformVersion: string | null;
  /** Of every instance, in order. */
  hashes: Uint8Array;
  packs: Pack[];
  outputs: Uint8Array;
  deposed: Uint8Array | null;
  summary: Uint8Array;
}

/** The result is copied out of zlib's larger buffer, all of which would otherwise travel between threads. */
export function compress(text: string | Uint8Array): Uint8Array {
  return new Uint8Array(brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } }));
}

export function expand(bytes: Uint8Array): Buffer {
  return brotliDecompressSync(bytes, { chunkSize: Math.min(1024 + bytes.length * 16, 2 ** 20) });
}

export function decompress(bytes: Uint8Array): string {
  return expand(bytes).toString();
}

export function shortHash(content: string | Uint8Array): string {
  return hash('sha256', content).slice(0, HASH_DIGITS);
}

export function splitHashes(hashes: Uint8Array): string[] {
  const digits = Buffer.from(hashes).toString('hex');
  return Array.from({ length: digits.length / HASH_DIGITS }, (_, at) =>
    digits.slice(at * HASH_DIGITS, (at + 1) * HASH_DIGITS),
  );
}

export function countHashes(hashes: Uint8Array): number {
  return (hashes.length * 2) / HASH_DIGITS;
}

/** Serves most packs, which then need no fresh memory. */
const SCRATCH_BYTES = 2 ** 20;
/** In characters. A large state gets many packs, so that it can be written and read one at a time. */
export const PACK_LENGTH = SCRATCH_BYTES / 4;
let scratch: Buffer | undefined;

function roomFor(lines: readonly string[]): Buffer {
  const characters = lines.reduce((sum, line) => sum + line.length + 1, 0);
  // UTF-8 takes at most three bytes for each of JavaScript's characters.
  if (characters * 3 <= SCRATCH_BYTES) return (scratch ??= Buffer.allocUnsafeSlow(SCRATCH_BYTES));
  return Buffer.allocUnsafeSlow(lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0));
}

/** Each line is encoded once, for both its hash and the compressor. */
function pack(lines: readonly string[]): Pack {
  const bytes = roomFor(lines);
  let length = 0;
  const hashes = lines.map((line, at) => {
    if (at > 0) bytes[length++] = 0x0a;
    const start = length;
    length += bytes.write(line, start);
    return shortHash(bytes.subarray(start, length));
  });
  return { hashes: new Uint8Array(Buffer.from(hashes.join(''), 'hex')), data: compress(bytes.subarray(0, length)) };
}

/** Each line is a string of its own: a piece of a longer one would keep all of that in memory. */
export function* unpack(
  { hashes, data }: Pack,
  keep: (hash: string) => boolean = () => true,
): Generator<[hash: string, line: string]> {
  const bytes = expand(data);
  let start = 0;
  for (const each of splitHashes(hashes)) {
    const found = bytes.indexOf(0x0a, start);
    const end = found < 0 ? bytes.length : found;
    if (keep(each)) yield [each, bytes.toString('utf8', start, end)];
    start = end + 1;
  }
}

/** The same pack if it keeps everything, and undefined if nothing. */
export function filterPack(whole: Pack, keep: (hash: string) => boolean): Pack | undefined {
  const hashes = splitHashes(whole.hashes).filter(keep);
  if (hashes.length === 0) return undefined;
  if (hashes.length === countHashes(whole.hashes)) return whole;
  return pack(Array.from(unpack(whole, keep), ([, line]) => line));
}

/** Attributes come last, so that `headOf` can skip them. */
function toLine({ address, module, mode, type, name, index, tainted, attributes }: Resource): string {
  return stringifyExact({ address, module, mode, type, name, index, tainted, attributes });
}

/** A stored instance without its attributes. The separator cannot be inside a string, where quotes are escaped. */
export function headOf(line: string): Omit<Resource, 'attributes'> {
  return JSON.parse(`${line.slice(0, line.indexOf(',"attributes":'))}}`) as Omit<Resource, 'attributes'>;
}

class LinePacker {
  /** Of the packs so far. */
  bytes = 0;
  private readonly packs: Pack[] = [];
  private lines: string[] = [];
  private length = 0;

  add(line: string): void {
    this.lines.push(line);
    this.length += line.length;
    if (this.length >= PACK_LENGTH) this.flush();
  }

  flush(): Pack[] {
    if (this.lines.length === 0) return this.packs;
    const packed = pack(this.lines);
    this.packs.push(packed);
    [this.lines, this.length, this.bytes] = [[], 0, this.bytes + packed.data.length];
    return this.packs;
  }
}

export async function packLines(lines: AsyncIterable<string>): Promise<Pack[]> {
  const packer = new LinePacker();
  for await (const line of lines) packer.add(line);
  return packer.flush();
}

/** Each is parsed when its turn comes. */
export function* resourcesIn(packs: readonly Pack[]): Generator<Resource> {
  for (const each of packs) for (const [, line] of unpack(each)) yield parseExact(line) as Resource;
}

/** Takes the resources of a version one at a time, and keeps them only compressed. */
export class VersionPacker {
  private readonly lines = new LinePacker();
  private readonly types = new Map<
    string,
    { count: number; attributes: number; names: Set<string>; keys: Set<string> }
  >();

  get bytes(): number {
    return this.lines.bytes;
  }

  add(resource: Resource): void {
    this.lines.add(toLine(resource));
    this.summarise(resource);
  }

  finish({ lineage, serial, terraformVersion, outputs, deposed }: StateHead): PackedVersion {
    const packs = this.lines.flush();
    const hashes = Buffer.concat(packs.map((each) => each.hashes));
    const outputText = stringifyExact(outputs);
    const deposedText = deposed ? stringifyExact(deposed) : '';
    const summary = [...this.types].map(([type, entry]): TypeSummary => ({
      type,
      ...entry,
      names: [...entry.names],
      keys: [...entry.keys],
    }));
    return {
      digest: shortHash(
        JSON.stringify([lineage, serial, terraformVersion, outputText, hashes.toString('hex')]) + deposedText,
      ),
      lineage,
      serial,
      terraformVersion,
      hashes: new Uint8Array(hashes),
      packs,
      outputs: compress(outputText),
      deposed: deposed ? compress(deposedText) : null,
      summary: compress(JSON.stringify(summary)),
    };
  }

  private summarise({ type, name, attributes }: Resource): void {
    const entry = this.types.get(type) ?? { count: 0, attributes: 0, names: new Set(), keys: new Set() };
    const keys = Object.keys(attributes);
    this.types.set(type, entry);
    entry.count += 1;
    entry.attributes += keys.length;
    entry.names.add(name);
    for (const key of keys) entry.keys.add(key);
  }
}

export function packVersion(state: State): PackedVersion {
  const packer = new VersionPacker();
  for (const resource of state.resources) packer.add(resource);
  return packer.finish(state);
}
