// The sources that PATHs on a command line stand for.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { sourceSettings, type SourceSettings } from '../../terraboard-api/sources/registry.js';
import { UsageError } from '../../core/model/errors.js';
import { literalGlob } from '../../core/settings/literal-glob.js';

/** What a path that is not there stands for; undefined if that is not known. */
export type KindOfPath = (absolute: string) => 'folder' | 'file' | undefined;

export function nameOf(folder: string): string {
  return basename(folder) || 'root';
}

/** Each folder, with the files named in it; without any, the whole folder was named. */
function groupByFolder(paths: readonly string[], kindOfAbsent?: KindOfPath): Map<string, string[] | undefined> {
  const folders = new Map<string, string[] | undefined>();
  for (const given of paths) {
    const path = resolve(given);
    const kind = existsSync(given) ? (statSync(path).isDirectory() ? 'folder' : 'file') : given && kindOfAbsent?.(path);
    if (!kind) throw new UsageError(`there is no file or folder "${given}"`);
    const isFolder = kind === 'folder';
    const folder = isFolder ? path : dirname(path);
    const files = folders.get(folder);
    if (folders.has(folder) && isFolder !== (files === undefined)) {
      throw new UsageError(`${folder} is given both whole and by file. Give the folder, or only files in it`);
    }
    folders.set(folder, isFolder ? undefined : [...(files ?? []), basename(path)]);
  }
  return folders;
}

/** `configured` are the sources of the file, whose names are taken. */
export function sourcesOfPaths(
  paths: readonly string[],
  configured: readonly SourceSettings[],
  kindOfAbsent?: KindOfPath,
): SourceSettings[] {
  const owners = new Map(configured.map(({ name }) => [name, 'a source in the configuration']));
  return [...groupByFolder(paths, kindOfAbsent)].map(([path, files]) => {
    const name = nameOf(path);
    const owner = owners.get(name);
    const fix = 'Name it in a configuration file: sources: [{ name: NAME, type: local, path: PATH }]';
    if (owner) throw new UsageError(`${path} and ${owner} would both be the source "${name}". ${fix}`);
    owners.set(name, path);
    // The slash keeps a file of the same name in a subfolder out.
    const include = files?.map((file) => `/${literalGlob(file)}`);
    const source = sourceSettings.safeParse({ name, type: 'local', path, include });
    if (!source.success) throw new UsageError(`"${name}" cannot be the name of a source, as ${path} needs. ${fix}`);
    return source.data;
  });
}
