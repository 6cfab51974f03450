// Wires the routes that question the store: the native ones by state id, and Terraboard's.
import type { App } from '../core/server/app.js';
import { openLanes } from '../terraboard-api/history/lanes.js';
import { nativeRoutes } from '../terraboard-api/history/routes.js';
import { deletePlanRoute } from '../terraboard-api/routes/delete-plan.js';
import type { Service } from '../terraboard-api/service.js';
import { terraboardNamesOf } from '../terraboard-api/sources/registry.js';
import { terraboardRoutes } from '../terraboard-api/terraboard/routes.js';
import { submitRoute } from '../terraboard-api/terraboard/submit-route.js';
import type { ServeConfig } from './config/serve.js';
import { VERSION } from './version.js';
import type { HistoryAnswers, HistorySettings } from './history-worker.js';

export function historyRoutes(app: App, { config, service }: { config: ServeConfig; service: Service }): void {
  const { location, published, store, memory } = service;
  const backends = terraboardNamesOf(config.sources);
  const settings: HistorySettings = { location, backends, redaction: config.redaction };
  const lanes = openLanes<HistoryAnswers>(new URL('history-worker.js', import.meta.url), settings, memory);
  app.addHook('onClose', lanes.close);

  nativeRoutes(app, lanes);
  terraboardRoutes(app, { lanes, published, backends, version: VERSION, logoutUrl: config.logoutUrl });
  submitRoute(app, { lanes, store, maxPlanBytes: Math.min(config.limits.maxPlanBytes, memory.largestDocument) });
  deletePlanRoute(app, service);
}
