// The folder that an import writes: the Terraform, and in ansible/ the variables that belong beside the playbooks.
import { constants, copyFileSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { UsageError } from '../../core/model/errors.js';
import { readGiven } from '../../core/model/usage.js';
import { distinct } from '../../fleet/collections.js';
import { someOf } from '../../fleet/phrases.js';
import { LOCALHOST } from '../ansible/control-node.js';
import { SCOPES, type Scope } from '../ansible/layers.js';
import type { Variables } from '../ansible/values.js';
import { toYaml } from '../ansible/yaml-values.js';
import type { VariableFolder } from '../files/folders.js';
import type { Placed } from './variables.js';

export const PLAYBOOK_FOLDER = 'ansible';

/** Sorts before the user's own files, which therefore win. */
const MOVED_FILE = '00-inventory.yml';

export type OutputFile = { readonly path: string } & (
  { readonly text: string; readonly mode?: number } | { readonly copyOf: string }
);

/** Ansible reads either NAME.yml or the folder NAME/, so several sources need the folder. */
function filesFor(
  scope: Scope,
  name: string,
  moved: Variables | undefined,
  folders: readonly VariableFolder[],
): OutputFile[] {
  const root = join(PLAYBOOK_FOLDER, scope);
  const sources = folders.filter(({ files }) => files[scope].has(name));
  const isAlone = sources.length + (moved ? 1 : 0) === 1;
  const copies = sources.flatMap(({ path, files }, at) => {
    const own = files[scope].get(name) ?? [];
    const numbered = sources.length > 1 || own.includes(join(name, MOVED_FILE)) ? String(at + 1).padStart(2, '0') : '';
    return own.map((file) => {
      const within = file.includes(sep) ? file.slice(name.length + 1) : 'vars.yml';
      return { path: join(root, isAlone ? file : join(name, numbered, within)), copyOf: join(path, scope, file) };
    });
  });
  if (!moved) return copies;
  const isControlNode = scope === 'host_vars' && name === LOCALHOST;
  const why = isControlNode
    ? 'Plays on localhost do not get these from Terraform'
    : 'These may not be in a Terraform state';
  const text = `# From the inventory. ${why}.\n${toYaml(moved)}`;
  // It may hold a password that the inventory had in the clear.
  return [{ path: join(root, isAlone ? `${name}.yml` : join(name, MOVED_FILE)), text, mode: 0o600 }, ...copies];
}

/** The user's own files are copied as they are, so comments stay and a vault needs no password. */
export function variableFiles(beside: Placed, folders: readonly VariableFolder[]): OutputFile[] {
  return SCOPES.flatMap((scope) => {
    const names = distinct([...beside[scope].keys(), ...folders.flatMap(({ files }) => [...files[scope].keys()])]);
    return names.sort().flatMap((name) => filesFor(scope, name, beside[scope].get(name), folders));
  });
}

/** Writes nothing if any is there. Variables that are already in the folder would change what the hosts get. */
export function writeOutput(folder: string, files: readonly OutputFile[]): void {
  readGiven('--out', () => {
    const claimed = [
      ...files.map(({ path }) => path).filter((path) => !path.includes(sep)),
      ...SCOPES.map((scope) => join(PLAYBOOK_FOLDER, scope)),
    ];
    const taken = claimed
      .map((path) => join(folder, path))
      .filter((path) => lstatSync(path, { throwIfNoEntry: false }));
    if (taken.length > 0) throw new UsageError(`it would overwrite ${someOf(taken)}; name another folder`);
    mkdirSync(join(folder, PLAYBOOK_FOLDER), { recursive: true });
    for (const file of files) {
      const path = join(folder, file.path);
      mkdirSync(dirname(path), { recursive: true });
      if ('copyOf' in file) copyFileSync(file.copyOf, path, constants.COPYFILE_EXCL);
      else writeFileSync(path, file.text, { flag: 'wx', mode: file.mode });
    }
  });
}
