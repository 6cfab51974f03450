// Puts declared variables on their groups. Environments may declare one group with different values, and Ansible has
// one value for a group. On the hosts those would beat `group_vars/`, so that declaring dev would change prod.
import { hostKey, type Json, type Vars } from '../core/model/declaration.js';
import { compareText } from '../core/model/values.js';
import { exactKey } from '../fleet/agreement.js';
import type { Member } from '../fleet/catalog.js';
import { distinct, groupBy, remembered } from '../fleet/collections.js';
import { flatMapping, type Steps } from '../fleet/steps.js';
import { WRITTEN } from '../fleet/group-fields.js';
import { variantNamer } from '../fleet/group-names.js';
import type { AlikeHosts } from './groups.js';
import { depthsIn, EMPTY, parentsIn, reachedFrom, type Outline, type Outlines } from './outlines.js';

/** Hosts that are given the same. */
interface Receivers {
  readonly members: Member[];
  /** By group. */
  readonly given: Map<string, Vars>;
}

export interface Scene {
  readonly isHost: (name: string) => boolean;
  /** Whether its host has other declarations. */
  readonly isShared: (member: Member) => boolean;
  /** The depths that groups have in the inventory of one environment. */
  readonly depthsFor: (environment: string | undefined) => (name: string) => number;
}

function* findingReceivers(outlines: Outlines, { isShared }: Scene): Steps<Receivers[]> {
  const direct = new Map<AlikeHosts, string[]>();
  for (const [name, { values }] of outlines) {
    for (const hostSet of values.flatMap(({ hostSets }) => hostSets)) remembered(direct, hostSet, () => []).push(name);
    yield;
  }
  const parentsOf = parentsIn(outlines);
  const receivers = new Map<AlikeHosts | string, Receivers>();
  for (const [hostSet, names] of direct) {
    yield;
    const carriers = [...reachedFrom(names, parentsOf)].filter((name) => outlines.get(name)?.varsOf);
    if (carriers.length === 0) continue;
    for (const [key, members] of groupBy(hostSet, (each) => (isShared(each) ? hostKey(each.hostname) : hostSet))) {
      const own = remembered(receivers, key, (): Receivers => ({ members, given: new Map() }));
      for (const name of carriers) remembered(own.given, name, () => outlines.get(name)?.varsOf?.(hostSet[0]) ?? {});
    }
  }
  return [...receivers.values()];
}

/** What each group gives to every one of its hosts. */
function* commonVars(receivers: readonly Receivers[]): Steps<Map<string, Vars>> {
  const common = new Map<string, Vars>();
  for (const [name, vars] of yield* flatMapping(receivers, ({ given }) => given)) {
    yield;
    const before = common.get(name) ?? vars;
    const isKept = ([key, value]: [string, Json]): boolean =>
      Object.hasOwn(vars, key) && exactKey(value) === exactKey(vars[key]);
    common.set(name, before === vars ? vars : Object.fromEntries(Object.entries(before).filter(isKept)));
  }
  return common;
}

function* withCommonVars(bare: Outlines, receivers: readonly Receivers[]): Steps<Map<string, Outline>> {
  const outlines = new Map(bare);
  for (const [name, common] of yield* commonVars(receivers)) {
    yield;
    const outline = bare.get(name) as Outline;
    const { ansible_group_priority: priority } = outline.vars;
    outlines.set(name, {
      ...outline,
      vars: priority === undefined ? common : { ansible_group_priority: priority, ...common },
    });
  }
  return outlines;
}

type Rank = (a: string, b: string) => number;

/** Sorts groups as Ansible does, with the winner first: by depth, by priority, and by name. */
function ranking(outlines: Outlines, depthOf: (name: string) => number, given?: Receivers['given']): Rank {
  const priorityOf = (name: string): number =>
    Number(given?.get(name)?.ansible_group_priority ?? outlines.get(name)?.vars.ansible_group_priority ?? 1);
  return (a, b) => depthOf(b) - depthOf(a) || priorityOf(b) - priorityOf(a) || compareText(b, a);
}

/** Another environment may have raised a group. That must then not give what it would have lost to the others. */
function withoutUsurped(receivers: Receivers, rank: Rank, ownRank: Rank): Receivers {
  const winners = new Map<string, string>();
  const kept = [...receivers.given]
    .sort(([a], [b]) => ownRank(a, b))
    .map(([name, vars]): [string, Vars] => {
      const isKept = ([key]: [string, Json]): boolean =>
        key === 'ansible_group_priority' ||
        rank(
          remembered(winners, key, () => name),
          name,
        ) <= 0;
      const entries = Object.entries(vars);
      return [name, entries.every(isKept) ? vars : Object.fromEntries(entries.filter(isKept))];
    });
  return { members: receivers.members, given: new Map(kept) };
}

/** For each group, the variables that it cannot hold itself and that no higher group gives these hosts. */
function decidedBy({ given }: Receivers, outlines: Outlines, rank: Rank): [string, Vars][] {
  const taken = new Set(['ansible_group_priority']);
  return [...given.keys()].sort(rank).flatMap((name): [string, Vars][] => {
    const won = Object.entries(given.get(name) ?? {}).filter(([key]) => !taken.has(key));
    for (const [key] of won) taken.add(key);
    const missing = won.filter(([key]) => !Object.hasOwn(outlines.get(name)?.vars ?? {}, key));
    return missing.length > 0 ? [[name, Object.fromEntries(missing)]] : [];
  });
}

/**
 * A group holds the variables on which its hosts agree. Each set of others goes to a child of it. A child beats all
 * that its parent beats, and holds only what its parent would have won, so every host gets what it would get alone.
 */
export function* addingVars(bare: Outlines, scene: Scene): Steps<Outlines> {
  if (![...bare.values()].some(({ varsOf }) => varsOf)) return bare;
  const found = yield* findingReceivers(bare, scene);
  const rank = ranking(yield* withCommonVars(bare, found), depthsIn(bare));
  const receivers = yield* flatMapping(found, (each) => {
    if (each.given.size < 2) return [each];
    const depthOf = scene.depthsFor(each.members[0]?.fields.environment);
    return [withoutUsurped(each, rank, ranking(bare, depthOf, each.given))];
  });
  const outlines = yield* withCommonVars(bare, receivers);
  const rests = yield* flatMapping(receivers, (each) =>
    decidedBy(each, outlines, rank).map(([parent, vars]) => ({ parent, vars, ...each })),
  );
  const nameOf = variantNamer((name) => bare.has(name) || scene.isHost(name));
  for (const [parent, own] of groupBy(rests, (each) => each.parent)) {
    yield;
    const children = [...groupBy(own, ({ vars }) => exactKey(vars)).values()].map((same) => {
      const hostSets = same.map(({ members }) => members as unknown as AlikeHosts);
      const name = nameOf(parent, distinct(hostSets.map(([{ fields }]) => fields.environment)));
      outlines.set(name, { ...EMPTY, values: [{ field: WRITTEN, hostSets }], vars: same[0]?.vars ?? {} });
      return name;
    });
    const outline = outlines.get(parent) as Outline;
    outlines.set(parent, { ...outline, children: [...outline.children, ...children] });
  }
  return outlines;
}
