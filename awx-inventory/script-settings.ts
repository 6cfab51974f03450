// The script's settings, from flags and from variables. project/inventory.py reads the same variables by the same rules.
import { closest, distance } from 'fastest-levenshtein';
import type { Connection } from '../core/client/connect.js';
import { FILTER_NAMES } from '../fleet/filter.js';
import { DISABLED_REASONS, type DisabledReason } from '../core/model/disabled.js';
import { parseDuration } from '../core/model/duration.js';
import { isObject } from '../core/model/values.js';
import { DEFAULT_OPTIONS, OPTIONS, type InventoryOptions } from './options.js';
import { parseStructure } from './source-vars.js';

const FILTERS = [...FILTER_NAMES, 'labels'];
const PARAMETERS = [...FILTERS, ...Object.keys(OPTIONS)];
const PREFIX = 'KABANG_';
const OWN_NAMES = [...PARAMETERS, 'timeout', 'retries'].map((name) => name.toUpperCase());

/** By the name of the setting, such as `group_by`. A flag may be repeated. */
export type Flags = Readonly<Record<string, readonly string[] | undefined>>;
type Pair = [name: string, value: string];

export interface ScriptSettings {
  readonly connection: Connection;
  readonly retries: number;
  readonly options: InventoryOptions;
  /** The disabled hosts that stay in the inventory. */
  readonly keeps: readonly DisabledReason[];
}

/** A misspelt filter would silently widen the inventory. Other KABANG_* variables belong to the server. */
function refuseMisspelling(variable: string): void {
  if (!variable.toUpperCase().startsWith(PREFIX) || OWN_NAMES.some((name) => variable === PREFIX + name)) return;
  const name = variable.slice(PREFIX.length).toUpperCase();
  if (name.startsWith('LABEL')) {
    throw new Error(`${variable} is not an option. Filter by label with KABANG_LABELS=key=value`);
  }
  const inFull = name.length >= 3 ? OWN_NAMES.find((each) => each.startsWith(name)) : undefined;
  const near = inFull ?? closest(name, OWN_NAMES);
  if (inFull || distance(name, near) <= (near.length > 6 ? 2 : 1)) {
    throw new Error(`${variable} is not an option. Did you mean ${PREFIX}${near}?`);
  }
}

function structureOf(name: string, text: string): unknown {
  const structure = parseStructure(text);
  if (structure === undefined) throw new Error(`${name} is not a list such as a,b or ['a', 'b']`);
  return structure;
}

/** An empty list gives one empty value: a filter must be refused then, and not dropped. */
function pairsOf(name: string, value: unknown): Pair[] {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  if (!items.every((item) => typeof item === 'string')) throw new Error(`${name} must be a value or a list of values`);
  return (items.length > 0 ? items : ['']).map((item) => [name, item]);
}

function labelPairs(labels: unknown): Pair[] {
  if (isObject(labels) && Object.keys(labels).length > 0) {
    return Object.entries(labels).flatMap(([key, value]) => pairsOf(`labels.${key.trim()}`, value));
  }
  return pairsOf('labels', isObject(labels) ? [] : labels).map(([, item]) => {
    const mark = item.indexOf('=');
    if (mark < 0) throw new Error("labels must look like tier=web,team=pay or {'tier': 'web'}");
    return [`labels.${item.slice(0, mark).trim()}`, item.slice(mark + 1)];
  });
}

function parametersOf(name: string, text: string): Pair[] {
  if (name === 'labels') return labelPairs(structureOf(name, text));
  if (name === 'group_by' || FILTERS.includes(name)) return pairsOf(name, structureOf(name, text));
  return [[name, name.startsWith('allow_') ? text.toLowerCase() : text]];
}

function timeoutOf(text = '60s'): number {
  const milliseconds = parseDuration(/^\d+(?:\.\d+)?$/.test(text) ? `${text}s` : text);
  if (!milliseconds) throw new Error(`timeout must be a duration above zero, such as 30s or 2m, not "${text}"`);
  return milliseconds;
}

function retriesOf(text = '3'): number {
  if (!/^\d{1,3}$/.test(text)) throw new Error(`retries must be a whole number below 1000, not "${text}"`);
  return Number(text);
}

/** Loading zod is a good part of a short run, so a run with no option goes without it. */
async function optionsOf(pairs: Pair[]): Promise<InventoryOptions> {
  if (pairs.length === 0) return DEFAULT_OPTIONS;
  const { readOptions } = await import('./query.js');
  return readOptions(new URLSearchParams(pairs));
}

/** Only AWX acts on `kabang_enabled`, and it deletes what a sync omits. It sets this variable in every sync. */
function keptReasons(environment: NodeJS.ProcessEnv, pairs: readonly Pair[]): readonly DisabledReason[] {
  if (environment.INVENTORY_UPDATE_ID) return DISABLED_REASONS;
  return pairs.some(([name, value]) => name === 'status' && value.trim() === 'maintenance') ? ['maintenance'] : [];
}

export async function readScriptSettings(flags: Flags, environment: NodeJS.ProcessEnv): Promise<ScriptSettings> {
  Object.keys(environment).forEach(refuseMisspelling);

  /** An empty variable counts as unset, except that an empty filter is kept, to be refused. */
  function given(name: string, variable = PREFIX + name.toUpperCase()): string[] {
    const text = environment[variable]?.trim();
    const fromEnvironment = text === undefined || (text === '' && !FILTERS.includes(name)) ? [] : [text];
    return flags[name]?.map((each) => each.trim()) ?? fromEnvironment;
  }

  const url = given('terraboard_url', 'TERRABOARD_URL').at(-1);
  if (!url) throw new Error('Set TERRABOARD_URL to the address of Kabang, such as http://127.0.0.1:8080');
  const pairs = PARAMETERS.flatMap((name) => given(name).flatMap((text) => parametersOf(name, text)));
  return {
    connection: {
      url,
      token: environment.TERRABOARD_TOKEN,
      caFile: given('ca_file', 'TERRABOARD_CA_FILE').at(-1),
      timeoutMs: timeoutOf(given('timeout').at(-1)),
    },
    retries: retriesOf(given('retries').at(-1)),
    options: await optionsOf(pairs),
    keeps: keptReasons(environment, pairs),
  };
}
