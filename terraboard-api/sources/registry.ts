// The one way in to the sources. Each is imported only when it is configured, and its SDK with it.
import { guard } from './guard.js';
import { pathFilter } from './paths.js';
import type { SourceSettings } from './settings.js';
import type { Source, SourceContext } from './source.js';

export { sourceSettings, type SourceSettings } from './settings.js';

export interface OpenedSource {
  readonly source: Source;
  readonly accepts: (path: string) => boolean;
  /** How long a state must stay unchanged before a removal counts, where the source cannot show locks. */
  readonly quietMs: number;
}

const HTTP_QUIET_MS = 60_000;

async function load(settings: SourceSettings, context: SourceContext): Promise<Source> {
  switch (settings.type) {
    case 'local':
      return (await import('./local/local.js')).openLocal(settings, context);
    default:
      throw new Error(`sources of type ${settings.type} are not available`);
  }
}

/** Contacts nothing, so it succeeds while the backend is down. */
export async function openSource(
  settings: SourceSettings,
  { folder, maxBytes }: Pick<SourceContext, 'folder' | 'maxBytes'>,
): Promise<OpenedSource> {
  const filter = pathFilter(settings);
  return {
    source: guard(await load(settings, { ...filter, folder, maxBytes }), settings),
    accepts: filter.accepts,
    quietMs: settings.quiet ?? (settings.type === 'http' ? HTTP_QUIET_MS : 0),
  };
}
