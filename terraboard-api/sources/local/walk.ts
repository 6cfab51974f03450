import type { Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join, posix, sep } from 'node:path';
import pLimit from 'p-limit';
import { mapParallel } from '../parallel.js';
import { SourceError, type SourceContext } from '../source.js';
import { causeOf, isAbsence, lockedName, lockName } from './files.js';

export interface Walk {
  /** The paths that may be states, and whether a lock lay beside each. */
  readonly candidates: { path: string; hasLock: boolean }[];
  readonly gaps: string[];
}

interface Place {
  /** From the root, which is `""`. */
  readonly path: string;
  /** With the links above it resolved. */
  readonly real: string;
}

/** Enough to keep Node's I/O threads busy, without queueing thousands of calls ahead of everybody else's. */
export const PARALLEL_CALLS = 16;

/** A dangling link may be an unmounted folder of states, unless it is named like one of a module's files. */
const MODULE_FILE = /\.(?:tf|tofu|tfvars|hcl|json|ya?ml|md|sh)$/;

function contains(folder: string, path: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}

/** Looks through `root` for states. `beforeFolder` hears of each folder just before it is read. */
export async function walk(
  root: string,
  { accepts, enters }: SourceContext,
  signal: AbortSignal,
  beforeFolder: (path: string) => void,
): Promise<Walk> {
  const found: Walk = { candidates: [], gaps: [] };
  const limit = pLimit(PARALLEL_CALLS);
  const realRoot = await realpath(root);
  const links: Place[] = [];

  async function entriesOf({ path }: Place): Promise<Dirent[]> {
    signal.throwIfAborted();
    beforeFolder(path);
    try {
      return await readdir(join(root, path), { withFileTypes: true });
    } catch (error) {
      const message = `cannot list the folder ${join(root, path)}: ${causeOf(error)}`;
      if (path === '') throw new SourceError(message);
      // A name that is not UTF-8 is listed with a replacement character, and then cannot be found.
      if (!isAbsence(error) || path.includes('\uFFFD')) found.gaps.push(`${message}, or add it to exclude`);
      return [];
    }
  }

  async function visit(folder: Place): Promise<void> {
    const entries = await limit(entriesOf, folder);
    const names = new Set(entries.map(({ name }) => name));
    const subfolders: Place[] = [];
    for (const entry of entries) {
      const place = { path: posix.join(folder.path, entry.name), real: join(folder.real, entry.name) };
      if (entry.isDirectory()) {
        if (enters(place.path)) subfolders.push(place);
        continue;
      }
      const locked = lockedName(entry.name);
      if (locked && (names.has(locked) || names.has(`.${locked}`))) continue;
      const path = locked ? posix.join(folder.path, locked) : place.path;
      if (accepts(path)) found.candidates.push({ path, hasLock: names.has(lockName(locked ?? entry.name)) });
      if (entry.isSymbolicLink() && enters(place.path)) links.push(place);
    }
    await Promise.all(subfolders.map(visit));
  }

  async function folderBehind(link: Place): Promise<Place | undefined> {
    try {
      const real = await realpath(link.real);
      const leadsBack = contains(real, link.real) || contains(real, realRoot);
      return !leadsBack && (await stat(real)).isDirectory() ? { path: link.path, real } : undefined;
    } catch (error) {
      if (accepts(link.path) || MODULE_FILE.test(link.path)) return undefined;
      const cause = isAbsence(error) ? 'what it points to is missing' : causeOf(error);
      found.gaps.push(`cannot follow the link ${join(root, link.path)}: ${cause}; repair it, or add it to exclude`);
      return undefined;
    }
  }

  await visit({ path: '', real: realRoot });
  // Each link is followed once, and in a fixed order: loops end, and a state keeps its path from one walk to the next.
  const followed = new Set<string>();
  while (links.length > 0) {
    const round = links.splice(0).sort((a, b) => (a.path < b.path ? -1 : 1));
    const fresh = round.filter(({ real }) => !followed.has(real) && followed.add(real));
    const folders = await mapParallel(fresh, PARALLEL_CALLS, folderBehind);
    await Promise.all(folders.filter((folder) => folder !== undefined).map(visit));
  }
  found.gaps.sort();
  return found;
}
