// The app of `kabang serve` with nothing behind it: enough to list its routes and its metrics.
import type { App } from '../../core/server/app.js';
import type { Certificate } from '../../core/server/settings.js';
import { apiRoutes, createApp, viewRoutes } from '../../server/app.js';
import { loadServeConfig } from '../../server/config/serve.js';
import { openWebhooks } from '../../server/webhooks.js';
import { MemoryBudget } from '../../terraboard-api/memory.js';

/** Only with a certificate is there a metric of its expiry. */
export async function hollowApp(tls: Certificate): Promise<App> {
  const config = loadServeConfig({}, ['.'], {});
  // Adding a route or a metric needs no more of the service than this.
  const service = { sources: [], fleet: { isBehind: () => false }, memory: new MemoryBudget() } as never;
  const app = await createApp({ ...config, server: { tls } }, service);
  viewRoutes(app, config, service, []);
  apiRoutes(app, config, service);
  openWebhooks([], service, service).registerMetrics(app.metrics);
  return app;
}
