// Which declarations stay published after they have left their state, and when they stop.
import { declaredId, readDeclaration } from '../core/model/carriers.js';
import type { DiscoveryState, Holdable, Resource } from '../core/model/resources.js';
import { withSeniority } from './adopt.js';
import { readPublished } from './ansible-declarations.js';
import type { Application, Catalog, Place } from './catalog.js';
import { distinct, gathered, groupBy, memoise } from './collections.js';
import { groupDeclarationsOf } from './groups.js';
import { joinedBy } from './join.js';

export type Declarations = Pick<DiscoveryState, 'resources' | 'machines'>;

export function asHeld<Item extends Holdable>(item: Item): Item {
  return { ...item, held: true };
}

/** Undefined if the declaration is invalid. */
function nameOf(resource: Resource): string | undefined {
  const declaration = readPublished(resource);
  return declaration && declaredId(declaration);
}

/** What to publish of a state's new version. */
export interface Choices {
  /** If what it lacks was removed on purpose. */
  readonly certain: Declarations;
  /** If it may be half done. Undefined if it lacks nothing. */
  readonly uncertain: Declarations | undefined;
}

/**
 * Another name at the same address counts as a removal too: while `count` indexes shift, a name can be missing from a
 * half-done state that has lost no address.
 */
export function withHeld(previous: Declarations, next: Declarations): Choices {
  if (previous.resources.length + previous.machines.length === 0) return { certain: next, uncertain: undefined };
  const names = new Map(next.resources.map((resource) => [resource.address, nameOf(resource)]));
  const [certain, uncertain] = [[...next.resources], [...next.resources]];
  let inDoubt = false;

  for (const resource of previous.resources) {
    const name = nameOf(resource);
    if (name === undefined || name === names.get(resource.address)) continue;
    const held = asHeld(resource);
    uncertain.push(held);
    // A declaration that has turned invalid was not removed, so its last valid form stands in for it.
    const turnedInvalid = names.has(resource.address) && names.get(resource.address) === undefined;
    if (turnedInvalid || resource.removed) {
      certain.push(held);
      continue;
    }
    inDoubt = true;
    // Hosts of other states may still join it, which only the catalog can tell: see `heldInUse`.
    if (readDeclaration(resource)?.kind === 'application') certain.push({ ...held, removed: true });
  }

  const machines = withSeniority(previous.machines, next.machines);
  const present = new Set(machines.map(({ address }) => address));
  const lost = previous.machines.filter(({ address }) => !present.has(address)).map(asHeld);
  return {
    certain: { resources: certain, machines },
    uncertain: inDoubt || lost.length > 0 ? { resources: uncertain, machines: [...machines, ...lost] } : undefined,
  };
}

/** How many declarations there are, and how many of them are held. Machines count only where they are adopted. */
export function tally({ resources, machines }: Declarations, adopting: boolean): { count: number; held: number } {
  const items: Holdable[] = adopting ? [...resources, ...machines] : resources;
  return { count: items.length, held: items.filter(({ held }) => held).length };
}

/** A held declaration that is served, or that some host joins. */
export interface InUse extends Pick<Place, 'state' | 'address'> {
  /** A live host has its IP address, and its state's published declarations do not say so yet. */
  readonly losesAddress: boolean;
}

const inUseBy = memoise(({ declarations, members }: Application): InUse[] => [
  ...members
    .filter(({ declaration }) => declaration.held)
    .map(({ declaration: { state, address, addressTaken }, verdict }) => ({
      state,
      address,
      losesAddress: verdict === 'address-taken' && !addressTaken,
    })),
  ...distinct([...declarations, ...joinedBy(members)])
    .filter(({ held }) => held)
    .map(({ state, address }) => ({ state, address, losesAddress: false })),
]);

/** By state id. */
export function heldInUse(catalog: Catalog): Map<string, InUse[]> {
  const groups = groupDeclarationsOf(catalog)
    .filter(({ held }) => held)
    .map(({ state, address }) => ({ state, address, losesAddress: false }));
  return groupBy(gathered(catalog.applications, inUseBy).concat(groups), ({ state }) => state.id);
}

/**
 * What a held declaration has lost to a live one, its place or its IP address, it must lose for good. Otherwise it would
 * have it back when that one is destroyed.
 */
export function stillInUse(all: Declarations, inUse: readonly InUse[], adopting: boolean): Declarations {
  const uses = groupBy(inUse, ({ address }) => address);
  function kept<Item extends Holdable & { address: string }>(item: Item): Item[] {
    if (!item.held) return [item];
    const own = uses.get(item.address);
    if (!own) return [];
    return [own.some(({ losesAddress }) => losesAddress) ? { ...item, address_taken: true } : item];
  }
  return { resources: all.resources.flatMap(kept), machines: adopting ? all.machines.flatMap(kept) : all.machines };
}
