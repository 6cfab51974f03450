// The whole path of `kabang serve`, from the backends to the views.
import type { App } from '../core/server/app.js';
import type { Log } from '../core/server/log.js';
import { keepHeapsSmall } from '../terraboard-api/garbage.js';
import { EventFeed } from '../terraboard-api/journal/feed.js';
import { MemoryBudget } from '../terraboard-api/memory.js';
import type { ServiceThreads } from '../terraboard-api/service-threads.js';
import { refuseLostSources } from '../terraboard-api/sync/configure.js';
import { closeSources, openSources } from '../terraboard-api/sync/context.js';
import { followFleet } from '../terraboard-api/sync/live-fleet.js';
import { Published } from '../terraboard-api/sync/published.js';
import { Replica } from '../terraboard-api/sync/replica.js';
import { reconcilerDuty } from './automation.js';
import type { ServeConfig } from './config/serve.js';
import { storeLocation, syncSettings } from './service-settings.js';

/** Takes what is to be done on the way out. The last one given runs first. */
export type AtEnd = (stop: () => Promise<unknown>) => void;

export async function startPipeline(
  config: ServeConfig,
  threads: ServiceThreads,
  log: Log,
  atEnd: AtEnd,
): Promise<App> {
  const [settings, location] = [syncSettings(config), storeLocation(config)];
  const { redaction, machines, adoptMachines } = settings;

  // 1. Sources list and download states. Large ones take turns for memory.
  const memory = new MemoryBudget(config.limits.memoryBytes);
  if (config.automations.length > 0 || memory.isTight) keepHeapsSmall();
  const sources = await openSources(settings, memory);
  atEnd(() => closeSources(sources));

  // 2. The ingester turns their bytes into a redacted version and its declarations.
  const ingester = threads.ingester.serving({ redaction, machines, adoptMachines }, memory.heapBytes);

  // 3. The store keeps those, and `published` is its copy in memory. The routes' modules load meanwhile.
  const store = threads.store.serving(location);
  atEnd(() => threads.reader.close().then(() => store.close()));
  const published = new Published(store, config.policy);
  const loading = [import('./app.js'), import('./webhooks.js')] as const;
  const [routes, { openWebhooks }] = await Promise.all([...loading, published.refresh()]);
  const parts = { settings, sources, ingester, memory, store, published, log };
  await refuseLostSources(parts);

  // 4. The fleet joins the published declarations into a catalog, again at each revision.
  const fleet = followFleet(published, log);
  atEnd(fleet.stop);

  // 5. Events come from replaying the journal, which each commit of step 3 adds to.
  const events = new EventFeed({ store, published, fleet, location, log });
  atEnd(() => events.stop());
  const webhooks = openWebhooks(config.webhooks, parts, events);

  // 6. One replica drives steps 1 to 3, in the cycles of sync/cycle.ts and by the rules of sync/settle.ts. It also acts.
  const replica = new Replica(parts, fleet, location.type === 'postgresql', [
    webhooks.duty,
    reconcilerDuty(config, fleet),
  ]);
  atEnd(() => replica.stop());
  await replica.start();
  // Any sooner, it would take a core from building the stored fleet.
  void Promise.resolve(fleet.catchingUp()).then(threads.ingester.warm);

  // 7. The views render the catalog for Prometheus, Ansible and people, beside the API over the store.
  const service = { ...parts, location, reader: threads.reader.serving(location), fleet, events, replica };
  const app = await routes.createApp(config, service);
  routes.viewRoutes(app, config, service, [webhooks.findings]);
  routes.apiRoutes(app, config, service);
  webhooks.registerMetrics(app.metrics);
  return app;
}
