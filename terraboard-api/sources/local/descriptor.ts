import { basename, resolve } from 'node:path';
import { z } from 'zod';
import type { Backend } from '../backend.js';
import { commonSettings, text } from '../settings.js';

const schema = commonSettings.extend({
  type: z.literal('local').describe('State files on a disk.'),
  path: text.describe('A folder, or one state file.'),
});

export type LocalSettings = z.output<typeof schema>;

/** In any case: a copy through Windows or a FAT disk can turn a name into capitals. */
const ANY_STATE = '*.[tT][fF][sS][tT][aA][tT][eE]';

function holdsStaleCopies(name: string, isFolder: boolean): boolean {
  return isFolder ? name.startsWith('.') || name === 'node_modules' : name.toLowerCase() === 'errored.tfstate';
}

export const local = {
  schema,
  listFix: 'Correct the path, or let this user read the folder and all under it.',
  place: ({ path }, folder) => resolve(folder, path),
  paths: ({ path }) => ({
    // `path` may be a single state, whatever its name.
    include: [ANY_STATE, `/${basename(path).replace(/[^\p{L}\p{N}._ -]/gu, '\\$&')}`],
    holdsFiles: true,
    isSetAside: holdsStaleCopies,
  }),
  open: async (settings, context) => (await import('./local.js')).openLocal(settings, context),
} satisfies Backend<LocalSettings>;
