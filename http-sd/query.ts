// What a request asks of a view.
import { hash } from 'node:crypto';
import { z } from 'zod';
import { distinct, remembered } from '../fleet/collections.js';
import type { Address, Filter } from '../fleet/filter.js';
import { address, filled, flag, integer, many, mustBe, one, readQuery, withFilters } from '../fleet/query.js';
import type { Filtered, Parameters } from '../fleet/query.js';
import { labelSafe, metricLabel } from '../core/model/formats.js';
import { targetLabelProblem } from './labels.js';

export const VIEW_PATHS = {
  default: '/http-sd',
  endpoints: '/http-sd/endpoints',
  hosts: '/http-sd/hosts',
  probes: '/http-sd/probes',
} as const;

export type ViewName = keyof typeof VIEW_PATHS;
export const VIEW_NAMES = Object.keys(VIEW_PATHS) as ViewName[];

export interface SdQuery {
  readonly view: ViewName;
  /** Equal for queries that give the same answer. */
  readonly key: string;
  /** The request's filters, `metric` included. */
  readonly filter: Filter;
  readonly address: Address;
  readonly perHost: boolean;
  /** Of the `hosts` view. */
  readonly port: number | undefined;
  /** Of the `endpoints` view: the keys of `labels` that its series carry. */
  readonly targetLabels: readonly string[];
  readonly wantsMetric: (key: string) => boolean;
  /** Whether a target without its port is in the shard that was asked for. */
  readonly inShard: (target: string) => boolean;
}

function isShard(text: string): boolean {
  const [, index, count] = /^(\d{1,9})\/(\d{1,9})$/.exec(text) ?? [];
  return Number(index) < Number(count);
}

function targetLabelKeys(lists: string[] | undefined, context: z.RefinementCtx): string[] {
  const keys = distinct(lists?.flatMap((list) => list.split(',')).map((key) => key.trim() || undefined) ?? []);
  const taken = new Set<string>();
  for (const key of keys) {
    const name = labelSafe(key);
    const problem = taken.has(name) ? `another key also becomes the label ${name}` : targetLabelProblem(key);
    if (problem) context.addIssue(`cannot take ${JSON.stringify(key)}: ${problem}`);
    taken.add(name);
  }
  return keys;
}

const SHARED = {
  address: one(address)
    .default('hostname')
    .describe(
      'What a host is reached by: `hostname` (the default), `ip` or `labels.<key>`. A host without it is left out. A label must hold no port.',
    ),
  per_host: flag.describe(
    '`true` gives a group for each host, labelled with its hostname and IP address. The answer is about eight times as large.',
  ),
  metric: many(filled).describe(
    'Only applications with this key in `metrics`, as declared or as its label; of their endpoints, only that one. Repeatable.',
  ),
  shard: one(z.string().refine(isShard, mustBe('I/N with I from 0 to N-1, such as 0/3'))).describe(
    "`I/N`, with I from 0: the hosts that Prometheus's `hashmod` keeps.",
  ),
};

/** A view's parameters beside the filters. */
export function sdParameters(view: ViewName): typeof SHARED {
  const port = one(integer(1, 65535)).describe('Put after each host, such as 9100.');
  const labels = many(z.string())
    .transform(targetLabelKeys)
    .describe('Keys of `labels` that become labels of the series, such as `team,severity`.');
  return { ...SHARED, ...(view === 'hosts' && { port }), ...(view === 'endpoints' && { target_labels: labels }) };
}

/** As Prometheus's `hashmod` action: the last eight bytes of the MD5, big-endian. */
function hashmod(text: string, modulus: bigint): bigint {
  return hash('md5', text, 'buffer').readBigUInt64BE(8) % modulus;
}

function inShardOf(shard: string | undefined): SdQuery['inShard'] {
  if (shard === undefined) return () => true;
  const [index, count] = shard.split('/').map(BigInt) as [bigint, bigint];
  return (target) => hashmod(target, count) === index;
}

/** A key matches as it was declared, or as the label that it became. */
function withMetrics(given: Filter, keys: string[] | undefined): Pick<SdQuery, 'filter' | 'wantsMetric'> {
  if (!keys) return { filter: given, wantsMetric: () => true };
  const labels = new Set(keys.map(metricLabel));
  const wantsMetric = (key: string): boolean => labels.has(metricLabel(key));
  const filter: Filter = {
    ...given,
    key: JSON.stringify([given.key, ...labels]),
    matches: (subject) => given.matches(subject) && Object.keys(subject.fields.metrics ?? {}).some(wantsMetric),
  };
  return { filter, wantsMetric };
}

export function sdQueryOf(
  view: ViewName,
  query: Filtered<typeof SHARED> & { port?: number; target_labels?: string[] },
): SdQuery {
  const { filter, wantsMetric } = withMetrics(query.filter, query.metric);
  const { per_host: perHost, port, shard, target_labels: targetLabels = [] } = query;
  const key = JSON.stringify([view, filter.key, query.address, perHost, port, shard, targetLabels]);
  return {
    view,
    key,
    filter,
    wantsMetric,
    address: query.address,
    perHost,
    port,
    targetLabels,
    inShard: inShardOf(shard),
  };
}

const schemas = new Map<ViewName, z.ZodType<Filtered<typeof SHARED>>>();

/** Throws a 400 that names whatever is unknown or malformed. */
export function readSdQuery(view: ViewName, parameters: Parameters = {}): SdQuery {
  const schema = remembered(schemas, view, () => withFilters(sdParameters(view)));
  return sdQueryOf(view, readQuery(schema, parameters));
}

/** Reads a path with its query, such as `/http-sd/hosts?port=9100`. */
export function readSdPath(text: string): SdQuery {
  const [path, ...query] = text.split('?');
  const view = VIEW_NAMES.find((name) => VIEW_PATHS[name] === path);
  if (!view) throw new Error(`must be one of ${Object.values(VIEW_PATHS).join(', ')}, with or without a query`);
  return readSdQuery(view, new URLSearchParams(query.join('?')));
}
