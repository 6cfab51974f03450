// What a request asks of a view.
import { hash } from 'node:crypto';
import type { Address, Filter } from '../fleet/filter.js';
import { badParameter, Query, type Parameters } from '../fleet/query.js';
import { metricLabel } from '../core/model/formats.js';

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
  readonly wantsMetric: (key: string) => boolean;
  /** Whether a target without its port is in the shard that was asked for. */
  readonly inShard: (target: string) => boolean;
}

const SHARED_NAMES = ['address', 'per_host', 'metric', 'shard'];

/** As Prometheus's `hashmod` action: the last eight bytes of the MD5, big-endian. */
function hashmod(text: string, modulus: bigint): bigint {
  return hash('md5', text, 'buffer').readBigUInt64BE(8) % modulus;
}

function readShard(text: string | undefined): SdQuery['inShard'] {
  if (text === undefined) return () => true;
  const [, index = '0', count = '0'] = /^(\d{1,9})\/(\d{1,9})$/.exec(text) ?? [];
  const [wanted, modulus] = [BigInt(index), BigInt(count)];
  if (wanted >= modulus) {
    throw badParameter('shard', `must be I/N with I from 0 to N-1, such as 0/3, not ${JSON.stringify(text)}`);
  }
  return (target) => hashmod(target, modulus) === wanted;
}

/** A key matches as it was declared, or as the label that it became. */
function readMetric(query: Query): Pick<SdQuery, 'filter' | 'wantsMetric'> {
  const keys = query.all('metric');
  if (keys.length === 0) return { filter: query.filter, wantsMetric: () => true };
  if (keys.includes('')) throw badParameter('metric', 'needs a value');
  const labels = new Set(keys.map(metricLabel));
  const wantsMetric = (key: string): boolean => labels.has(metricLabel(key));
  const filter: Filter = {
    key: JSON.stringify([query.filter.key, ...labels]),
    matches: (subject) => query.filter.matches(subject) && Object.keys(subject.fields.metrics ?? {}).some(wantsMetric),
  };
  return { filter, wantsMetric };
}

/** Throws a 400 that names whatever is unknown or malformed. */
export function readSdQuery(view: ViewName, parameters: Parameters = {}): SdQuery {
  const query = new Query(parameters, view === 'hosts' ? [...SHARED_NAMES, 'port'] : SHARED_NAMES);
  return {
    view,
    key: `${view} ${query.key}`,
    ...readMetric(query),
    address: query.address('hostname'),
    perHost: query.flag('per_host'),
    port: query.integer('port', 1, 65535),
    inShard: readShard(query.one('shard')),
  };
}

/** Reads a path with its query, such as `/http-sd/hosts?port=9100`. */
export function readSdPath(text: string): SdQuery {
  const [path, ...query] = text.split('?');
  const view = VIEW_NAMES.find((name) => VIEW_PATHS[name] === path);
  if (!view) throw new Error(`must be one of ${Object.values(VIEW_PATHS).join(', ')}, with or without a query`);
  return readSdQuery(view, new URLSearchParams(query.join('?')));
}
