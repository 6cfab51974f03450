// A machine's targets as `metrics`, `scrape` and labels.
import { sameValue } from '../../fleet/agreement.js';
import { labelKeyOf, type Address } from '../../fleet/filter.js';
import type { Scrape } from '../../core/model/declaration.js';
import { FIELDS, SCRAPE_FIELDS } from '../../core/model/fields.js';
import { defaultJob, isPort, labelSafe, metricLabel } from '../../core/model/formats.js';
import { compareText } from '../../core/model/values.js';
import type { FileTarget } from '../files/file-sd.js';
import { isSecret } from '../files/secrets.js';
import { refuse } from '../files/yaml-tree.js';
import type { Machine } from './machines.js';
import type { Notes } from './notes.js';

export interface Exporter {
  readonly key: string;
  readonly port: number;
  readonly scrape?: Scrape;
}

/** Exporters of one machine that have the same labels, and so can belong to one application. */
export interface Bundle {
  readonly labels: ReadonlyMap<string, string>;
  /** By the label that each key becomes. */
  readonly exporters: Map<string, Exporter>;
}

export interface ExporterSettings {
  readonly address: Address;
  /** For targets with a port and no `job` label. */
  readonly job: string | undefined;
}

/** Each of a machine's targets is compared with the others. */
const MAX_TARGETS_OF_HOST = 1000;

function isPortLabel(name: string, value: string): boolean {
  const isKey = metricLabel(name) === name && !FIELDS.application.metrics.rule(name);
  return isKey && /^[1-9]\d*$/.test(value) && isPort(Number(value));
}

/** Takes them out of `labels`. */
function takePortLabels(labels: Map<string, string>): Exporter[] {
  const taken = [...labels].filter(([name, value]) => isPortLabel(name, value));
  for (const [name] of taken) labels.delete(name);
  return taken.map(([key, port]) => ({ key, port: Number(port) }));
}

/** Takes what `scrape` can say out of `labels`. */
function takeEndpoint(labels: Map<string, string>, port: number, fallbackJob: string | undefined): Exporter {
  function take(name: string, rule?: (text: string) => string | undefined): string | undefined {
    const value = labels.get(name);
    return value !== undefined && !rule?.(value) && labels.delete(name) ? value : undefined;
  }
  const job = take('job') ?? fallbackJob;
  const path = take('__metrics_path__', SCRAPE_FIELDS.path.rule);
  const scheme = take('__scheme__', SCRAPE_FIELDS.scheme.rule) as Scrape['scheme'];
  const name = labelSafe(job ?? '');
  const key = /^[a-z]/i.test(name) && !FIELDS.application.metrics.rule(name) ? name : `metrics_${port}`;
  const scrape = { ...(job && job !== defaultJob(key) && { job }), ...(path && { path }), ...(scheme && { scheme }) };
  return { key, port, ...(Object.keys(scrape).length > 0 && { scrape }) };
}

function plainLabels({ labels, target }: FileTarget, notes: Notes): Map<string, string> {
  const kept = new Map<string, string>();
  for (const [name, value] of labels) {
    if (isSecret(name, value) && !isPortLabel(name, value))
      notes.add(`The label ${name} is left out: it looks like a secret`, target);
    else if (FIELDS.host.labels.rule(name))
      notes.add(`The label ${name} is left out: Ansible reserves its name`, target);
    else kept.set(name, value);
  }
  return kept;
}

function isSame(a: Exporter, b: Exporter): boolean {
  return a.port === b.port && metricLabel(a.key) === metricLabel(b.key) && sameValue(a.scrape, b.scrape);
}

/** A second port of one job gets a key of its own, and the same job. */
function withFreeKey(exporter: Exporter, claims: ReadonlyMap<number, Exporter>): Exporter {
  const { key, port, scrape } = exporter;
  const isTaken = [...claims.values()].some(
    (other) => other.port !== port && metricLabel(other.key) === metricLabel(key),
  );
  if (!isTaken) return exporter;
  const renamed = { ...exporter, key: `${key}_${port}` };
  return defaultJob(key) === key ? renamed : { ...renamed, scrape: { job: defaultJob(key), ...scrape } };
}

function fits(bundle: Bundle, labels: ReadonlyMap<string, string>, exporters: readonly Exporter[]): boolean {
  if (bundle.labels.size !== labels.size) return false;
  if ([...labels].some(([name, value]) => bundle.labels.get(name) !== value)) return false;
  return exporters.every((exporter) => isSame(bundle.exporters.get(metricLabel(exporter.key)) ?? exporter, exporter));
}

/** The result must not depend on the order of files. Port labels come first, since their keys are fixed. */
function inOrder(targets: readonly FileTarget[]): FileTarget[] {
  const text = ({ labels }: FileTarget): string => JSON.stringify([...labels].sort(([a], [b]) => compareText(a, b)));
  return targets.toSorted((a, b) => (a.port ?? 0) - (b.port ?? 0) || compareText(text(a), text(b)));
}

export function bundlesOf({ targets }: Machine, { address, job }: ExporterSettings, notes: Notes): Bundle[] {
  const excess = targets[MAX_TARGETS_OF_HOST];
  if (excess) refuse(excess.place, `this host has more than ${MAX_TARGETS_OF_HOST} targets`);
  const bundles: Bundle[] = [];
  const claims = new Map<number, Exporter>();
  const addressLabel = labelKeyOf(address);
  for (const target of inOrder(targets)) {
    const labels = plainLabels(target, notes);
    if (addressLabel) labels.set(addressLabel, target.address);
    const { port } = target;
    if (port && !job && !labels.has('job')) {
      notes.add('Targets without a job label get job="metrics"; give their job_name with --job', target.target);
    }
    const wanted = port ? [withFreeKey(takeEndpoint(labels, port, job), claims)] : takePortLabels(labels);
    for (const name of port ? ['__metrics_path__', '__scheme__'] : []) {
      if (labels.has(name))
        notes.add(`${name} stays a label: a path starts with "/", and a scheme is http or https`, target.target);
    }
    const exporters = wanted.filter((exporter) => isSame(claims.get(exporter.port) ?? exporter, exporter));
    if (exporters.length < wanted.length) {
      notes.add(
        'A second use of one port is left out: a port has one job, path and scheme',
        `${target.target} at ${target.place}`,
      );
      if (exporters.length === 0) continue;
    }
    let bundle = bundles.find((each) => fits(each, labels, exporters));
    if (!bundle) bundles.push((bundle = { labels, exporters: new Map() }));
    for (const exporter of exporters) {
      bundle.exporters.set(metricLabel(exporter.key), exporter);
      claims.set(exporter.port, exporter);
    }
  }
  return bundles;
}
