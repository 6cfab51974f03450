// The differences between two values, down to their leaves.
import { diffArrays } from 'diff';
import type { ValueChange } from '../../core/model/history.js';
import { isJsonObject, type JsonObject } from '../state/json.js';
import { sortedJson, sortedKeys } from './sorted-json.js';

type Path = ValueChange['path'];

/** Aligning two lists costs their length times this. Lists that differ more are compared position by position. */
const MOST_LIST_EDITS = 200;

function* objectChanges(before: JsonObject, after: JsonObject, path: Path): Generator<ValueChange> {
  for (const key of sortedKeys({ ...before, ...after })) {
    if (!Object.hasOwn(after, key)) yield { path: [...path, key], before: before[key] };
    else if (!Object.hasOwn(before, key)) yield { path: [...path, key], after: after[key] };
    else yield* valueChanges(before[key], after[key], [...path, key]);
  }
}

/** Where two lists differ: `removed` items from position `from` gave way to `added` items at position `to`. */
interface Gap {
  from: number;
  to: number;
  removed: number;
  added: number;
}

/** Aligned, so that one new item at the front is one change, and not one for every item behind it. */
function gapsBetween(before: unknown[], after: unknown[]): Gap[] {
  const runs = diffArrays(before.map(sortedJson), after.map(sortedJson), { maxEditLength: MOST_LIST_EDITS });
  if (!runs) return [{ from: 0, to: 0, removed: before.length, added: after.length }];
  let gap: Gap = { from: 0, to: 0, removed: 0, added: 0 };
  const gaps = [gap];
  for (const { added, removed, count } of runs) {
    if (added) gap.added += count;
    else if (removed) gap.removed += count;
    else {
      gap = { from: gap.from + gap.removed + count, to: gap.to + gap.added + count, removed: 0, added: 0 };
      gaps.push(gap);
    }
  }
  return gaps;
}

function* listChanges(before: unknown[], after: unknown[], path: Path): Generator<ValueChange> {
  for (const { from, to, removed, added } of gapsBetween(before, after)) {
    for (let step = 0; step < Math.max(removed, added); step++) {
      if (step >= added) yield { path: [...path, from + step], before: before[from + step] };
      else if (step >= removed) yield { path: [...path, to + step], after: after[to + step] };
      else yield* valueChanges(before[from + step], after[to + step], [...path, to + step]);
    }
  }
}

export function* valueChanges(before: unknown, after: unknown, path: Path = []): Generator<ValueChange> {
  if (before === after) return;
  if (isJsonObject(before) && isJsonObject(after)) yield* objectChanges(before, after, path);
  else if (Array.isArray(before) && Array.isArray(after)) yield* listChanges(before, after, path);
  else if (sortedJson(before) !== sortedJson(after)) yield { path, before, after };
}
