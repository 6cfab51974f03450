// Reads resources for the resource API, on a connection and a thread that commits never wait for.
import type { Resource } from '../../core/model/resources.js';
import { joined, spool, type Spooled } from '../long-text.js';
import { readLines } from './contents.js';
import { openDatabase, type StoreLocation } from './database.js';
import { headOf } from './packing.js';

export interface ResourceFilter {
  mode: Resource['mode'] | 'all';
  types?: readonly string[];
}

export interface ResourceReader {
  /** A version's matching resources, as the text of a JSON array. They are never parsed, so numbers stay exact. */
  resources(version: number, filter: ResourceFilter): Promise<Spooled>;
}

export function matchesFilter({ mode, type }: Pick<Resource, 'mode' | 'type'>, filter: ResourceFilter): boolean {
  return (filter.mode === 'all' || filter.mode === mode) && (filter.types?.includes(type) ?? true);
}

export async function openResourceReader(location: StoreLocation): Promise<ResourceReader> {
  const { db } = await openDatabase(location, 'read');
  return {
    resources(version, filter) {
      const matching = (line: string): string | undefined => (matchesFilter(headOf(line), filter) ? line : undefined);
      return spool(['[', joined(readLines(db, version), matching), ']']);
    },
  };
}
