// Terraboard's comparison. Its outer lists run from `from` to `to`, and each resource's own diff runs backwards.
import { ApiError } from '../../core/model/errors.js';
import type { Resource } from '../../core/model/resources.js';
import type { Answer } from '../../core/model/terraboard.js';
import { parseLine } from '../history/parts.js';
import { compareBytes, sortedKeys } from '../history/sorted-json.js';
import type { VersionRow } from '../history/versions.js';
import { readLines } from '../store/contents.js';
import { headOf } from '../store/packing.js';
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

function render(line: string): string {
  const resource = parseLine(line);
  const assignments = [...attributesOf(resource)].map(([key, json]) => assignment(key, json));
  return [opening(resource), ...assignments, '}', ''].join('\n');
}

/** What only the first map has, with each value changed. */
function onlyIn(
  own: Map<string, string>,
  other: Map<string, string>,
  change = (text: string): string => text,
): Record<string, string> {
  return Object.fromEntries([...own].filter(([key]) => !other.has(key)).map(([key, text]) => [key, change(text)]));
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

/** The lines of each side by key. Keys have no mode, except where a data source would share one with a resource. */
function byKey(...sides: [string[], string[]]): [Map<string, string>, Map<string, string>] {
  const keyOf = ({ module, type, name, index }: Omit<Resource, 'attributes'>, prefix = ''): string =>
    `${module}.${prefix}${type}.${name}${goIndex(index)}`;
  const read = sides.map((lines) => lines.map((line) => ({ line, head: headOf(line) })));
  const managed = new Set(read.flat().flatMap(({ head }) => (head.mode === 'managed' ? keyOf(head) : [])));
  const distinctKey = (head: Omit<Resource, 'attributes'>): string =>
    keyOf(head, head.mode === 'data' && managed.has(keyOf(head)) ? 'data.' : '');
  const [before, after] = read.map((instances) =>
    instances.map(({ head, line }) => [distinctKey(head), line] as const),
  );
  return [new Map(before), new Map(after)];
}

export async function compare(context: Context, lineage: string, query: Queries['compare']): Promise<Comparison> {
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
  const [before, after] = byKey(await readLines(db, from.id), await readLines(db, to.id));
  const titles: [string, string] = [titleOf(to), titleOf(from)];
  const diffs = [...after].flatMap(([key, is]) => {
    const was = before.get(key) ?? is;
    const diff = was === is ? undefined : diffResource(parseLine(is), parseLine(was), titles);
    return diff ? [[key, diff] as const] : [];
  });
  return {
    stats: { from: statsOf(from), to: statsOf(to) },
    differences: {
      only_in_old: onlyIn(before, after, render),
      only_in_new: onlyIn(after, before, render),
      in_both: [...after.keys()].filter((key) => before.has(key)),
      resource_diff: Object.fromEntries(diffs),
    },
  };
}
