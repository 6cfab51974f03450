// Files to import or compare, given as text.
import { join } from 'node:path';
import { readFiles } from '../../migrate/files/read.js';
import { ROOT, tempFolder, writeFiles } from './files.js';

export const IMPORT_FIXTURES = join(ROOT, 'test/fixtures/imports');

const folder = tempFolder();

/** Each call overwrites the files of the same names. */
export function filesOf(files: Record<string, string | Uint8Array>) {
  writeFiles(folder, files);
  return readFiles(Object.keys(files).map((name) => join(folder, name)));
}

/** An inventory named `hosts`, with the variable folders that `beside` names, in a folder of its own. */
export function inventoryOf(text: string, beside: Record<string, string> = {}) {
  return readFiles([join(tempFolder({ hosts: text, ...beside }), 'hosts')]);
}
