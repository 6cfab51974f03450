import { inventoryRoutes } from '../awx-inventory/routes.js';
import { consoleRoutes } from '../inspect/routes.js';
import { confineDiscovery } from '../fleet/confine-discovery.js';
import type { App } from '../core/server/app.js';
import { compressAnswers } from '../core/server/compression.js';
import type { Log } from '../core/server/log.js';
import { PreparedAnswers } from '../core/server/prepared.js';
import { createServer } from '../core/server/server.js';
import { registerFleetMetrics } from '../http-sd/metrics.js';
import { httpSdRoutes } from '../http-sd/routes.js';
import { syncMetrics } from '../terraboard-api/routes/metrics.js';
import { resourceRoutes } from '../terraboard-api/routes/resources.js';
import { statusRoutes } from '../terraboard-api/routes/status.js';
import { syncRoutes } from '../terraboard-api/routes/sync.js';
import type { Service } from '../terraboard-api/service.js';
import { syncFindings } from '../terraboard-api/sync/discovery.js';
import type { ServeConfig } from './config/serve.js';
import { VERSION } from './version.js';
import type { Fleet } from '../terraboard-api/sync/live-fleet.js';
import { pageRoutes } from './pages.js';
import { historyRoutes } from './history.js';

interface Parts {
  config: ServeConfig;
  service: Service;
  fleet: Fleet;
  log: Log;
}

export async function buildApp({ config, service, fleet, log }: Parts): Promise<App> {
  const { current } = fleet;
  const app = await createServer(config.server, { log, ready: current, version: VERSION });
  await compressAnswers(app);
  // Whoever has seen a revision on one route never gets an older one from another.
  app.addHook('preHandler', (request, _reply, done) => {
    const behind = request.routeOptions.url !== '/healthz' && fleet.catchingUp();
    if (behind) void behind.then(() => done());
    else done();
  });

  resourceRoutes(app, service, (update, only) => confineDiscovery(update, only, current()));
  statusRoutes(app, service);
  syncRoutes(app, service);
  syncMetrics(app, service);
  historyRoutes(app, { config, service });

  const views = { catalog: current, prepared: new PreparedAnswers(config.limits.viewCacheBytes) };
  httpSdRoutes(app, views);
  inventoryRoutes(app, views);
  consoleRoutes(app, { catalog: current, earlyFindings: () => syncFindings(service.published) });
  pageRoutes(app, { published: service.published, fleet, logoutUrl: config.logoutUrl });
  registerFleetMetrics(app.metrics, current);
  return app;
}
