// What is known of a type of source without loading its adapter. Each folder here exports one from its descriptor.ts.
import type { z } from 'zod';
import type { Source, SourceContext } from './source.js';

/** Which paths can be states, before `include` and `exclude` have their say. */
export interface PathRules {
  /** In place of an `include` that is not given. Without either, every path. */
  readonly include?: readonly string[];
  /** Its states are files, and so may have a `.backup` beside them. */
  readonly holdsFiles?: boolean;
  /** A wildcard does not reach these: a glob has to name them. */
  readonly isSetAside?: (name: string, isFolder: boolean) => boolean;
}

/** Where Terraboard's API departs from a state's own path and lock. Plain data, since other threads need it. */
export interface TerraboardNames {
  readonly pathPrefix?: string;
  /** `part/name` is written as `[part] name`. */
  readonly partInBrackets?: boolean;
  /** Stands for a field of a lock that the backend does not record. */
  readonly unknownLockField?: string;
}

/** It imports no SDK, since every command reads the configuration. */
export interface Backend<Settings> {
  readonly schema: z.ZodType<Settings>;
  /** Terraform locks only if the user has set that up, so seeing no lock proves nothing. */
  readonly locksOptional?: boolean;
  /** What `kabang doctor` advises when it cannot be listed, if not to check the address and the credentials. */
  readonly listFix?: string;
  /** See `OpenedSource.place`. Relative paths start at `folder`. */
  place(settings: Settings, folder: string): string;
  paths?(settings: Settings): PathRules;
  terraboard?(settings: Settings): TerraboardNames;
  /** Imports the adapter, and its SDK with it. */
  open(settings: Settings, context: SourceContext): Promise<Source>;
}

/** An address as part of a place: without the user, password and query, any of which may be a credential. */
export function publicUrl(address: string): string {
  const { origin, pathname } = new URL(address);
  return origin + pathname.replace(/\/+$/, '');
}

/** Names as part of a place, to which their order means nothing. */
export function listed(names: readonly string[]): string {
  return [...new Set(names)].sort().join(', ');
}
