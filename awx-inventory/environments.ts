// A child that only one environment declares must not bring the hosts of another into its parent, and so into its plays.
import { remembered } from '../fleet/collections.js';
import { WRITTEN } from '../fleet/group-fields.js';
import { atOnce, type Steps } from '../fleet/steps.js';
import type { AlikeHosts } from './groups.js';
import { depthsIn, EMPTY, reachedFrom, without, type Outline, type Outlines } from './outlines.js';

const environmentOf = ([{ fields }]: AlikeHosts): string | undefined => fields.environment;
const rungAt = (depth: number): string => `kabang_depth_${depth}`;

/** The hosts of one environment that are in a group, through the children that are declared for it. */
function hostsUnder(outlines: Outlines, name: string, environment: string | undefined): AlikeHosts[] {
  const family = reachedFrom([name], (each) => [...(outlines.get(each)?.childrenFor?.(environment) ?? [])]);
  return [...family]
    .flatMap((each) => outlines.get(each)?.values ?? [])
    .flatMap(({ hostSets }) => hostSets.filter((hostSet) => environmentOf(hostSet) === environment));
}

/**
 * The parent of such a child lists the right hosts itself. Ansible ranks groups by depth, so the child then hangs from
 * a ladder of bare groups, at the depth that it had.
 */
export function* keepingApart(whole: Outlines, hostSets: readonly AlikeHosts[]): Steps<Outlines> {
  const environments = [...new Set(hostSets.map(environmentOf))];
  const outlines = new Map(whole);
  const rungs = new Map<number, Set<string>>();
  let depthOf: ((name: string) => number) | undefined;
  for (const [name, { children, childrenFor }] of whole) {
    for (const child of children) {
      yield;
      const isDeclared = (environment: string | undefined): boolean => childrenFor?.(environment).has(child) ?? true;
      const under = (environment: string | undefined): AlikeHosts[] => hostsUnder(whole, child, environment);
      if (environments.every((each) => isDeclared(each) || under(each).length === 0)) continue;
      const outline = outlines.get(name) as Outline;
      outlines.set(name, {
        ...outline,
        values: [...outline.values, { field: WRITTEN, hostSets: environments.filter(isDeclared).flatMap(under) }],
        children: outline.children.filter((each) => each !== child),
      });
      remembered(rungs, (depthOf ??= depthsIn(whole))(name), () => new Set()).add(child);
    }
  }
  const deepest = Math.max(...rungs.keys());
  for (let depth = 0; depth <= deepest; depth++) {
    const children = [...(rungs.get(depth) ?? []), ...(depth < deepest ? [rungAt(depth + 1)] : [])];
    outlines.set(rungAt(depth), { ...EMPTY, children });
  }
  return outlines;
}

/** The depths that groups have in the inventory of one environment, without the children that only others declare. */
export function depthsByEnvironment(
  whole: Outlines,
  isHost: (name: string) => boolean,
): (environment: string | undefined) => (name: string) => number {
  const parents = [...whole].filter(([, { children }]) => children.length > 0);
  const known = new Map<string | undefined, (name: string) => number>();
  return (environment) =>
    remembered(known, environment, () => {
      const own = parents.map(([name, { childrenFor }]): [string, Outline] => [
        name,
        { ...EMPTY, children: [...(childrenFor?.(environment) ?? [])] },
      ]);
      return depthsIn(atOnce(without(new Map(own), isHost)));
    });
}
