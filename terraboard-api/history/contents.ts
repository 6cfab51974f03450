// What one version holds.
import type { VersionContents } from '../../core/model/history.js';
import type { Resource } from '../../core/model/resources.js';
import { compareText } from '../../core/model/values.js';
import { joined, opening, type LongText } from '../long-text.js';
import { stringifyExact } from '../state/json.js';
import { matchesFilter } from '../store/reader.js';
import type { Db } from '../store/tables.js';
import { containing, isAnyOf, pageOf } from './filters.js';
import { deposedIn, headsIn, linesIn, outputsOf } from './parts.js';
import type { Queries } from './queries.js';
import { versionOf, type VersionRow } from './versions.js';

/** Sums the amounts of each name, and gives the names in order. */
export function tally(amounts: Iterable<readonly [name: string, amount: number]>): [string, number][] {
  const sums = new Map<string, number>();
  for (const [name, amount] of amounts) sums.set(name, (sums.get(name) ?? 0) + amount);
  return [...sums].sort(([a], [b]) => compareText(a, b));
}

export async function versionContents(db: Db, version: VersionRow): Promise<VersionContents> {
  const heads = await headsIn(db, version);
  const outputs = await outputsOf(db, version);
  const modules = tally([
    ['', 0],
    ...outputs.map(({ module }) => [module, 0] as const),
    ...heads.map(({ module }) => [module, 1] as const),
  ]);
  return {
    version: versionOf(version),
    modules: modules.map(([module, count]) => ({ module, resource_count: count })),
    types: tally(heads.map(({ type }) => [type, 1])).map(([type, count]) => ({ type, resource_count: count })),
    outputs,
  };
}

/** The text of a `VersionResources`, in the state's own order. Attributes are never parsed. */
export async function versionResources(db: Db, version: VersionRow, query: Queries['resources']): Promise<LongText> {
  const holdsText = containing(query.q);
  function isWanted(head: Omit<Resource, 'attributes'>): boolean {
    const isPlaced = isAnyOf(query.module, head.module) && isAnyOf(query.address, head.address);
    return isPlaced && matchesFilter(head, { mode: query.mode, types: query.type }) && holdsText(head.address);
  }
  const heads = (await headsIn(db, version)).filter(isWanted);
  const deposed = stringifyExact((await deposedIn(db, version)).filter(isWanted));
  const resources = joined(linesIn(db, version, pageOf(heads, query)), (line) => line);
  const head = { version: versionOf(version), total: heads.length };
  return [opening(head, 'resources'), '[', resources, '],"deposed":', deposed, '}'];
}
