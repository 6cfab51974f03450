// What it takes to get from one version of a state to another. The work follows what differs.
import { LRUCache } from 'lru-cache';
import type { Diff, DiffAction, Output, OutputDiff, Page, ResourceDiff } from '../../core/model/history.js';
import type { Resource } from '../../core/model/resources.js';
import { compareText } from '../../core/model/values.js';
import { joined, opening, type LongText } from '../long-text.js';
import { stringifyExact } from '../state/json.js';
import type { Head } from '../store/contents.js';
import type { Db } from '../store/tables.js';
import { valueChanges } from './changes.js';
import { pageOf } from './filters.js';
import { deposedIn, outputsOf, readPairs, unsharedHeads, type Pair } from './parts.js';
import { versionOf, type VersionRow } from './versions.js';

type Counts = Diff['counts'];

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

async function changedInstances(db: Db, from: VersionRow | undefined, to: VersionRow): Promise<Pair<Head>[]> {
  const pairs = pairUp(...(await unsharedHeads(db, from, to)), ({ address }) => address);
  const inBoth = pairs.filter(({ before, after }) => before && after);
  // Two lines can differ in no more than the order of their keys.
  const same = new Set<Pair<Head>>();
  for await (const [pair, { before, after }] of readPairs(db, [from ?? to, to], inBoth)) {
    if (valueChanges(before, after).next().done) same.add(pair);
  }
  return pairs.filter((pair) => !same.has(pair));
}

function countsOf(pairs: Pair<Head>[]): Counts {
  const counts = { added: 0, removed: 0, changed: 0 };
  for (const pair of pairs) counts[actionOf(pair)] += 1;
  return counts;
}

function resourceDiff(pair: Pair<Resource>): ResourceDiff {
  const { before, after } = pair;
  const { attributes: _, ...head } = (after ?? before) as Resource;
  return {
    ...head,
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

async function deposedDiffs(db: Db, from: VersionRow | undefined, to: VersionRow): Promise<ResourceDiff[]> {
  const [before, after] = [from ? await deposedIn(db, from) : [], await deposedIn(db, to)];
  return pairUp(before, after, ({ address, deposed }) => `${address} ${deposed}`)
    .map(resourceDiff)
    .filter(({ action, changes }) => action !== 'changed' || changes.length > 0);
}

/** The text of a `Diff`. */
export async function diffVersions(
  db: Db,
  from: VersionRow | undefined,
  to: VersionRow,
  page: Required<Page>,
): Promise<LongText> {
  const pairs = await changedInstances(db, from, to);
  const [before, after] = [from ? await outputsOf(db, from) : [], await outputsOf(db, to)];
  const head = { from: from ? versionOf(from) : null, to: versionOf(to), counts: countsOf(pairs), total: pairs.length };
  const shown = readPairs(db, [from ?? to, to], pageOf(pairs, page));
  const resources = joined(shown, ([, pair]) => stringifyExact(resourceDiff(pair)));
  const outputs = pairUp(before, after, ({ module, name }) => JSON.stringify([module, name])).flatMap(outputDiff);
  const rest = stringifyExact({ outputs, deposed: await deposedDiffs(db, from, to) });
  return [opening(head, 'resources'), '[', resources, '],', rest.slice(1)];
}

/** An open overview asks for the same few again and again. Digests name contents, so an entry is never stale. */
const knownCounts = new LRUCache<string, Counts>({ max: 10_000 });

/** With deposed objects, as the pages count. */
export async function countChanges(db: Db, from: VersionRow, to: VersionRow): Promise<Counts> {
  const key = from.digest + to.digest;
  const known = knownCounts.get(key);
  if (known) return known;
  const counts = countsOf(await changedInstances(db, from, to));
  for (const { action } of await deposedDiffs(db, from, to)) counts[action] += 1;
  knownCounts.set(key, counts);
  return counts;
}
