// The part of a state that the discovery view publishes, as it is stored: compressed JSON.
import type { Machine, Resource } from '../../core/model/resources.js';
import type { Declarations } from '../../fleet/holding.js';
import { parseRows, stringifyRows } from './columns.js';
import { compress, decompress, expand } from './packing.js';

const LENGTH_BYTES = 4;
/** It cannot be inside a string, where quotes are escaped. */
const BETWEEN_MACHINES = '},{"address":';
const BYTES_AT_ONCE = 2 ** 17;

/** The length of the resources, the resources, then the machines: a restart can serve before it has read those. */
export function packDeclarations(declarations: Declarations): Uint8Array {
  const resources = compress(stringifyRows(declarations.resources));
  const machines = compress(JSON.stringify(declarations.machines));
  const bytes = Buffer.concat([Buffer.alloc(LENGTH_BYTES), resources, machines]);
  bytes.writeUInt32BE(resources.length);
  // Out of Node's shared buffer, which would travel between threads with it.
  return new Uint8Array(bytes);
}

function borderOf(bytes: Uint8Array): number {
  return LENGTH_BYTES + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0);
}

/** Parses a few hundred at a time, so that the caller can let others run. */
export function* unpackMachines(bytes: Uint8Array | null): Generator<Machine> {
  if (!bytes) return;
  const list = expand(bytes.subarray(borderOf(bytes)));
  for (let start = 1; start < list.length;) {
    const end = list.indexOf(BETWEEN_MACHINES, start + BYTES_AT_ONCE) + 1 || list.length - 1;
    yield* JSON.parse(`[${list.toString('utf8', start, end)}]`) as Machine[];
    start = end + 1;
  }
}

export function unpackResources(bytes: Uint8Array | null): Iterable<Resource> {
  return bytes ? (parseRows(decompress(bytes.subarray(LENGTH_BYTES, borderOf(bytes)))) as Iterable<Resource>) : [];
}

export function unpackPart<Part extends keyof Declarations>(bytes: Uint8Array | null, part: Part): Declarations[Part] {
  return [...(part === 'machines' ? unpackMachines(bytes) : unpackResources(bytes))] as Declarations[Part];
}

export function unpackDeclarations(bytes: Uint8Array | null): Declarations {
  return { resources: unpackPart(bytes, 'resources'), machines: unpackPart(bytes, 'machines') };
}
