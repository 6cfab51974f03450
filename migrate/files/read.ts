// Reads file SD and Ansible inventories, and tells which is which by content.
import { basename, dirname, relative } from 'node:path';
import { distinct } from '../../fleet/collections.js';
import { resolve, type Estate } from '../ansible/estate.js';
import { readIni } from '../ansible/ini.js';
import { StaticInventory } from '../ansible/inventory.js';
import { SCOPES } from '../ansible/layers.js';
import { readYamlInventory } from '../ansible/yaml.js';
import { readFileSd, type FileTarget } from './file-sd.js';
import { readFolder, type VariableFolder } from './folders.js';
import { isEncrypted, textOf, treeOf } from './text.js';
import { refuse } from './yaml-tree.js';

export interface Files {
  readonly targets: readonly FileTarget[];
  readonly inventories: readonly string[];
  /** Those beside the inventories, then the one beside the playbooks. */
  readonly folders: readonly VariableFolder[];
  /** Of all the inventories together, as with one `-i` for each. */
  readonly estate: Estate;
  /** The files that name no target or host. */
  readonly empty: readonly string[];
  readonly notes: readonly string[];
}

/** A document marker, a list item, a flow collection that is no `[section]`, a comment in JSON, or `key:` before a space. */
const YAML_START = /^(?:---|%YAML|```|-(?:\s|$)|\{|\/[/*]|\[\s*(?:[{\]#]|$)|[^\s;=]*[^\s:]\s*:(?:\s|$))/;

/** A shell's `inventory/*` brings these along. */
export function isVariableFolder(path: string): boolean {
  return SCOPES.some((scope) => scope === basename(path));
}

/** Gives the targets of file SD, or nothing for an inventory, which is added to `inventory`. */
export function readText(text: string, file: string, inventory: StaticInventory): FileTarget[] | undefined {
  if (text.startsWith('#!/'))
    refuse(`${file}:1`, 'this is a script; save what "ansible-inventory --list --yaml" prints');
  if (isEncrypted(text)) refuse(`${file}:1`, 'it is encrypted; give what "ansible-vault view" prints');
  const firstLine = /^[^\S\n]*([^\s#].*)/m.exec(text)?.[1] ?? '';
  if (!YAML_START.test(firstLine)) {
    readIni(text, file, inventory);
    return undefined;
  }
  const tree = treeOf(text, file);
  if (!tree) return [];
  if (tree.kind === 'list') return readFileSd(tree.items);
  if (tree.kind === 'scalar') refuse(tree.place, 'expected a list of target groups, or a map of Ansible groups');
  if (tree.entries.get('targets')?.value.kind === 'list') {
    refuse(tree.place, 'file SD is a list of groups; put "- " before "targets", or [ ] around the JSON');
  }
  readYamlInventory(tree, inventory);
  return undefined;
}

/** `playbookDir` holds the playbooks that run with these inventories. */
export function readFiles(paths: readonly string[], playbookDir?: string): Files {
  const inventory = new StaticInventory();
  const targets: FileTarget[][] = [];
  const inventories: string[] = [];
  const empty: string[] = [];
  for (const file of distinct(paths).filter((path) => !isVariableFolder(path))) {
    const before = inventory.hostEntries;
    const found = readText(textOf(file), file, inventory);
    if (found) targets.push(found);
    else inventories.push(file);
    if (!found?.length && inventory.hostEntries === before) empty.push(file);
  }
  // Ansible reads a folder again for each source in it, so its last turn counts.
  const places = distinct([...inventories.map(dirname), playbookDir].map((path) => path && shortest(path)).reverse());
  const folders = places.reverse().flatMap((path) => readFolder(path) ?? []);
  const estate = resolve(
    inventory,
    folders.map(({ layer }) => layer),
  );
  return { targets: targets.flat(), inventories, folders, estate, empty, notes: inventory.notes };
}

/** One spelling for each folder. */
function shortest(path: string): string {
  return relative('.', path) || '.';
}
