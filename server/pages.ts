// The web pages of `kabang serve`, and what they ask of it.
import { fileURLToPath } from 'node:url';
import type { Answers } from '../automation/answers.js';
import { watchAutomation } from '../web/routes/automation-watch.js';
import { fileRoutes } from '../web/routes/files.js';
import { pulseRoutes, type SyncWatch } from '../web/routes/pulse.js';
import { fleetPageRoutes } from '../web/routes/routes.js';
import { memoise } from '../fleet/collections.js';
import type { MoreFindings } from '../core/model/findings.js';
import type { App } from '../core/server/app.js';
import type { SendPast } from '../core/server/past.js';
import type { Published } from '../terraboard-api/sync/published.js';
import { sourceStatuses } from '../terraboard-api/sync/status.js';
import { VERSION } from './version.js';
import type { LiveFleet } from '../terraboard-api/sync/live-fleet.js';

interface PageDeps {
  published: Published;
  fleet: LiveFleet;
  answers: Answers;
  moreFindings?: MoreFindings;
  past: SendPast;
  prometheus: boolean;
  logoutUrl?: string;
}

function watchSync(published: Published, fleet: LiveFleet): SyncWatch {
  // Whatever is published replaces the map of sources, so every waiting tab shares one look at the states.
  const statuses = memoise(() => sourceStatuses(published));
  return {
    revision: () => published.revision,
    sources: () => statuses(published.sources),
    placeOf: (name) => published.sources.get(name)?.record.place ?? null,
    storeError: () => published.storeError,
    async until(condition, signal, limitMs) {
      await published.until(condition, signal, limitMs);
      await fleet.catchingUp();
    },
  };
}

export function pageRoutes(app: App, { published, fleet, answers, past, moreFindings, ...settings }: PageDeps): void {
  pulseRoutes(app, {
    catalog: fleet.current,
    moreFindings,
    sync: watchSync(published, fleet),
    automation: watchAutomation(answers),
    version: VERSION,
    ...settings,
  });
  fleetPageRoutes(app, fleet.current, past, moreFindings);
  fileRoutes(app, fileURLToPath(new URL('../web/ui', import.meta.url)));
}
