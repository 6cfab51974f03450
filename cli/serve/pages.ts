// The web pages of `kabang serve`, and what they ask of it.
import { fileURLToPath } from 'node:url';
import { fileRoutes } from '../../console/pages/files.js';
import { pulseRoutes, type SyncWatch } from '../../console/pages/pulse.js';
import { fleetPageRoutes } from '../../console/pages/routes.js';
import { memoise } from '../../core/catalog/collections.js';
import type { App } from '../../core/server/app.js';
import type { Published } from '../../terraboard-api/sync/published.js';
import { sourceStatuses } from '../../terraboard-api/sync/status.js';
import { VERSION } from '../version.js';
import type { Fleet } from './fleet.js';

interface PageDeps {
  published: Published;
  fleet: Fleet;
  logoutUrl?: string;
}

function watchSync(published: Published, fleet: Fleet): SyncWatch {
  // Whatever is published replaces the map of sources, so every waiting tab shares one look at the states.
  const statuses = memoise(() => sourceStatuses(published));
  return {
    revision: () => published.revision,
    sources: () => statuses(published.sources),
    storeError: () => published.storeError,
    async until(condition, signal, limitMs) {
      await published.until(condition, signal, limitMs);
      await fleet.catchingUp();
    },
  };
}

export function pageRoutes(app: App, { published, fleet, logoutUrl }: PageDeps): void {
  pulseRoutes(app, { catalog: fleet.current, sync: watchSync(published, fleet), version: VERSION, logoutUrl });
  fleetPageRoutes(app, fleet.current);
  fileRoutes(app, fileURLToPath(new URL('../../console/ui', import.meta.url)));
}
