// The `group_vars/` and `host_vars/` in a folder, found as Ansible finds them.
import { readdirSync, statSync } from 'node:fs';
import { extname, join, relative } from 'node:path';
import { compareText } from '../../core/model/values.js';
import { readGiven } from '../../core/model/usage.js';
import { remembered } from '../../fleet/collections.js';
import { NONE, overlaid, SCOPES, type Layer, type Scope } from '../ansible/layers.js';
import type { Variables } from '../ansible/values.js';
import { yamlValue } from '../ansible/yaml-values.js';
import { isEncrypted, textOf, treeOf } from './text.js';
import { refuse } from './yaml-tree.js';

export interface VariableFolder {
  readonly path: string;
  /** For each group or host, the paths of its files within the scope's folder. The last wins. */
  readonly files: Readonly<Record<Scope, ReadonlyMap<string, readonly string[]>>>;
  /** Reads a file when it is first asked for, as Ansible does. */
  readonly layer: Layer;
  /** The files that `layer` has met and could not read. */
  readonly encrypted: readonly string[];
}

/** Of these, the first that exists hides the others. */
const EXTENSIONS = ['', '.yml', '.yaml', '.json'];

function isFolder(path: string): boolean {
  return !!readGiven(`cannot read ${path}`, () => statSync(path, { throwIfNoEntry: false }))?.isDirectory();
}

function entriesOf(folder: string): string[] {
  const names = readGiven(`cannot read ${folder}`, () => readdirSync(folder));
  return names.filter((name) => !name.startsWith('.') && !name.endsWith('~')).sort(compareText);
}

function filesUnder(path: string): string[] {
  if (!isFolder(path)) return [path];
  return entriesOf(path).flatMap((name) => {
    const isRead = isFolder(join(path, name)) ? extname(name) === '' : EXTENSIONS.includes(extname(name));
    return isRead ? filesUnder(join(path, name)) : [];
  });
}

function filesByName(folder: string): Map<string, string[]> {
  const entries = new Set(isFolder(folder) ? entriesOf(folder) : []);
  const files = new Map<string, string[]>();
  for (const entry of entries) {
    const name = entry.replace(/\.(?:ya?ml|json)$/, '');
    if (EXTENSIONS.map((extension) => name + extension).find((each) => entries.has(each)) !== entry) continue;
    files.set(
      name,
      filesUnder(join(folder, entry)).map((file) => relative(folder, file)),
    );
  }
  return files;
}

function variablesIn(text: string, file: string): Variables {
  const tree = treeOf(text, file);
  if (!tree) return NONE;
  if (tree.kind !== 'map') refuse(tree.place, 'expected variables as "name: value" lines');
  return new Map([...tree.entries].map(([name, { value }]) => [name, yamlValue(value)]));
}

/** Undefined if it holds no variables. */
export function readFolder(path: string): VariableFolder | undefined {
  if (!isFolder(path)) refuse(path, 'there is no such folder');
  const files = { group_vars: filesByName(join(path, 'group_vars')), host_vars: filesByName(join(path, 'host_vars')) };
  if (SCOPES.every((scope) => files[scope].size === 0)) return undefined;
  const encrypted: string[] = [];
  const known = new Map<readonly string[], Variables>();

  function read(file: string): Variables {
    const text = textOf(file);
    if (!isEncrypted(text)) return variablesIn(text, file);
    encrypted.push(file);
    return NONE;
  }

  const layer: Layer = (scope, name) => {
    const own = files[scope].get(name);
    if (!own) return NONE;
    return remembered(known, own, () => own.map((file) => read(join(path, scope, file))).reduce(overlaid, NONE));
  };
  return { path, files, layer, encrypted };
}
