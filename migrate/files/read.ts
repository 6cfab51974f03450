// Reads file SD and Ansible inventories, and tells which is which by content.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { distinct } from '../../fleet/collections.js';
import { readGivenFile } from '../../core/settings/yaml-file.js';
import { readIni } from '../ansible/ini.js';
import { StaticInventory, type StaticHost } from '../ansible/inventory.js';
import { readYamlInventory } from '../ansible/yaml.js';
import { readFileSd, type FileTarget } from './file-sd.js';
import { parseTree, refuse } from './yaml-tree.js';

export interface Files {
  readonly targets: readonly FileTarget[];
  /** Of all the inventories together, as with one `-i` for each. */
  readonly hosts: readonly StaticHost[];
  /** The files that name no target or host. */
  readonly empty: readonly string[];
  readonly notes: readonly string[];
}

const MAX_FILE_MIB = 32;
const VARIABLE_FOLDERS = ['group_vars', 'host_vars'];

/** A document marker, a list item, a flow collection that is no `[section]`, or `key:` before a space. */
const YAML_START = /^(?:---|%YAML|```|-(?:\s|$)|\{|\[\s*(?:[{\]#]|$)|[^\s;=]*[^\s:]\s*:(?:\s|$))/;

/** A shell's `inventory/*` brings these along. */
export function isVariableFolder(path: string): boolean {
  return VARIABLE_FOLDERS.includes(basename(path));
}

function textOf(file: string): string {
  const stats = existsSync(file) ? statSync(file) : undefined;
  if (stats?.isDirectory()) refuse(file, `it is a folder; name its files, as in ${join(file, '*')}`);
  if (stats && stats.size > MAX_FILE_MIB * 2 ** 20) refuse(file, `it is larger than ${MAX_FILE_MIB} MiB; split it`);
  const text = readGivenFile(file).replace(/\r+\n?/g, (ends) =>
    ends.endsWith('\n') ? '\n' : '\n'.repeat(ends.length),
  );
  if (text.startsWith('#!/'))
    refuse(`${file}:1`, 'this is a script; save what "ansible-inventory --list --yaml" prints');
  if (text.startsWith('$ANSIBLE_VAULT')) refuse(`${file}:1`, 'it is encrypted; give what "ansible-vault view" prints');
  // Files that were joined with cat have a byte order mark at the start of each.
  return text.replace(/^\uFEFF/gm, '');
}

/** Gives the targets of file SD, or nothing for an inventory, which is added to `inventory`. */
export function readText(text: string, file: string, inventory: StaticInventory): FileTarget[] | undefined {
  const comment = /^[^\S\n]*\/[/*]/m.exec(text);
  if (comment && /^[^\S\n]*(?:\[\s*)?\{\s*"/m.test(text)) {
    refuse(`${file}:${text.slice(0, comment.index).split('\n').length}`, 'JSON has no comments; remove this one');
  }
  const firstLine = /^[^\S\n]*([^\s#].*)/m.exec(text)?.[1] ?? '';
  if (!YAML_START.test(firstLine)) {
    readIni(text, file, inventory);
    return undefined;
  }
  const tree = parseTree(text, file);
  if (!tree) return [];
  if (tree.kind === 'list') return readFileSd(tree.items);
  if (tree.kind === 'scalar') refuse(tree.place, 'expected a list of target groups, or a map of Ansible groups');
  if (tree.entries.get('targets')?.value.kind === 'list') {
    refuse(tree.place, 'file SD is a list of groups; put "- " before "targets", or [ ] around the JSON');
  }
  readYamlInventory(tree, inventory);
  return undefined;
}

function variableFolderNotes(inventories: readonly string[], nested: boolean): string[] {
  const folders = distinct(inventories.map(dirname)).flatMap((folder) =>
    VARIABLE_FOLDERS.map((name) => join(folder, name)),
  );
  const order =
    ' Groups are served side by side, so where a child overrides its parent there, the later name wins instead.';
  return folders.filter(existsSync).map((folder) => {
    const warning = nested && basename(folder) === 'group_vars' ? order : '';
    return `${folder}/ was not read. Keep it beside your playbooks or the new inventory, where it still applies.${warning}`;
  });
}

export function readFiles(paths: readonly string[]): Files {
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
  const hosts = inventory.resolve();
  const notes = [...inventory.notes, ...variableFolderNotes(inventories, inventory.isNested)];
  return { targets: targets.flat(), hosts, empty, notes };
}
