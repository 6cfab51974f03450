// Terraboard's comparison. Its outer lists run from `from` to `to`, and each resource's own diff runs backwards.
import { ApiError } from '../../core/model/errors.js';
import type { Resource } from '../../core/model/resources.js';
import type { Answer } from '../../core/model/terraboard.js';
import { headsIn, readPairs, type Pair } from '../history/parts.js';
import { compareBytes, sortedKeys } from '../history/sorted-json.js';
import type { VersionRow } from '../history/versions.js';
import { joined, listOf, type LongText } from '../long-text.js';
import type { Head } from '../store/contents.js';
import { goIndex, goJson, goTimeString } from './go-text.js';
import { findVersion } from './lineages.js';
import type { Context } from './paths.js';
import type { Queries } from './queries.js';
import { unifiedDiff, type Line } from './unified-diff.js';

type Comparison = Answer<'compare'>;
type ResourceDiff = Comparison['differences']['resource_diff'][string];

/** JSON text by key, in order. */
type Attributes = Map<string, string>;

function attributesOf({ attributes }: Resource): Attributes {
  return new Map(sortedKeys(attributes).map((key) => [key, goJson(attributes[key])]));
}

function opening({ type, name }: Resource): string {
  return `resource "${type}" "${name}" {`;
}

function assignment(key: string, json: string): string {
  return `  ${key} = "${json}"`;
}

function render(resource: Resource): string {
  const assignments = [...attributesOf(resource)].map(([key, json]) => assignment(key, json));
  return [opening(resource), ...assignments, '}', ''].join('\n');
}

function onlyIn(own: Attributes, other: Attributes): Record<string, string> {
  return Object.fromEntries([...own].filter(([key]) => !other.has(key)));
}

/** Each attribute has a line, in key order, so keys pair the lines: no search is needed, however much differs. */
function pairLines(older: Attributes, newer: Attributes): Line[] {
  return [...new Set([...older.keys(), ...newer.keys()])].sort(compareBytes).flatMap((key) => {
    // The flat key of an old state can hold a line break.
    const lines = (mark: Line[0], json: string | undefined): Line[] =>
      json === undefined
        ? []
        : assignment(key, json)
            .split('\n')
            .map((text) => [mark, text]);
    const [was, is] = [older.get(key), newer.get(key)];
    return was === is ? lines(' ', is) : [...lines('-', was), ...lines('+', is)];
  });
}

export function diffResource(older: Resource, newer: Resource, titles: [string, string]): ResourceDiff | undefined {
  const [was, is] = [attributesOf(older), attributesOf(newer)];
  const lines = pairLines(was, is);
  if (lines.every(([mark]) => mark === ' ')) return undefined;
  return {
    only_in_old: onlyIn(was, is),
    only_in_new: onlyIn(is, was),
    unified_diff: unifiedDiff(...titles, [[' ', opening(newer)], ...lines, [' ', '}'], [' ', '']]),
  };
}

/** Each side by key. Keys have no mode, except where a data source would share one with a resource. */
function byKey(from: Head[], to: Head[]): [Map<string, Head>, Map<string, Head>] {
  const keyOf = ({ module, type, name, index }: Head, prefix = ''): string =>
    `${module}.${prefix}${type}.${name}${goIndex(index)}`;
  const managed = new Set([...from, ...to].flatMap((head) => (head.mode === 'managed' ? keyOf(head) : [])));
  const distinctKey = (head: Head): string =>
    keyOf(head, head.mode === 'data' && managed.has(keyOf(head)) ? 'data.' : '');
  const keyed = (heads: Head[]): Map<string, Head> => new Map(heads.map((head) => [distinctKey(head), head]));
  return [keyed(from), keyed(to)];
}

/** The text of a `Comparison`. */
export async function compare(context: Context, lineage: string, query: Queries['compare']): Promise<LongText> {
  const { db, pathOf } = context;

  async function side(name: 'from' | 'to'): Promise<VersionRow> {
    const version = await findVersion(db, lineage, query[name]);
    if (version) return version;
    const status = query[name] === undefined ? 400 : 404;
    throw new ApiError(status, 'Failed to compare state versions', `${name} version is unknown`);
  }
  function statsOf(version: VersionRow): Comparison['stats']['from'] {
    const { name, resource_count, terraform_version: terraform, serial } = version;
    const path = pathOf(version);
    return { path, version_id: name, resource_count, terraform_version: terraform ?? '', serial: serial ?? 0 };
  }
  const titleOf = (version: VersionRow): string => `${pathOf(version)} (${goTimeString(version.modified_at)})`;

  const [from, to] = [await side('from'), await side('to')];
  const [older, newer] = byKey(await headsIn(db, from), await headsIn(db, to));
  const inBoth = [...newer.keys()].filter((key) => older.has(key));

  /** An object with a member for each key that gets a value. */
  function objectOf(keys: string[], valueOf: (pair: Pair<Resource>) => unknown): LongText {
    const pairs = keys.map((key) => ({ key, before: older.get(key), after: newer.get(key) }));
    const changed = pairs.filter(({ before, after }) => before?.hash !== after?.hash);
    const members = joined(readPairs(db, [from, to], changed), ([{ key }, pair]) => {
      const value = valueOf(pair);
      return value === undefined ? undefined : `${JSON.stringify(key)}:${JSON.stringify(value)}`;
    });
    return ['{', members, '}'];
  }
  function only(own: typeof older, other: typeof older): LongText {
    const keys = [...own.keys()].filter((key) => !other.has(key));
    return objectOf(keys, ({ before, after }) => render((before ?? after) as Resource));
  }
  const titles: [string, string] = [titleOf(to), titleOf(from)];
  const diffs = objectOf(inBoth, ({ before, after }) => diffResource(after as Resource, before as Resource, titles));
  return [
    `{"stats":${JSON.stringify({ from: statsOf(from), to: statsOf(to) })},"differences":{`,
    ['"only_in_old":', only(older, newer), ',"only_in_new":', only(newer, older)],
    [',"in_both":', listOf(inBoth), ',"resource_diff":', diffs, '}}'],
  ];
}
