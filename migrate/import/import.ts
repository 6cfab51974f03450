// `kabang import file-sd` and `kabang import ansible`.
import { allFindings } from '../../inspect/findings.js';
import { counted } from '../../fleet/phrases.js';
import type { Report } from '../../inspect/reports/report.js';
import type { Catalog } from '../../fleet/catalog.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import type { Kind } from '../../core/model/declaration.js';
import { FIELDS } from '../../core/model/fields.js';
import type { Resource } from '../../core/model/resources.js';
import { compare, readConsumers, type Comparison, type ConsumerFlags } from '../diff/compare.js';
import { consumerSections, joinerSection, lossSections } from '../diff/report.js';
import { UsageError } from '../../core/model/errors.js';
import { readFiles, type Files } from '../files/read.js';
import { gatherApplications, PLACE_FIELDS, type Choices, type ImportedApplication } from './applications.js';
import { toHcl } from './hcl.js';
import { chooseAddressing, gatherMachines, type Addressing } from './machines.js';
import { Notes } from './notes.js';

export interface Imported {
  readonly applications: readonly ImportedApplication[];
  /** What `kabang diff` must be told. */
  readonly consumers: ConsumerFlags;
  /** Of the files with what these declarations would serve. */
  readonly comparison: Comparison;
  readonly notes: readonly string[];
}

function checkChoices(choices: Choices): void {
  for (const name of [...PLACE_FIELDS, 'job'] as const) {
    const value = choices[name];
    if (value?.trim() === '') throw new UsageError(`--${name} needs a value`);
    const complaint = value && (name === 'project' || name === 'service') && FIELDS.host[name].rule(value);
    if (complaint) throw new UsageError(`--${name}: ${complaint}`);
  }
}

function resourceOf(kind: Kind, name: string, index: string | null, attributes: Record<string, unknown>): Resource {
  const type = `kabang-resource_${kind}`;
  const address = `${type}.${name}${index === null ? '' : `["${index}"]`}`;
  return { address, module: '', mode: 'managed', type, name, index, tainted: false, attributes };
}

/** The catalog that an apply would give, so that every loss is found by the code that serves. */
function catalogOf(applications: readonly ImportedApplication[]): Catalog {
  const resources = applications.flatMap(({ resource, fields, hosts }) => {
    const { project, service, application } = fields;
    const declare = (host: ImportedApplication['hosts'][number]): Resource =>
      resourceOf('host', resource, host.hostname, { project, service, application, ...host });
    return [resourceOf('application', resource, null, { ...fields }), ...hosts.map(declare)];
  });
  const identity = { id: 'import', source: 'import', path: '', workspace: 'default', lineage: '', serial: 0 };
  const states = [{ ...identity, environment: null, resources, machines: [] }];
  return buildCatalog({
    revision: '',
    full: true,
    removed: [],
    states,
    findings: [],
    incomplete: [],
    adopt_machines: false,
  });
}

function consumersFor({ sd, inventory }: Addressing): ConsumerFlags {
  return {
    sd: sd === 'hostname' ? undefined : [`address=${sd}`],
    inventory: inventory === 'ip' ? undefined : `address=${inventory}`,
  };
}

export function importFiles(files: Files, choices: Choices): Imported {
  checkChoices(choices);
  const notes = new Notes();
  for (const file of files.empty) notes.add('A file names no target or host', file);
  const machines = gatherMachines(files, notes);
  if (machines.length === 0) throw new UsageError(['there is nothing to import', ...notes.lines()].join('. '));
  const addressing = chooseAddressing(machines);
  const applications = gatherApplications(machines, addressing, choices, notes);

  const catalog = catalogOf(applications);
  for (const { severity, code, message } of allFindings(catalog)) {
    if (severity === 'error') notes.add(`kabang check will report ${code}`, message);
  }
  const consumers = consumersFor(addressing);
  const comparison = compare(files, catalog, readConsumers(consumers));
  return { applications, consumers, comparison, notes: [...files.notes, ...notes.lines()] };
}

function report({ applications, consumers, comparison, notes }: Imported): Report {
  const hosts = new Set(applications.flatMap((each) => each.hosts.map(({ hostname }) => hostname)));
  const flags = Object.entries(consumers).flatMap(([name, value]) => (value ? [` --${name} ${String(value)}`] : []));
  const sizes = `${counted(hosts.size, 'host')} in ${counted(applications.length, 'application')}`;
  return {
    summary: `${sizes}. After terraform apply, run: kabang diff${flags.join('')} FILE...`,
    sections: [
      { title: 'Notes', lines: notes },
      ...lossSections(comparison),
      joinerSection(comparison),
      ...consumerSections(comparison),
    ],
  };
}

/** The declarations as HCL, all of the result as data, and what to tell whoever runs it. */
export function importPaths(paths: readonly string[], choices: Choices): { hcl: string; data: object; report: Report } {
  const imported = importFiles(readFiles(paths), choices);
  const { applications, notes } = imported;
  const { routes, relabel_configs, lost } = imported.comparison;
  const hcl = toHcl(applications);
  return { hcl, data: { applications, hcl, routes, relabel_configs, lost, notes }, report: report(imported) };
}
