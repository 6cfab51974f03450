// The one way in to the sources.
import { z } from 'zod';
import type { Credential } from '../../core/server/credential.js';
import { MemoryBudget } from '../memory.js';
import { azurerm } from './azurerm/descriptor.js';
import type { Backend, TerraboardNames } from './backend.js';
import { consul } from './consul/descriptor.js';
import { gcs } from './gcs/descriptor.js';
import { gitlab } from './gitlab/descriptor.js';
import { guard } from './guard.js';
import { http } from './http/descriptor.js';
import { kubernetes } from './kubernetes/descriptor.js';
import { local } from './local/descriptor.js';
import { pathFilter } from './paths.js';
import { pg } from './pg/descriptor.js';
import { s3 } from './s3/descriptor.js';
import type { Source, SourceContext } from './source.js';
import { tfe } from './tfe/descriptor.js';
import { tlsOf } from './tls.js';

/** By the `type` that selects each. */
const BACKENDS = { local, s3, pg, consul, http, azurerm, gcs, gitlab, tfe, kubernetes };

type Schema = (typeof BACKENDS)[keyof typeof BACKENDS]['schema'];

const schemas = Object.values(BACKENDS).map(({ schema }) => schema);
export const sourceSettings = z.discriminatedUnion('type', schemas as [Schema, ...Schema[]]);

export type SourceSettings = z.output<typeof sourceSettings>;

export function backendOf({ type }: SourceSettings): Backend<SourceSettings> {
  return BACKENDS[type];
}

/** By the name of the source. */
export function terraboardNamesOf(sources: readonly SourceSettings[]): Map<string, TerraboardNames> {
  return new Map(sources.map((settings) => [settings.name, backendOf(settings).terraboard?.(settings) ?? {}]));
}

export interface OpenedSource {
  readonly source: Source;
  /**
   * Where it looks, for people and for comparison. It holds no credential, and does not depend on the source's name,
   * nor on `include` and `exclude`.
   */
  readonly place: string;
  readonly accepts: (path: string) => boolean;
  /** The user has left it out by name, with `exclude`. Merely missing `include` is not that. */
  readonly excludes: (path: string) => boolean;
  /** Terraform locks only if the user has set that up, so seeing no lock proves nothing. */
  readonly locksOptional: boolean;
  /** How long a state must stay unchanged before a removal counts, if the user has said so. */
  readonly quietMs: number | undefined;
  readonly credentials: readonly Credential[];
}

/** Contacts nothing, so it succeeds while the backend is down. */
export async function openSource(
  settings: SourceSettings,
  {
    folder,
    maxBytes,
    memory = new MemoryBudget(),
  }: Pick<SourceContext, 'folder' | 'maxBytes'> & { memory?: MemoryBudget },
): Promise<OpenedSource> {
  const backend = backendOf(settings);
  const filter = pathFilter(settings, backend.paths?.(settings));
  const { secureContext, credentials } = tlsOf(settings, folder);
  const context = { ...filter, folder, maxBytes, memory, secureContext };
  return {
    source: guard(await backend.open(settings, context), settings, maxBytes),
    place: backend.place(settings, folder),
    accepts: filter.accepts,
    excludes: filter.excludes,
    locksOptional: backend.locksOptional ?? false,
    quietMs: settings.quiet,
    credentials,
  };
}
