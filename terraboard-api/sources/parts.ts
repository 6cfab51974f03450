import { messageOf } from '../../core/model/errors.js';
import { mapParallel } from './parallel.js';
import { SourceError, type ListedState, type Listing } from './source.js';

/** Lists each project, schema or address. One that fails is a gap; if all do, the listing fails. */
export async function listParts<Part>(
  parts: readonly Part[],
  width: number,
  signal: AbortSignal,
  list: (part: Part) => Promise<ListedState[]>,
): Promise<Listing> {
  const failures: unknown[] = [];
  const states = await mapParallel(parts, width, async (part) => {
    try {
      return await list(part);
    } catch (error) {
      // A server that asks for a pause gets it, and not the rest of the requests.
      if (signal.aborted || (error instanceof SourceError && error.retry?.afterMs !== undefined)) throw error;
      failures.push(error);
      return [];
    }
  });
  failures.sort((a, b) => messageOf(a).localeCompare(messageOf(b)));
  if (parts.length > 0 && failures.length === parts.length) throw failures[0];
  return { states: states.flat(), gaps: failures.map(messageOf) };
}

/** `part/name`. A slash in the name is escaped, so that the path can be taken apart again. */
export function joinPath(part: string, name: string): string {
  return `${part}/${name.replace(/[%/]/g, encodeURIComponent)}`;
}

export function splitPath(path: string): [part: string, name: string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, slash), path.slice(slash + 1).replace(/%25|%2F/g, decodeURIComponent)];
}

export function partsOf(paths: readonly string[]): string[] {
  return [...new Set(paths.map((path) => splitPath(path)[0]))];
}
