// What a plan would change. A submitted plan may have any shape, so nothing here assumes one.
import type { ValueChange } from '../../../../core/model/history.js';
import { compareText, isObject } from '../../../../core/model/values.js';

export const PLANNED_ACTIONS = ['create', 'update', 'replace', 'delete', 'forget', 'read', 'import', 'move'] as const;
export type PlannedAction = (typeof PLANNED_ACTIONS)[number];

interface PlannedValue extends ValueChange {
  unknown?: boolean;
  note?: string;
}

export interface PlannedChange {
  address: string;
  module: string;
  action: PlannedAction;
  note?: string;
  changes: PlannedValue[];
}

type Path = ValueChange['path'];

const MOST_DEPTH = 32;

function objectOf(value: unknown): Record<string, unknown> {
  return isObject(value) ? value : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

function childrenOf(value: unknown): Map<string | number, unknown> {
  return new Map<string | number, unknown>(Array.isArray(value) ? value.entries() : Object.entries(objectOf(value)));
}

function hasUnknown(marks: unknown, depth = 0): boolean {
  return (
    marks === true ||
    (depth < MOST_DEPTH && [...childrenOf(marks).values()].some((each) => hasUnknown(each, depth + 1)))
  );
}

/** Null is how a plan says that an attribute is not set. */
function compare(path: Path, before: unknown, after: unknown, marks: unknown): PlannedValue[] {
  if (marks === true) return [{ path, before: before ?? undefined, unknown: true }];
  const sides = [before, after].filter((side) => side !== null && side !== undefined);
  const areAlike = sides.every(Array.isArray) || sides.every(isObject);
  // What comes or goes whole is shown whole, attribute by attribute.
  const opens = areAlike && (sides.length === 2 || path.length === 0 || hasUnknown(marks)) && path.length < MOST_DEPTH;
  if (!opens) {
    const same = JSON.stringify(before ?? null) === JSON.stringify(after ?? null);
    return same ? [] : [{ path, before: before ?? undefined, after: after ?? undefined }];
  }
  const [old, next, unknown] = [childrenOf(before), childrenOf(after), childrenOf(marks)];
  return [...new Set([...old.keys(), ...next.keys(), ...unknown.keys()])]
    .sort((a, b) => (typeof a === 'number' && typeof b === 'number' ? a - b : compareText(String(a), String(b))))
    .flatMap((key) => compare([...path, key], old.get(key), next.get(key), unknown.get(key)));
}

function valuesOf(change: Record<string, unknown>): PlannedValue[] {
  const causes = listOf(change.replace_paths).map(listOf);
  return compare([], change.before, change.after, change.after_unknown).map((value) => {
    const forces = causes.some((cause) =>
      cause.every((step, at) => at >= value.path.length || step === value.path[at]),
    );
    return forces ? { ...value, note: 'forces replacement' } : value;
  });
}

function actionOf(entry: Record<string, unknown>, change: Record<string, unknown>): PlannedAction | undefined {
  const actions = listOf(change.actions);
  if (actions.includes('create') && actions.length > 1) return 'replace';
  const action = PLANNED_ACTIONS.find((each) => actions.includes(each));
  if (action) return action;
  if (change.importing) return 'import';
  return entry.previous_address ? 'move' : undefined;
}

function describe(entry: Record<string, unknown>): PlannedChange[] {
  const change = objectOf(entry.change);
  const action = actionOf(entry, change);
  if (!action) return [];
  const previous = textOf(entry.previous_address);
  const note = previous ? `was ${previous}` : entry.deposed ? 'deposed' : undefined;
  return [
    { address: textOf(entry.address), module: textOf(entry.module_address), action, note, changes: valuesOf(change) },
  ];
}

export function plannedChanges(plan: unknown): { resources: PlannedChange[]; outputs: PlannedChange[] } {
  const { resource_changes: resources, output_changes: outputs } = objectOf(plan);
  return {
    resources: listOf(resources).map(objectOf).flatMap(describe),
    outputs: Object.entries(objectOf(outputs)).flatMap(([address, change]) => describe({ address, change })),
  };
}
