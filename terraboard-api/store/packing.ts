// How a version is laid out in bytes. Instances are compressed together, which is several times cheaper than one
// by one, and named by their hashes, so that the versions of a state can share them.
import { hash } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type { Resource } from '../../core/model/resources.js';
import type { State } from '../state/document.js';
import { stringifyExact } from '../state/json.js';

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
  /** Every instance, in order. */
  pack: Pack;
  outputs: Uint8Array;
  summary: Uint8Array;
}

/** The result is copied out of zlib's larger buffer, all of which would otherwise travel between threads. */
export function compress(text: string | Uint8Array): Uint8Array {
  return new Uint8Array(brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } }));
}

export function decompress(bytes: Uint8Array): string {
  return brotliDecompressSync(bytes, { chunkSize: Math.min(1024 + bytes.length * 16, 2 ** 20) }).toString();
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

/** Serves most states, which then need no fresh memory. */
const SCRATCH_BYTES = 2 ** 20;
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

export function unpack({ hashes, data }: Pack): [hash: string, line: string][] {
  const lines = decompress(data).split('\n');
  return splitHashes(hashes).map((each, at) => [each, lines[at] as string]);
}

/** The same pack if it keeps everything, and undefined if nothing. */
export function filterPack(whole: Pack, keep: (hash: string) => boolean): Pack | undefined {
  const hashes = splitHashes(whole.hashes).filter(keep);
  if (hashes.length === 0) return undefined;
  if (hashes.length === countHashes(whole.hashes)) return whole;
  const lines = unpack(whole).flatMap(([each, line]) => (keep(each) ? [line] : []));
  return pack(lines);
}

/** Attributes come last, so that `headOf` can skip them. */
function toLine({ address, module, mode, type, name, index, tainted, attributes }: Resource): string {
  return stringifyExact({ address, module, mode, type, name, index, tainted, attributes });
}

/** A stored instance without its attributes. The separator cannot be inside a string, where quotes are escaped. */
export function headOf(line: string): Omit<Resource, 'attributes'> {
  return JSON.parse(`${line.slice(0, line.indexOf(',"attributes":'))}}`) as Omit<Resource, 'attributes'>;
}

function summarise(resources: Resource[]): TypeSummary[] {
  const types = new Map<string, { count: number; attributes: number; names: Set<string>; keys: Set<string> }>();
  for (const { type, name, attributes } of resources) {
    const entry = types.get(type) ?? { count: 0, attributes: 0, names: new Set(), keys: new Set() };
    const keys = Object.keys(attributes);
    types.set(type, entry);
    entry.count += 1;
    entry.attributes += keys.length;
    entry.names.add(name);
    for (const key of keys) entry.keys.add(key);
  }
  return [...types].map(([type, entry]) => ({ type, ...entry, names: [...entry.names], keys: [...entry.keys] }));
}

export function packVersion({ lineage, serial, terraformVersion, resources, outputs }: State): PackedVersion {
  const packed = pack(resources.map(toLine));
  const outputText = stringifyExact(outputs);
  return {
    digest: shortHash(
      JSON.stringify([lineage, serial, terraformVersion, outputText, Buffer.from(packed.hashes).toString('hex')]),
    ),
    lineage,
    serial,
    terraformVersion,
    pack: packed,
    outputs: compress(outputText),
    summary: compress(JSON.stringify(summarise(resources))),
  };
}
