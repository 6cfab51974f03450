// What a state published, as the journal stores it: whole now and then, and in between only what differs from the entry
// before. One changed host then costs one host, however large its state is.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Machine } from '../../core/model/resources.js';
import type { Declarations } from '../../fleet/holding.js';
import { packDeclarations, unpackMachines, unpackPart } from '../store/declarations.js';

type Part = keyof Declarations;

/** A run of the earlier list's items, or a new item. */
type Piece = [start: number, count: number] | object;

/** Whole declarations, then the patches since, oldest first. It is empty for a state that publishes nothing. */
export type Chain = readonly Uint8Array[];

/** Applying a patch takes time in proportion to the state, however small the patch is. */
const MOST_PATCHES = 256;

type Patch = Record<Part, Piece[]>;

/** A past fleet reads thousands of patches, and one this small inflates in half of brotli's time. */
function packPatch(patch: Patch): Uint8Array {
  return new Uint8Array(deflateRawSync(JSON.stringify(patch)));
}

export function unpackPatch(bytes: Uint8Array): Patch {
  return JSON.parse(inflateRawSync(bytes, { chunkSize: 1024 + bytes.length * 4 }).toString()) as Patch;
}

function piecesOf(before: Iterable<object>, after: Iterable<object>): Piece[] {
  const places = new Map(Array.from(before, (item, at) => [JSON.stringify(item), at]));
  const pieces: Piece[] = [];
  for (const item of after) {
    const place = places.get(JSON.stringify(item));
    const last = pieces.at(-1);
    if (place === undefined) pieces.push(item);
    else if (Array.isArray(last) && last[0] + last[1] === place) last[1]++;
    else pieces.push([place, 1]);
  }
  return pieces;
}

function assemble(before: readonly object[], pieces: readonly Piece[]): object[] {
  const items: object[] = [];
  for (const piece of pieces) {
    if (!Array.isArray(piece)) items.push(piece);
    else for (let at = 0; at < piece[1]; at++) items.push(before[(piece[0] as number) + at] as object);
  }
  return items;
}

/** Items share members, so copy one before changing it. */
export function partOf<Name extends Part>([whole, ...patches]: Chain, part: Name): Declarations[Name] {
  let items: object[] = unpackPart(whole ?? null, part);
  for (const patch of patches) items = assemble(items, unpackPatch(patch)[part]);
  return items as Declarations[Name];
}

/** Without patches, they are decoded as they are asked for. */
export function machinesOf(chain: Chain): Iterable<Machine> {
  return chain.length > 1 ? partOf(chain, 'machines') : unpackMachines(chain[0] ?? null);
}

/** The same declarations, with no patch. */
export function wholeOf(chain: Chain): Chain {
  if (chain.length <= 1) return chain;
  return [packDeclarations({ resources: partOf(chain, 'resources'), machines: partOf(chain, 'machines') })];
}

/** The chain that ends in `packed` declarations. It starts again once its patches outweigh a whole copy. */
export function extend(chain: Chain, packed: Uint8Array): Chain {
  if (chain.length === 0 || chain.length > MOST_PATCHES) return [packed];
  const resources = piecesOf(partOf(chain, 'resources'), unpackPart(packed, 'resources'));
  const longer = [...chain, packPatch({ resources, machines: piecesOf(machinesOf(chain), unpackMachines(packed)) })];
  return longer.slice(1).reduce((sum, { length }) => sum + length, 0) < packed.length ? longer : [packed];
}
