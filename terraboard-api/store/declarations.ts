// The part of a state that the discovery view publishes, as it is stored: compressed JSON.
import { declaredId, readDeclaration } from '../../core/model/carriers.js';
import type { DiscoveryState, Holdable, Resource } from '../../core/model/resources.js';
import { parseRows, stringifyRows } from './columns.js';
import { compress, decompress } from './packing.js';

export type Declarations = Pick<DiscoveryState, 'resources' | 'machines'>;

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

function declaredName(resource: Resource): string | undefined {
  const declaration = readDeclaration(resource);
  return declaration && declaredId(declaration);
}

function placeAndName(resource: Resource): string {
  return JSON.stringify([resource.address, declaredName(resource)]);
}

function asHeld<Item extends Holdable>(item: Item): Item {
  return { ...item, held: true };
}

/**
 * What `next` lacks of `previous`, marked as held. Another name at the same address counts as a removal too: while
 * `count` indexes shift, a name can be missing from a half-done state that has lost no address.
 */
export function removedFrom(previous: Declarations, next: Declarations): Declarations {
  if (previous.resources.length + previous.machines.length === 0) return previous;
  const declared = new Set(next.resources.map(placeAndName));
  const machines = new Set(next.machines.map(({ address }) => address));
  return {
    resources: previous.resources.filter((each) => !declared.has(placeAndName(each)) && declaredName(each)).map(asHeld),
    machines: previous.machines.filter(({ address }) => !machines.has(address)).map(asHeld),
  };
}

export function joinDeclarations(a: Declarations, b: Declarations): Declarations {
  return { resources: [...a.resources, ...b.resources], machines: [...a.machines, ...b.machines] };
}
