// `kabang import file-sd` and `kabang import ansible`.
import { join } from 'node:path';
import { UsageError } from '../../core/model/errors.js';
import type { Catalog } from '../../fleet/catalog.js';
import { counted } from '../../fleet/phrases.js';
import { allFindings } from '../../inspect/findings.js';
import type { Report } from '../../inspect/reports/report.js';
import type { Estate } from '../ansible/estate.js';
import { joined, SCOPES, type Layer } from '../ansible/layers.js';
import { ask, compare, countLosses, type Comparison } from '../diff/compare.js';
import { consumerSections, joinerSection, lossSections, relocatedSection, relocatedVariables } from '../diff/report.js';
import { readConsumers } from '../diff/routes.js';
import { readFiles, type Files } from '../files/read.js';
import { secretsAmong } from '../files/secrets.js';
import { gatherApplications } from './applications.js';
import { readChoices, type ImportFlags } from './choices.js';
import { gatherGroups, servedGroups } from './groups.js';
import { hclFiles, toHcl, type Declarations } from './hcl.js';
import { gatherMachines } from './machines.js';
import { gatherMemberships, type Surroundings } from './memberships.js';
import { Notes } from './notes.js';
import { PLAYBOOK_FOLDER, variableFiles, writeOutput, type OutputFile } from './output.js';
import { catalogOf } from './rehearsal.js';
import { Placement, SECRET } from './variables.js';

export interface Imported extends Declarations {
  /** What `--out` writes. */
  readonly output: readonly OutputFile[];
  /** Of the files with what the result would serve. */
  readonly comparison: Comparison;
  readonly notes: readonly string[];
}

function surroundingsOf({ estate }: Files, flags: ImportFlags): Surroundings {
  const [choices, notes] = [readChoices(flags), new Notes()];
  const served = servedGroups(estate, notes);
  const owners = [...estate.groups.values(), ...estate.hosts.values()];
  const own = [...estate.hosts.values()].map(({ ownVariables }) => ownVariables);
  const isSecret = secretsAmong([...owners.map(({ variables }) => variables), ...own]);
  return { choices, notes, isSecret, isServed: (group) => served.has(group) };
}

/** Whether there was anything to restore. */
function restoreValues({ hosts }: Estate, { lost }: Comparison, placement: Placement): boolean {
  const changed = [...lost.variables, ...lost.addresses.map(({ host }) => ({ host, name: 'ansible_host' }))];
  for (const { host, name } of changed) {
    const value = hosts.get(host)?.variables.get(name);
    if (value) placement.pin(host, name, value);
  }
  return changed.length > 0;
}

function noteVariables(
  { folders }: Files,
  { reasons, forControlNode }: Placement,
  { choices, notes }: Surroundings,
): void {
  const isWritten = choices.out !== undefined;
  for (const [name, reason] of reasons) {
    const advice = isWritten && reason === SECRET ? '. Encrypt it with ansible-vault before you commit it' : '';
    const fate = isWritten ? `goes to ${PLAYBOOK_FOLDER}/` : 'is written only with --out';
    notes.add(`A variable ${fate}, since ${reason}${advice}`, name);
  }
  for (const name of forControlNode.keys()) {
    const remedy = isWritten ? `are copied to ${PLAYBOOK_FOLDER}/host_vars/` : 'need a copy, which --out writes';
    notes.add(`Declared variables of all do not reach plays on localhost, and ${remedy}`, name);
  }
  for (const { path, encrypted, files } of folders) {
    for (const file of encrypted) notes.add('An encrypted file was not read. kabang diff checks its values', file);
    for (const scope of SCOPES.filter((each) => !isWritten && files[each].size > 0))
      notes.add('A folder of variables must be beside your playbooks. --out copies it', join(path, scope));
  }
}

export function importFiles(files: Files, flags: ImportFlags): Imported {
  const surroundings = surroundingsOf(files, flags);
  const { notes } = surroundings;
  for (const file of files.empty) notes.add('A file names no target or host', file);
  const machines = gatherMachines(files, notes);
  if (machines.length === 0) throw new UsageError(['there is nothing to import', ...notes.lines()].join('. '));
  const memberships = gatherMemberships(machines, surroundings);
  const placement = new Placement(files, machines, surroundings);
  const own = files.folders.map(({ layer }) => layer);

  function rehearse(layers: readonly Layer[]): Declarations & { catalog: Catalog; comparison: Comparison } {
    const declarations = {
      applications: gatherApplications(memberships, (host) => placement.vars('host_vars', host)),
      groups: gatherGroups(files.estate, memberships, surroundings, (group) => placement.vars('group_vars', group)),
    };
    const catalog = catalogOf(declarations);
    const answers = ask(files, catalog, readConsumers({ job: flags.job }), [joined(layers)]);
    return { ...declarations, catalog, comparison: compare(files, answers) };
  }

  const first = rehearse([placement.layer, ...own]);
  const hasChanged = restoreValues(files.estate, first.comparison, placement);
  // Without --out, what belongs beside the playbooks is not written, and so is lost.
  const isDropped = flags.out === undefined && placement.reasons.size > 0;
  const { catalog, ...result } =
    hasChanged || isDropped ? rehearse(isDropped ? own : [placement.layer, ...own]) : first;

  noteVariables(files, placement, surroundings);
  for (const { severity, code, message } of allFindings(catalog)) {
    if (severity === 'error') notes.add(`kabang check will report ${code}`, message);
  }
  const terraform = hclFiles(result).map(([path, text]) => ({ path, text }));
  const output = [...terraform, ...variableFiles(placement.beside, files.folders)];
  return { ...result, output, notes: [...files.notes, ...notes.lines()] };
}

function shellWord(word: string): string {
  return /^[\w./@:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

function diffCommand(paths: readonly string[], { folders }: Files, { out, job, oldPlaybookDir }: ImportFlags): string {
  const playbookDir = out === undefined ? folders.at(-1)?.path : join(out, PLAYBOOK_FOLDER);
  const flags = Object.entries({ '--playbook-dir': playbookDir, '--old-playbook-dir': oldPlaybookDir, '--job': job });
  return ['kabang', 'diff', ...paths, ...flags.flatMap(([name, value]) => (value ? [name, value] : []))]
    .map(shellWord)
    .join(' ');
}

function summaryOf({ applications, groups, comparison }: Imported): string {
  const hosts = new Set(applications.flatMap((each) => each.hosts.map(({ hostname }) => hostname)));
  const losses = countLosses(comparison);
  const sizes = `${counted(hosts.size, 'host')} in ${counted(applications.length, 'application')}, and ${counted(groups.length, 'declared group')}`;
  return losses > 0 ? `${sizes}, with ${losses} ${losses === 1 ? 'loss' : 'losses'}.` : `${sizes}.`;
}

/** The declarations as HCL, all of the result as data, and what to tell whoever runs it. */
export function importPaths(
  paths: readonly string[],
  flags: ImportFlags,
): { hcl: string; data: object; report: Report } {
  const files = readFiles(paths, flags.oldPlaybookDir);
  const imported = importFiles(files, flags);
  const { applications, groups, comparison, notes, output } = imported;
  const { out } = flags;
  if (out !== undefined) writeOutput(out, output);
  const written = out === undefined ? [] : output.map(({ path }) => join(out, path));
  const { routes, relabel_configs, lost } = comparison;
  const hcl = toHcl(imported);
  const sections = [
    { title: 'Notes', lines: notes },
    ...lossSections(comparison),
    relocatedSection(relocatedVariables(files.estate)),
    joinerSection(comparison),
    ...consumerSections(comparison),
    {
      title: 'After terraform apply, run this with --terraboard-url or a folder of states',
      lines: [diffCommand(paths, files, flags)],
    },
  ];
  const data = { applications, groups, hcl, written, routes, relabel_configs, lost, notes };
  return { hcl, data, report: { summary: summaryOf(imported), sections } };
}
