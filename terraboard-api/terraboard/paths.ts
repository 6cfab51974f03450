// Terraboard's name for a state, which says nothing of its source.
import { splitPath } from '../sources/parts.js';
import type { SourceSettings } from '../sources/settings.js';
import type { Db } from '../store/tables.js';

/** As much of a source's settings as its paths depend on. The rest holds credentials. */
export interface Backend {
  type: SourceSettings['type'];
  bucket?: string;
}

/** By the name of the source. */
export type Backends = ReadonlyMap<string, Backend>;

export type PathOf = (state: { source: string; path: string }) => string;

export function backendsOf(sources: readonly SourceSettings[]): Backends {
  return new Map(
    sources.map((source) => [
      source.name,
      { type: source.type, bucket: 'bucket' in source ? source.bucket : undefined },
    ]),
  );
}

export function pathsIn(backends: Backends): PathOf {
  return ({ source, path }) => {
    const backend = backends.get(source);
    if (backend?.type === 'gcs') return `${backend.bucket}/${path}`;
    if (backend?.type !== 'gitlab') return path;
    const [project, name] = splitPath(path);
    return `[${project}] ${name}`;
  };
}

/** What every answer is made from. */
export interface Context {
  db: Db;
  pathOf: PathOf;
}
