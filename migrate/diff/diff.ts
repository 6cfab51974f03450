import { existsSync, statSync } from 'node:fs';
import type { Catalog } from '../../fleet/catalog.js';
import { distinct } from '../../fleet/collections.js';
import { incompleteText, someOf } from '../../fleet/phrases.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import { ADDRESS_VARIABLES } from '../ansible/inventory.js';
import { isVariableFolder, readFiles, type Files } from '../files/read.js';
import { UsageError } from '../../core/model/errors.js';
import { compare, countLosses, readConsumers, type ConsumerFlags } from './compare.js';
import { diffReport } from './report.js';
import type { FleetAccess } from '../../inspect/access.js';
import type { Answer } from '../../inspect/reports/report.js';

function holdsStates(path: string): boolean {
  return path.endsWith('.tfstate') || (!isVariableFolder(path) && existsSync(path) && statSync(path).isDirectory());
}

/** A file with nothing in it has nothing to lose, which would read as a proof. */
function readCompared(paths: readonly string[]): Files {
  const files = readFiles(paths);
  if (files.empty.length > 0) {
    throw new UsageError(`there is no target or host in ${someOf(files.empty)}, so nothing to compare; leave it out`);
  }
  if (files.targets.length + files.hosts.length > 0) return files;
  throw new UsageError('name the file SD or inventory files to compare; a folder is taken to hold states');
}

function checkKnown({ incomplete, syncFindings }: Catalog): void {
  const unreachable = syncFindings.find(({ code }) => code === 'source-unreachable');
  if (unreachable) throw new Error(`cannot compare while a source is unreachable. ${unreachable.message}`);
  if (incomplete.length > 0) {
    throw new Error(`cannot compare while the fleet is incomplete: ${incompleteText(incomplete)}`);
  }
}

function variableNotes({ hosts }: Files): string[] {
  const names = distinct(hosts.flatMap(({ variables }) => [...variables.keys()]));
  const unserved = names.filter((name) => !ADDRESS_VARIABLES.includes(name)).sort();
  if (unserved.length === 0) return [];
  return [
    `Variables are not compared. Plays that need these must get them from group_vars/ or host_vars/: ${unserved.join(', ')}`,
  ];
}

function heldNotes({ hosts, targets }: Files, catalog: Catalog): string[] {
  const names = distinct([...hosts.map(({ name }) => name), ...targets.map(({ address }) => address)]);
  const held = names.filter((name) =>
    [...catalog.membersNamed(name), ...catalog.membersAt(name)].some(({ declaration }) => declaration.held),
  );
  return held.length > 0 ? [`Still served, but gone from their states, so they may yet be lost: ${someOf(held)}`] : [];
}

/** `paths` holds both the files to compare and any states, which go to `open`. */
export async function diff(
  paths: readonly string[],
  flags: ConsumerFlags,
  open: (states: string[]) => Promise<FleetAccess>,
): Promise<Answer> {
  const consumers = readConsumers(flags);
  const files = readCompared(paths.filter((path) => !holdsStates(path)));
  const { feed } = await open(paths.filter(holdsStates));
  const catalog = buildCatalog(await feed.next(undefined));
  checkKnown(catalog);
  const comparison = compare(files, catalog, consumers);
  const notes = [...files.notes, ...variableNotes(files), ...heldNotes(files, catalog)];
  const losses = countLosses(comparison);
  return { data: { losses, ...comparison, notes }, report: diffReport(comparison, files, notes), ok: losses === 0 };
}
