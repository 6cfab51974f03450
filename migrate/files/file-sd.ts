// Prometheus file SD: a list of groups, each with targets and labels.
import { canonicalIp, isPort } from '../../core/model/formats.js';
import { isNull, refuse, type MapTree, type Tree } from './yaml-tree.js';

export interface FileTarget {
  /** As Prometheus has it in `__address__`. */
  readonly target: string;
  /** Without the port, and without the brackets of IPv6. */
  readonly address: string;
  readonly port: number | undefined;
  /** None is empty: to Prometheus that is no label. */
  readonly labels: ReadonlyMap<string, string>;
  readonly place: string;
}

/** Aliases can make a short file long. */
const MAX_TARGETS = 1_000_000;

function splitTarget(target: string): Pick<FileTarget, 'target' | 'address' | 'port'> {
  // Only in brackets can a port be put after it, so that is how it is served.
  if (target.includes(':') && canonicalIp(target)) return { target: `[${target}]`, address: target, port: undefined };
  const [, bracketed, name, digits] = /^(?:\[([^\]]*:[^\]]*)\]|([^:]+))(?::(\d+))?$/.exec(target) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (port !== undefined && !isPort(port)) return { target, address: target, port: undefined };
  return { target, address: bracketed ?? name ?? target, port };
}

function asMap(tree: Tree, expected: string): MapTree {
  if (tree.kind !== 'map') refuse(tree.place, `expected ${expected}`);
  const [repeat] = tree.repeated;
  if (repeat) refuse(repeat.place, 'this key is given twice; if it starts a new group, put "- " before it');
  return tree;
}

function readLabels(tree: Tree | undefined): Map<string, string> {
  const labels = new Map<string, string>();
  if (!tree || isNull(tree)) return labels;
  for (const [name, { key, value }] of asMap(tree, '"name: value" lines under labels').entries) {
    if (value.kind !== 'scalar') refuse(key.place, "a label's value must be text; put it in quotes");
    if (!isNull(value) && value.text !== '') labels.set(name, value.text);
  }
  return labels;
}

function readGroup(tree: Tree): FileTarget[] {
  const { entries, place } = asMap(tree, 'a group with "targets" and "labels"');
  for (const [name, { key }] of entries) {
    if (name === 'targets' || name === 'labels') continue;
    refuse(key.place, 'a group has only "targets" and "labels"; if this is a label, indent it under "labels"');
  }
  const labels = readLabels(entries.get('labels')?.value);
  const targets = entries.get('targets')?.value;
  if (!targets) refuse(place, 'this group has no "targets"; if it belongs to the one above, remove its "- "');
  if (isNull(targets)) return [];
  if (targets.kind !== 'list') refuse(targets.place, '"targets" must be a list, such as [web01, web02]');
  return targets.items.map((item) => {
    if (item.kind !== 'scalar') refuse(item.place, 'a target must be text; put it in quotes');
    if (isNull(item) || item.text === '') refuse(item.place, 'this target is empty');
    return { ...splitTarget(item.text), labels, place: item.place };
  });
}

export function readFileSd(groups: readonly Tree[]): FileTarget[] {
  let count = 0;
  return groups.flatMap((group) => {
    const targets = readGroup(group);
    count += targets.length;
    return count > MAX_TARGETS ? refuse(group.place, `the file has more than ${MAX_TARGETS} targets`) : targets;
  });
}
