import { existsSync, statSync } from 'node:fs';
import type { Catalog } from '../../fleet/catalog.js';
import { distinct } from '../../fleet/collections.js';
import { incompleteText, someOf } from '../../fleet/phrases.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import { controlNodeVariables, LOCALHOST } from '../ansible/control-node.js';
import type { Estate } from '../ansible/estate.js';
import { joined, type Layer } from '../ansible/layers.js';
import { isSameValue } from '../ansible/values.js';
import { readFolder } from '../files/folders.js';
import { isVariableFolder, readFiles, type Files } from '../files/read.js';
import { UsageError } from '../../core/model/errors.js';
import { ask, compare, countLosses, type Answers } from './compare.js';
import { judged } from './judge.js';
import { diffReport, relocatedVariables } from './report.js';
import { readConsumers, type ConsumerFlags } from './routes.js';
import type { FleetAccess } from '../../inspect/access.js';
import type { Answer } from '../../inspect/reports/report.js';

export interface DiffFlags extends ConsumerFlags {
  /** Its variables will apply beside Kabang's. */
  playbookDir?: string;
  /** Its variables apply beside the files today. */
  oldPlaybookDir?: string;
}

function holdsStates(path: string): boolean {
  return path.endsWith('.tfstate') || (!isVariableFolder(path) && existsSync(path) && statSync(path).isDirectory());
}

/** A file with nothing in it has nothing to lose, which would read as a proof. */
function readCompared(paths: readonly string[], { oldPlaybookDir }: DiffFlags): Files {
  const files = readFiles(paths, oldPlaybookDir);
  if (files.empty.length > 0) {
    throw new UsageError(`there is no target or host in ${someOf(files.empty)}, so nothing to compare; leave it out`);
  }
  if (files.targets.length + files.estate.hosts.size > 0) return files;
  throw new UsageError('name the file SD or inventory files to compare; a folder is taken to hold states');
}

function checkKnown({ incomplete, syncFindings }: Catalog): void {
  const unreachable = syncFindings.find(({ code }) => code === 'source-unreachable');
  if (unreachable) throw new Error(`cannot compare while a source is unreachable. ${unreachable.message}`);
  if (incomplete.length > 0) {
    throw new Error(`cannot compare while the fleet is incomplete: ${incompleteText(incomplete)}`);
  }
}

function heldNotes({ estate, targets }: Files, catalog: Catalog): string[] {
  const names = distinct([...estate.hosts.keys(), ...targets.map(({ address }) => address)]);
  const held = names.filter((name) =>
    [...catalog.membersNamed(name), ...catalog.membersAt(name)].some(({ declaration }) => declaration.held),
  );
  return held.length > 0 ? [`Still served, but gone from their states, so they may yet be lost: ${someOf(held)}`] : [];
}

function folderNotes({ folders }: Files, { playbookDir }: DiffFlags): string[] {
  if (playbookDir !== undefined || folders.length === 0) return [];
  const where = someOf(folders, ({ path }) => `"${path}"`);
  return [
    `The group_vars/ and host_vars/ in ${where} count as gone. Name the folder whose variables will apply beside Kabang's with --playbook-dir.`,
  ];
}

/** They count as no loss, since many teams have no play there. */
function lostOnLocalhost({ estate, folders }: Files, { served }: Answers, layers: readonly Layer[]): string[] {
  const before = controlNodeVariables(estate, joined(folders.map(({ layer }) => layer)));
  const after = served.estate.hosts.get(LOCALHOST)?.variables ?? controlNodeVariables(served.estate, joined(layers));
  return [...before].flatMap(([name, value]) => (isSameValue(value, after.get(name)) ? [] : name)).sort();
}

async function judgedByAnsible(files: Files, { served }: Answers, flags: DiffFlags): Promise<[Estate, Estate]> {
  const before = await judged(files.estate, files.inventories, flags.oldPlaybookDir);
  return [before, await judged(served.estate, served.listing, flags.playbookDir)];
}

/** `paths` holds both the files to compare and any states, which go to `open`. */
export async function diff(
  paths: readonly string[],
  flags: DiffFlags,
  open: (states: string[]) => Promise<FleetAccess>,
): Promise<Answer> {
  const consumers = readConsumers(flags);
  const files = readCompared(
    paths.filter((path) => !holdsStates(path)),
    flags,
  );
  const beside = flags.playbookDir === undefined ? undefined : readFolder(flags.playbookDir);
  const { feed } = await open(paths.filter(holdsStates));
  const catalog = buildCatalog(await feed.next(undefined));
  checkKnown(catalog);

  const layers = beside ? [beside.layer] : [];
  const answers = ask(files, catalog, consumers, layers);
  const hasFolders = files.estate.hosts.size > 0 && (files.folders.length > 0 || !!beside);
  const estates = hasFolders ? await judgedByAnsible(files, answers, flags) : undefined;
  const comparison = compare(files, answers, estates);
  const estate = estates?.[0] ?? files.estate;
  const remarks = {
    not_compared: relocatedVariables(estate),
    lost_on_localhost: lostOnLocalhost(files, answers, layers),
    notes: [...folderNotes(files, flags), ...files.notes, ...heldNotes(files, catalog)],
  };
  const losses = countLosses(comparison);
  return {
    data: { losses, ...comparison, ...remarks },
    report: diffReport(comparison, { ...files, estate }, remarks),
    ok: losses === 0,
  };
}
