// What a plan would change. A submitted plan may have any shape, so nothing here assumes one.
import type { ValueChange } from '../../core/model/history.js';
import { PLANNED_ACTIONS, type PlannedAction, type PlannedChange, type PlannedValue } from '../../core/model/plans.js';
import { compareText } from '../../core/model/values.js';
import { asObject, asObjects, isJsonObject, stringifyExact, type JsonObject } from '../state/json.js';

export type Path = ValueChange['path'];

/** A resource or an output that a plan does something to. */
export interface Entry extends Omit<PlannedChange, 'changes'> {
  isOutput: boolean;
  change: JsonObject;
}

const MOST_DEPTH = 32;

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function actionOf(entry: JsonObject, change: JsonObject): PlannedAction | undefined {
  const actions = listOf(change.actions).filter((action) => action !== 'no-op');
  if (actions.includes('create') && actions.length > 1) return 'replace';
  // An action that a later Terraform invents must not pass for none.
  if (actions.length > 0) return PLANNED_ACTIONS.find((each) => actions.includes(each)) ?? 'update';
  if (change.importing) return 'import';
  return entry.previous_address ? 'move' : undefined;
}

function entryOf(entry: JsonObject, isOutput: boolean): Entry[] {
  const change = asObject(entry.change);
  const action = actionOf(entry, change);
  if (!action) return [];
  return [
    {
      address: textOf(entry.address) ?? '',
      module: textOf(entry.module_address) ?? '',
      action,
      reason: textOf(entry.action_reason),
      import_id: change.importing ? (textOf(asObject(change.importing).id) ?? '') : undefined,
      previous_address: textOf(entry.previous_address),
      deposed: textOf(entry.deposed),
      isOutput,
      change,
    },
  ];
}

/** Resources, then outputs. Redaction keeps their order. */
export function entriesOf(plan: unknown): Entry[] {
  const { resource_changes: resources, output_changes: outputs } = asObject(plan);
  return [
    ...asObjects(resources).flatMap((entry) => entryOf(entry, false)),
    ...Object.entries(asObject(outputs)).flatMap(([address, change]) => entryOf({ address, change }, true)),
  ];
}

function childrenOf(value: unknown): Map<string | number, unknown> {
  return new Map<string | number, unknown>(Array.isArray(value) ? value.entries() : Object.entries(asObject(value)));
}

function hasUnknown(marks: unknown, depth = 0): boolean {
  return (
    marks === true ||
    (depth < MOST_DEPTH && [...childrenOf(marks).values()].some((each) => hasUnknown(each, depth + 1)))
  );
}

/** The paths at which the values differ behind their redaction, each as JSON. */
type Secrets = ReadonlySet<string>;

/** Null is how a plan says that an attribute is not set. */
function compare(path: Path, before: unknown, after: unknown, marks: unknown, secrets: Secrets): PlannedValue[] {
  if (marks === true) return [{ path, before: before ?? undefined, unknown: true }];
  const sides = [before, after].filter((side) => side !== null && side !== undefined);
  const areAlike = sides.every(Array.isArray) || sides.every(isJsonObject);
  // What comes or goes whole is shown whole, attribute by attribute.
  const opens = areAlike && (sides.length === 2 || path.length === 0 || hasUnknown(marks)) && path.length < MOST_DEPTH;
  if (!opens) {
    const value = { path, before: before ?? undefined, after: after ?? undefined };
    if (before !== after && stringifyExact(before ?? null) !== stringifyExact(after ?? null)) return [value];
    return secrets.size > 0 && secrets.has(JSON.stringify(path)) ? [{ ...value, secret: true }] : [];
  }
  const [old, next, unknown] = [childrenOf(before), childrenOf(after), childrenOf(marks)];
  return [...new Set([...old.keys(), ...next.keys(), ...unknown.keys()])]
    .sort((a, b) => (typeof a === 'number' && typeof b === 'number' ? a - b : compareText(String(a), String(b))))
    .flatMap((key) => compare([...path, key], old.get(key), next.get(key), unknown.get(key), secrets));
}

export function differences({ change }: Entry, secrets: readonly Path[] = []): PlannedValue[] {
  const hidden = new Set(secrets.map((path) => JSON.stringify(path)));
  return compare([], change.before, change.after, change.after_unknown, hidden);
}

/** The places whose change cannot be made in place. */
export function causesOf({ change }: Entry): Path[] {
  return listOf(change.replace_paths).map(listOf) as Path[];
}

export function describeEntry(entry: Entry, secrets?: readonly Path[]): PlannedChange {
  const { change: _change, isOutput: _isOutput, ...head } = entry;
  const causes = causesOf(entry);
  const changes = differences(entry, secrets).map((value) => {
    const { path } = value;
    const forces = causes.some((cause) => cause.every((step, at) => at >= path.length || step === path[at]));
    return forces ? { ...value, forces_replacement: true } : value;
  });
  return { ...head, changes };
}
