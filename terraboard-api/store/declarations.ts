// The part of a state that the discovery view publishes, as it is stored: compressed JSON.
import type { Declarations } from '../../fleet/holding.js';
import { parseRows, stringifyRows } from './columns.js';
import { compress, decompress } from './packing.js';

const LENGTH_BYTES = 4;

/** The length of the resources, the resources, then the machines: a restart can serve before it has read those. */
export function packDeclarations(declarations: Declarations): Uint8Array {
  const resources = compress(stringifyRows(declarations.resources));
  const machines = compress(JSON.stringify(declarations.machines));
  const bytes = Buffer.concat([Buffer.alloc(LENGTH_BYTES), resources, machines]);
  bytes.writeUInt32BE(resources.length);
  // Out of Node's shared buffer, which would travel between threads with it.
  return new Uint8Array(bytes);
}

export function unpackPart<Part extends keyof Declarations>(bytes: Uint8Array | null, part: Part): Declarations[Part] {
  if (!bytes) return [];
  const border = LENGTH_BYTES + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0);
  if (part === 'machines') return JSON.parse(decompress(bytes.subarray(border))) as Declarations[Part];
  return parseRows(decompress(bytes.subarray(LENGTH_BYTES, border))) as Declarations[Part];
}

export function unpackDeclarations(bytes: Uint8Array | null): Declarations {
  return { resources: unpackPart(bytes, 'resources'), machines: unpackPart(bytes, 'machines') };
}
