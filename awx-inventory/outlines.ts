// Puts Kabang's groups and those that users write together: one name is one group.
import type { Vars } from '../core/model/declaration.js';
import type { Member } from '../fleet/catalog.js';
import { groupBy, remembered } from '../fleet/collections.js';
import { childrenFor, varsFor, type Groups } from '../fleet/groups.js';
import { visiting, type Steps } from '../fleet/steps.js';
import { BARE_HANDICAP, WHOLE_APPLICATION } from '../fleet/group-fields.js';
import { UNGROUPED_GROUP } from '../fleet/group-names.js';
import type { FieldValue, Grouping } from './groups.js';

/** A group before its hosts are listed. */
export interface Outline {
  /** Their hosts are its own. */
  readonly values: readonly Pick<FieldValue, 'field' | 'hostSets'>[];
  readonly children: readonly string[];
  /** Those of them that are declared for an environment. */
  readonly childrenFor?: (environment: string | undefined) => ReadonlySet<string>;
  readonly order: readonly string[];
  /** What it holds if it has no hosts, or no `varsOf`. Its priority is always here. */
  readonly vars: Vars;
  /** All that states declare for one of its hosts. */
  readonly varsOf?: (member: Member) => Vars | undefined;
}

export type Outlines = ReadonlyMap<string, Outline>;

export const EMPTY: Outline = { values: [], children: [], order: [], vars: {} };

/** The groups that `groups` names or a state declares. `named` are the values of `WRITTEN`. */
export function writtenOutlines(named: readonly FieldValue[], declared: Groups): Outlines {
  const outlines = new Map<string, Outline>();
  for (const group of declared.values()) {
    const { name, children, order, vars } = group;
    const hasVars = group.declarations.some(({ fields }) => fields.vars);
    const varsOf = hasVars ? ({ fields }: Member): Vars => varsFor(group, fields.environment) : undefined;
    outlines.set(name, { values: [], children, childrenFor: (each) => childrenFor(group, each), order, vars, varsOf });
  }
  for (const each of named) outlines.set(each.value, { ...(outlines.get(each.value) ?? EMPTY), values: [each] });
  return outlines;
}

/** Some names and all that they lead to. */
export function reachedFrom(
  names: Iterable<string>,
  next: (name: string) => readonly string[] | undefined,
): Set<string> {
  const reached = new Set(names);
  for (const name of reached) for (const each of next(name) ?? []) reached.add(each);
  return reached;
}

export function parentsIn(outlines: Outlines): (name: string) => string[] {
  const edges = [...outlines].flatMap(([parent, { children }]) => children.map((child) => ({ parent, child })));
  const byChild = groupBy([...edges, { parent: 'ungrouped', child: UNGROUPED_GROUP }], ({ child }) => child);
  return (name) => byChild.get(name)?.map(({ parent }) => parent) ?? [];
}

/** A group's depth is its longest way from the top. */
export function depthsIn(outlines: Outlines): (name: string) => number {
  const parentsOf = parentsIn(outlines);
  const waiting = new Map(
    [...outlines.keys()].map((name) => [name, name === UNGROUPED_GROUP ? 0 : parentsOf(name).length]),
  );
  const ready = [...waiting.keys()].filter((name) => waiting.get(name) === 0);
  const depths = new Map([[UNGROUPED_GROUP, 1]]);
  const depthOf = (name: string): number => depths.get(name) ?? 0;
  for (const name of ready) {
    for (const child of outlines.get(name)?.children ?? []) {
      depths.set(child, Math.max(depthOf(child), depthOf(name) + 1));
      waiting.set(child, (waiting.get(child) ?? 0) - 1);
      if (waiting.get(child) === 0) ready.push(child);
    }
  }
  return depthOf;
}

/** The values whose hosts are in a group, through its children too. */
export function valuesUnder(outlines: Outlines, name: string): Outline['values'] {
  const family = reachedFrom([name], (each) => outlines.get(each)?.children);
  return [...family].flatMap((each) => outlines.get(each)?.values ?? []);
}

function prefixedOutline(own: FieldValue): Outline {
  const hasVars = own.field === WHOLE_APPLICATION && own.hostSets.some(([{ fields }]) => fields.vars);
  const varsOf = ({ declaration, fields }: Member): Vars | undefined =>
    declaration.applicationId === own.value ? fields.vars : undefined;
  const vars = { ...own.vars, ansible_group_priority: own.field.priority };
  return { ...EMPTY, values: [own], vars, varsOf: hasVars ? varsOf : undefined };
}

/** A declaration may add variables to a group of Kabang's. If it is also given members, it ranks as the user's own. */
function joined(ours: Outline | undefined, written: Outline): Outline {
  if (!ours) return written;
  const hasMembers = written.values.length + written.children.length > 0;
  return {
    ...written,
    values: [...ours.values, ...written.values],
    vars: { ...(!hasMembers && ours.vars), ...written.vars },
    varsOf: (member) => ({ ...ours.varsOf?.(member), ...written.varsOf?.(member) }),
  };
}

/** A parent takes over the members of a child that is left out, so that they keep the parent's variables. */
export function* without(outlines: Outlines, isLeftOut: (name: string) => boolean): Steps<Outlines> {
  const kept = new Map<string, Outline>();
  for (const [name, outline] of outlines) {
    yield;
    if (isLeftOut(name)) continue;
    const near = [...reachedFrom(outline.children, (child) => (isLeftOut(child) ? outlines.get(child)?.children : []))];
    const inherited = near.filter(isLeftOut).flatMap((child) => outlines.get(child)?.values ?? []);
    kept.set(name, {
      ...outline,
      values: [...outline.values, ...inherited],
      children: near.filter((child) => !isLeftOut(child)),
    });
  }
  return kept;
}

/** Bare groups list their hosts themselves: as parents they would make other groups deeper, and depth beats priority. */
export function* outlining({ prefixed, bare }: Grouping, written: Outlines): Steps<Outlines> {
  const outlines = new Map<string, Outline>();
  yield* visiting(prefixed, ([name, each]) => outlines.set(name, prefixedOutline(each)));
  for (const [name, values] of bare) {
    const priority = Math.min(...values.map(({ field }) => field.priority)) - BARE_HANDICAP;
    if (!written.has(name)) outlines.set(name, { ...EMPTY, values, vars: { ansible_group_priority: priority } });
  }
  for (const [name, outline] of written) {
    // Ansible takes a host out of `ungrouped` once it has another group, but not out of a child of it.
    outlines.set(name === 'ungrouped' ? UNGROUPED_GROUP : name, joined(outlines.get(name), outline));
  }
  for (const { children } of written.values()) for (const child of children) remembered(outlines, child, () => EMPTY);
  return outlines;
}
