// What it takes to get from one version of a state to another. The work follows what differs.
import { LRUCache } from 'lru-cache';
import type { Diff, DiffAction, Output, OutputDiff, Page, ResourceDiff } from '../../core/model/history.js';
import { compareText } from '../../core/model/values.js';
import { headOf } from '../store/packing.js';
import type { Db } from '../store/tables.js';
import { valueChanges } from './changes.js';
import { pageOf } from './filters.js';
import { outputsOf, parseLine, unsharedLines } from './parts.js';
import { versionOf, type VersionRow } from './versions.js';

type Counts = Diff['counts'];

interface Pair<Item> {
  before?: Item;
  after?: Item;
}

function pairUp<Item>(before: Item[], after: Item[], keyOf: (item: Item) => string): Pair<Item>[] {
  const pairs = new Map<string, Pair<Item>>(before.map((item) => [keyOf(item), { before: item }]));
  for (const item of after) {
    const key = keyOf(item);
    pairs.set(key, { ...pairs.get(key), after: item });
  }
  return [...pairs].sort(([a], [b]) => compareText(a, b)).map(([, pair]) => pair);
}

function actionOf({ before, after }: Pair<unknown>): DiffAction {
  return before === undefined ? 'added' : after === undefined ? 'removed' : 'changed';
}

/** Two lines can differ in no more than the order of their keys. */
function differs({ before, after }: Pair<string>): boolean {
  return !before || !after || !valueChanges(parseLine(before), parseLine(after)).next().done;
}

async function changedInstances(db: Db, from: VersionRow | undefined, to: VersionRow): Promise<Pair<string>[]> {
  const [before, after] = await unsharedLines(db, from, to);
  return pairUp(before, after, (line) => headOf(line).address).filter(differs);
}

function countsOf(pairs: Pair<string>[]): Counts {
  const counts = { added: 0, removed: 0, changed: 0 };
  for (const pair of pairs) counts[actionOf(pair)] += 1;
  return counts;
}

function resourceDiff(pair: Pair<string>): ResourceDiff {
  const [before, after] = [pair.before, pair.after].map((line) => (line ? parseLine(line) : undefined));
  return {
    ...headOf(pair.after ?? pair.before ?? ''),
    action: actionOf(pair),
    was_tainted: before?.tainted ?? false,
    changes: [...valueChanges(before?.attributes ?? {}, after?.attributes ?? {})],
  };
}

function outputDiff(pair: Pair<Output>): OutputDiff[] {
  const { before, after } = pair;
  const { value: _, ...head } = (after ?? before) as Output;
  const changes =
    before && after
      ? [...valueChanges(before.value, after.value)]
      : [{ path: [], before: before?.value, after: after?.value }];
  if (changes.length === 0 && before?.sensitive === after?.sensitive) return [];
  return [{ ...head, action: actionOf(pair), changes }];
}

export async function diffVersions(
  db: Db,
  from: VersionRow | undefined,
  to: VersionRow,
  page: Required<Page>,
): Promise<Diff> {
  const pairs = await changedInstances(db, from, to);
  const [before, after] = [from ? await outputsOf(db, from) : [], await outputsOf(db, to)];
  return {
    from: from ? versionOf(from) : null,
    to: versionOf(to),
    counts: countsOf(pairs),
    total: pairs.length,
    resources: pageOf(pairs, page).map(resourceDiff),
    outputs: pairUp(before, after, ({ module, name }) => JSON.stringify([module, name])).flatMap(outputDiff),
  };
}

/** An open overview asks for the same few again and again. Digests name contents, so an entry is never stale. */
const knownCounts = new LRUCache<string, Counts>({ max: 10_000 });

export async function countChanges(db: Db, from: VersionRow, to: VersionRow): Promise<Counts> {
  const key = from.digest + to.digest;
  const counts = knownCounts.get(key) ?? countsOf(await changedInstances(db, from, to));
  knownCounts.set(key, counts);
  return counts;
}
