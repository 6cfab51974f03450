// A PATH that is missing at a restart may be an unmounted folder whose hosts the store has. Only a new one is a mistake.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { storeLocation } from '../service-settings.js';
import { nameOf, type KindOfPath } from './paths.js';
import { loadServeConfig, type ServeConfig, type ServeFlags } from './serve.js';

export async function loadForServing(flags: ServeFlags, paths: readonly string[]): Promise<ServeConfig> {
  const load = (kindOf: KindOfPath): ServeConfig => loadServeConfig(flags, paths, process.env, kindOf);
  if (paths.every((path) => existsSync(path))) return loadServeConfig(flags, paths);

  const { inspectStore } = await import('../../terraboard-api/store/inspect.js');
  const { sources, states } = await inspectStore(storeLocation(load(() => 'folder')));
  // A store of format 1 has only the source's name.
  const isSource = (folder: string): boolean =>
    sources.some(({ name, place }) => (place ? place === folder : name === nameOf(folder)));
  return load((path) => {
    if (isSource(path)) return 'folder';
    return isSource(dirname(path)) && states.includes(`${nameOf(dirname(path))}/${basename(path)}`)
      ? 'file'
      : undefined;
  });
}
