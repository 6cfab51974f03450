import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readGivenFile } from '../../core/settings/yaml-file.js';
import { memoise } from '../../fleet/collections.js';
import { replaceNumbers } from '../ansible/values.js';
import { parseTree, refuse, type Tree } from './yaml-tree.js';

const MAX_FILE_MIB = 32;
/** Aliases can make a short file long, and deep. */
const MAX_PARTS = 5_000_000;
const MAX_DEPTH = 400;

export function textOf(file: string): string {
  const stats = existsSync(file) ? statSync(file) : undefined;
  if (stats?.isDirectory()) refuse(file, `it is a folder; name its files, as in ${join(file, '*')}`);
  if (stats && stats.size > MAX_FILE_MIB * 2 ** 20) refuse(file, `it is larger than ${MAX_FILE_MIB} MiB; split it`);
  const text = readGivenFile(file).replace(/\r+\n?/g, (ends) =>
    ends.endsWith('\n') ? '\n' : '\n'.repeat(ends.length),
  );
  // Files that were joined with cat have a byte order mark at the start of each.
  return text.replace(/^\uFEFF/gm, '');
}

export function isEncrypted(text: string): boolean {
  return text.startsWith('$ANSIBLE_VAULT');
}

const measured = memoise((tree: Tree): { parts: number; depth: number } => {
  if (tree.kind === 'scalar') return { parts: 1, depth: 0 };
  const items = tree.kind === 'list' ? tree.items : [...tree.entries.values()].map(({ value }) => value);
  const sizes = items.map(measured);
  const parts = sizes.reduce((sum, size) => sum + size.parts, 1);
  const depth = sizes.reduce((deepest, size) => Math.max(deepest, size.depth + 1), 1);
  if (parts > MAX_PARTS) refuse(tree.place, `with its aliases, this has more than ${MAX_PARTS} parts`);
  if (depth > MAX_DEPTH) refuse(tree.place, `this is nested more than ${MAX_DEPTH} deep`);
  return { parts, depth };
});

function isJsonObject(text: string): boolean {
  try {
    return /^\s*\{/.test(text) && !!JSON.parse(text);
  } catch {
    return false;
  }
}

/** Ansible tries JSON first, in which `1e-05` is a number. In YAML it is text. */
export function treeOf(text: string, file: string): Tree | undefined {
  const comment = /^[^\S\n]*\/[/*]/m.exec(text);
  if (comment && /^[^\S\n]*(?:\[\s*)?\{\s*"/m.test(text) && /^\s*[/[{]/.test(text)) {
    refuse(`${file}:${text.slice(0, comment.index).split('\n').length}`, 'JSON has no comments; remove this one');
  }
  const tree = parseTree(isJsonObject(text) ? replaceNumbers(text, (number) => number.text ?? '') : text, file);
  if (tree?.kind === 'map') measured(tree);
  return tree;
}
