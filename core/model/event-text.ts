// An event in few words, for the commands and the pages.
import type { FieldChange, FieldValue, FleetEvent } from './journal.js';
import { isObject } from './values.js';

export type Verb = 'added' | 'changed' | 'removed';

/** With only one side, the value came or went. */
export interface ChangeText {
  field: string;
  before?: string;
  after?: string;
}

/** What tells a host or an application that comes or goes from the others. */
const TELLING_FIELDS = ['ip', 'applications'];

export function verbOf({ type }: FleetEvent): Verb {
  return type.slice(type.indexOf('.') + 1) as Verb;
}

function textOf(values: readonly unknown[]): string | undefined {
  const texts = values.map((value) => (typeof value === 'string' && value !== '' ? value : JSON.stringify(value)));
  return texts.length > 0 ? texts.join(', ') : undefined;
}

function itemsOf(value: unknown): unknown[] {
  return [value ?? []].flat();
}

function without(items: readonly unknown[], others: readonly unknown[]): unknown[] {
  const known = new Set(others.map((item) => JSON.stringify(item)));
  return items.filter((item) => !known.has(JSON.stringify(item)));
}

/** As JSON, since a variable's type and the order of its items count. */
function describeVariables(before: unknown, after: unknown): ChangeText[] {
  const textsOf = (sets: unknown): [string, string][] =>
    itemsOf(sets).flatMap((vars) =>
      Object.entries(vars as object).map(([name, value]): [string, string] => [name, JSON.stringify(value)]),
    );
  const byName = (sets: unknown): Map<string, string[]> => {
    const values = new Map<string, string[]>();
    for (const [name, text] of textsOf(sets))
      values.set(name, [...new Set([...(values.get(name) ?? []), text])].sort());
    return values;
  };
  const [were, are] = [byName(before), byName(after)];
  return [...new Set([...were.keys(), ...are.keys()])]
    .map((name) => ({ field: `vars.${name}`, before: were.get(name)?.join(', '), after: are.get(name)?.join(', ') }))
    .filter((change) => change.before !== change.after);
}

/** Of a map, only the keys that differ. Of a list, only the items. */
function describe({ field, before, after }: FieldChange): ChangeText[] {
  if (field === 'vars') return describeVariables(before, after);
  if ((before ?? after) !== null && isObject(before ?? {}) && isObject(after ?? {})) {
    const [were, are] = [new Map(Object.entries(before ?? {})), new Map(Object.entries(after ?? {}))];
    return [...new Set([...were.keys(), ...are.keys()])].flatMap((key) =>
      describe({
        field: `${field}.${key}`,
        before: (were.get(key) ?? null) as FieldValue,
        after: (are.get(key) ?? null) as FieldValue,
      }),
    );
  }
  const [was, is] = [itemsOf(before), itemsOf(after)];
  const [lost, gained] = [textOf(without(was, is)), textOf(without(is, was))];
  return (lost ?? gained) ? [{ field, before: lost, after: gained }] : [];
}

export function changeTexts(event: FleetEvent): ChangeText[] {
  const isShown = ({ field }: FieldChange): boolean => verbOf(event) === 'changed' || TELLING_FIELDS.includes(field);
  return event.changes.filter(isShown).flatMap(describe);
}
