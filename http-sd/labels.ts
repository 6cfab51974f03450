// Every name here is a classic label name and every value a string: Prometheus 2 rejects a whole answer otherwise.
import { hash } from 'node:crypto';
import type { Member } from '../fleet/catalog.js';
import type { ApplicationFields, TextMap } from '../core/model/declaration.js';
import { defaultJob, labelSafe, metricLabel, OWN_LABEL_PREFIX } from '../core/model/formats.js';
import { compareText } from '../core/model/values.js';

export type Labels = TextMap<string>;

/** A name and its value, if it has one. */
export type Label = readonly [name: string, value: string | undefined];

const PLACE_NAMES = ['project', 'service', 'application', 'environment', 'zone'] as const;
type OwnName =
  (typeof PLACE_NAMES)[number] | 'accounts' | 'deployment' | 'domains' | 'hostname' | 'ip' | 'probe' | 'status';

export function ownLabel(name: OwnName, value: string | undefined): Label {
  return [OWN_LABEL_PREFIX + name, value];
}

/** Sorted by name, so that equal labels are equal text. */
export function toLabels(labels: readonly Label[]): Labels {
  const sorted: Record<string, string> = {};
  for (const [name, value] of labels.toSorted((a, b) => compareText(a[0], b[0]))) {
    if (value !== undefined) sorted[name] = value;
  }
  return sorted;
}

/** With a comma at each end, so that `.*,a,.*` matches an item in any position. */
function listValue(items: readonly string[] | undefined): string | undefined {
  return items?.length ? `,${items.join(',')},` : undefined;
}

/**
 * Where keys become one name, it goes to the key that is spelled so, or else to the first in order. Each other key
 * gets a hash of its spelling as a suffix, so no value is lost.
 */
function userLabels(labels: TextMap<string>): Label[] {
  const isChanged = (key: string): number => Number(labelSafe(key) !== key);
  const taken = new Set<string>();
  return Object.keys(labels)
    .sort((a, b) => isChanged(a) - isChanged(b) || compareText(a, b))
    .map((key) => {
      let name = labelSafe(key);
      while (taken.has(name)) name += `_${hash('sha256', key).slice(0, 8)}`;
      taken.add(name);
      return [`${OWN_LABEL_PREFIX}label_${name}`, labels[key]];
    });
}

export function applicationLabels(fields: ApplicationFields): Label[] {
  return [
    ...PLACE_NAMES.map((name) => ownLabel(name, fields[name])),
    ownLabel('deployment', fields.deployment),
    ownLabel('accounts', listValue(fields.accounts)),
    ownLabel('domains', listValue(fields.domains)),
    ...(fields.labels ? userLabels(fields.labels) : []),
  ];
}

export function memberLabels({ fields, status, hostname, ip }: Member, perHost: boolean): Label[] {
  const identity = perHost ? [ownLabel('hostname', hostname), ownLabel('ip', ip)] : [];
  return [...applicationLabels(fields), ownLabel('status', status), ...identity];
}

export function portLabels({ metrics = {} }: ApplicationFields): Label[] {
  return Object.entries(metrics).map(([key, port]) => [metricLabel(key), String(port)]);
}

/** Prometheus would escape the `?` of a path such as `/v1/metrics?format=prometheus`, so its query travels apart. */
function pathLabels(path: string | undefined): Label[] {
  const mark = path?.indexOf('?') ?? -1;
  if (path === undefined || mark < 0) return [['__metrics_path__', path]];
  const pairs = [...new URLSearchParams(path.slice(mark))];
  const names = new Set(pairs.map(([name]) => name).filter((name) => /^\w+$/.test(name)));
  // Labels cannot carry a repeated or oddly named parameter. A target that fails shows more than a parameter left out.
  if (names.size < pairs.length) return [['__metrics_path__', path]];
  return [
    ['__metrics_path__', path.slice(0, mark)],
    ...pairs.map(([name, value]): Label => [`__param_${name}`, value]),
  ];
}

/** Why a key of `labels` cannot be a label of an endpoint. One such as `__address__` would redirect the scrape. */
export function targetLabelProblem(key: string): string | undefined {
  const name = labelSafe(key);
  if (['job', 'instance', ...PLACE_NAMES].includes(name)) return 'endpoints have that label already';
  if (name.startsWith('__')) return 'Prometheus reserves names that start with two underscores';
  return /^\d/.test(name) ? "a label's name cannot start with a digit" : undefined;
}

export function placeLabels(fields: ApplicationFields): Label[] {
  return PLACE_NAMES.map((name) => [name, fields[name]]);
}

export function jobOf(fields: ApplicationFields, key: string): string {
  return fields.scrape?.[key]?.job ?? defaultJob(key);
}

/** What makes one entry of `metrics` scrapable with no relabel rules. `chosen` are keys of `labels`. */
export function endpointLabels(fields: ApplicationFields, key: string, chosen: readonly string[] = []): Label[] {
  const { path, scheme } = fields.scrape?.[key] ?? {};
  const users = chosen.map((name): Label => [labelSafe(name), fields.labels?.[name] || undefined]);
  return [['job', jobOf(fields, key)], ...placeLabels(fields), ...users, ...pathLabels(path), ['__scheme__', scheme]];
}
