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
    case 's3':
      return (await import('./s3/s3.js')).openS3(settings, context);
    case 'pg':
      return (await import('./pg/pg.js')).openPg(settings, context);
    case 'consul':
      return (await import('./consul/consul.js')).openConsul(settings, context);
    case 'http':
      return (await import('./http/http.js')).openHttp(settings, context);
    case 'azurerm':
      return (await import('./azurerm/azurerm.js')).openAzure(settings, context);
    case 'gcs':
      return (await import('./gcs/gcs.js')).openGcs(settings, context);
    case 'gitlab':
      return (await import('./gitlab/gitlab.js')).openGitLab(settings, context);
    case 'tfe':
      return (await import('./tfe/tfe.js')).openTfe(settings, context);
  }
}

/** Contacts nothing, so it succeeds while the backend is down. */
export async function openSource(
  settings: SourceSettings,
  { folder, maxBytes }: Pick<SourceContext, 'folder' | 'maxBytes'>,
): Promise<OpenedSource> {
  const filter = pathFilter(settings);
  return {
    source: guard(await load(settings, { ...filter, folder, maxBytes }), settings, maxBytes),
    accepts: filter.accepts,
    quietMs: settings.quiet ?? (settings.type === 'http' ? HTTP_QUIET_MS : 0),
  };
}
