// Terraboard's name for a state, which says nothing of its source.
import type { TerraboardNames } from '../sources/backend.js';
import { splitPath } from '../sources/parts.js';
import type { Db } from '../store/tables.js';

/** By the name of the source. */
export type Backends = ReadonlyMap<string, TerraboardNames>;

export type PathOf = (state: { source: string; path: string }) => string;

export function pathsIn(backends: Backends): PathOf {
  return ({ source, path }) => {
    const { pathPrefix = '', partInBrackets } = backends.get(source) ?? {};
    if (!partInBrackets) return pathPrefix + path;
    const [part, name] = splitPath(path);
    return `[${part}] ${name}`;
  };
}

/** What every answer is made from. */
export interface Context {
  db: Db;
  pathOf: PathOf;
}
