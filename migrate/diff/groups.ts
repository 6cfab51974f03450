// The groups of two inventories: their members, the order of those, and their children.
import { compareText } from '../../core/model/values.js';
import { isImplicit, membersOf, type Estate } from '../ansible/estate.js';

export interface Members {
  readonly group: string;
  readonly hosts: readonly string[];
}

/** The first place in a group at which a play finds another host. */
export interface OrderChange {
  readonly group: string;
  readonly index: number;
  readonly before: string;
  readonly after: string;
}

interface Side {
  readonly groups: Members[];
  /** Of groups that both sides have. */
  readonly members: Members[];
}

export interface GroupChanges {
  readonly lost: Side & { order: OrderChange[]; children: { group: string; children: string[] }[] };
  readonly gained: Side;
}

function without(items: readonly string[], others: readonly string[]): string[] {
  const excluded = new Set(others);
  return items.filter((item) => !excluded.has(item));
}

function namesIn({ groups }: Estate): string[] {
  return [...groups.keys()].sort(compareText);
}

export function compareGroups(before: Estate, after: Estate): GroupChanges {
  const lost: GroupChanges['lost'] = { groups: [], members: [], order: [], children: [] };
  const fresh = namesIn(after).filter((group) => !before.groups.has(group));
  const gained: Side = { groups: fresh.map((group) => ({ group, hosts: membersOf(after, group) })), members: [] };

  for (const group of namesIn(before)) {
    const [had, has] = [membersOf(before, group), membersOf(after, group)];
    const served = after.groups.get(group);
    if (!served) {
      lost.groups.push({ group, hosts: had });
      continue;
    }
    const [left, joined] = [without(had, has), without(has, had)];
    if (group !== 'all') {
      const children = without(before.groups.get(group)?.children ?? [], served.children);
      if (left.length > 0) lost.members.push({ group, hosts: left });
      if (joined.length > 0) gained.members.push({ group, hosts: joined });
      if (children.length > 0) lost.children.push({ group, children });
    }
    // A newcomer that comes before an old member changes its number. `all` may take in a whole fleet, though.
    const [was, is] = [without(had, left), isImplicit(group) ? without(has, joined) : has];
    const index = was.findIndex((host, at) => host !== is[at]);
    if (index >= 0) lost.order.push({ group, index, before: was[index] ?? '', after: is[index] ?? '' });
  }
  return { lost, gained };
}
