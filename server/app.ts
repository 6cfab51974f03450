import { inventoryRoutes } from '../awx-inventory/routes.js';
import { inspectRoutes } from '../inspect/routes.js';
import { confining } from '../fleet/confine.js';
import { confiningDiscovery } from '../fleet/confine-discovery.js';
import { inTurns } from '../fleet/steps.js';
import type { Only } from '../core/model/access.js';
import type { MoreFindings } from '../core/model/findings.js';
import type { App } from '../core/server/app.js';
import { compressAnswers } from '../core/server/compression.js';
import { PreparedAnswers } from '../core/server/prepared.js';
import { createServer } from '../core/server/server.js';
import { fleetInfoRoute } from '../http-sd/fleet-info-route.js';
import { registerFleetMetrics } from '../http-sd/metrics.js';
import { httpSdRoutes } from '../http-sd/routes.js';
import { departureOf } from '../terraboard-api/journal/departure.js';
import { eventRoutes } from '../terraboard-api/journal/routes.js';
import { forgetRoutes } from '../terraboard-api/routes/forget.js';
import { syncMetrics } from '../terraboard-api/routes/metrics.js';
import { refreshRoutes } from '../terraboard-api/routes/refresh.js';
import { resourceRoutes } from '../terraboard-api/routes/resources.js';
import { statusRoutes } from '../terraboard-api/routes/status.js';
import { syncRoutes } from '../terraboard-api/routes/sync.js';
import type { Service } from '../terraboard-api/service.js';
import { syncFindings } from '../terraboard-api/sync/discovery.js';
import { serveAutomation } from './automation-routes.js';
import type { ServeConfig } from './config/serve.js';
import { VERSION } from './version.js';
import { serveNoOlderRevision } from '../terraboard-api/sync/live-fleet.js';
import { pageRoutes } from './pages.js';
import { pastAnswers } from './past.js';
import { watchPrometheus } from './prometheus.js';
import { coverageRoutes } from '../web/routes/coverage.js';
import { historyRoutes } from './history.js';

/** Whatever the route, a token's first request walks the whole fleet. If there is none yet, the route says why. */
function confineInTurns(app: App, fleet: Service['fleet']): void {
  const prepare = async (only: Only): Promise<unknown> => inTurns(confining(fleet.current(), only));
  app.addHook('preHandler', ({ caller: { only } }, _reply, done) => {
    if (only) void Promise.allSettled([prepare(only)]).then(() => done());
    else done();
  });
}

export async function createApp(config: ServeConfig, { fleet, sources, log }: Service): Promise<App> {
  const credentials = sources.flatMap((source) => source.credentials);
  const app = await createServer(config.server, { log, credentials, ready: fleet.current, version: VERSION });
  await compressAnswers(app);
  serveNoOlderRevision(app, fleet);
  confineInTurns(app, fleet);
  return app;
}

export function viewRoutes(app: App, config: ServeConfig, service: Service, more: MoreFindings[]): void {
  const { fleet, published, location, events } = service;
  const automation = serveAutomation(app, config, service);
  const { current } = fleet;
  const moreFindings: MoreFindings = async (only) =>
    (await Promise.all([automation.findings, ...more].map((each) => each(only)))).flat();
  const past = pastAnswers(app, { location, policy: config.policy });
  const views = { catalog: current, past, prepared: new PreparedAnswers(config.limits.viewCacheBytes) };
  httpSdRoutes(app, views);
  fleetInfoRoute(app, views);
  inventoryRoutes(app, views);
  inspectRoutes(app, {
    ...views,
    moreFindings,
    automationsOf: automation.ofHost,
    earlyFindings: () => syncFindings(published),
    departure: (name, view) => departureOf(events, name, view),
  });
  eventRoutes(app, events);
  pageRoutes(app, {
    published,
    fleet,
    answers: automation.answers,
    past,
    moreFindings,
    prometheus: config.prometheus.length > 0,
    logoutUrl: config.logoutUrl,
  });
  coverageRoutes(app, current, watchPrometheus(app, config.prometheus, service.log));
  registerFleetMetrics(app.metrics, current, moreFindings);
}

export function apiRoutes(app: App, config: ServeConfig, service: Service): void {
  resourceRoutes(app, service, (update, only) => inTurns(confiningDiscovery(update, only, service.fleet.current())));
  statusRoutes(app, service);
  syncRoutes(app, service);
  refreshRoutes(app, service);
  forgetRoutes(app, service);
  syncMetrics(app, service);
  historyRoutes(app, { config, service });
}
