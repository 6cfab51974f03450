// Wires every part into one process.
import { listen, stopRequested } from '../core/server/listen.js';
import { createLog, type Log } from '../core/server/log.js';
import type { ServiceThreads } from '../terraboard-api/service-threads.js';
import { startService, type Service } from '../terraboard-api/service.js';
import type { ServeConfig } from './config/serve.js';
import { storeLocation, syncSettings } from './service-settings.js';
import { followFleet } from '../terraboard-api/sync/live-fleet.js';

const WORTH_TRYING = {
  'Web pages': '/',
  'Prometheus targets': '/http-sd',
  'Ansible inventory': '/inventory',
  Findings: '/api/findings',
  'API reference': '/api/docs',
};

/** SQLite opens well within this, unless all that it holds must be redacted again. */
const OPENING_MS = 5000;

/** Nothing is served yet, and each write to the store is all or nothing, so the process may end at any point. */
async function stopStarting(
  signal: NodeJS.Signals,
  starting: Promise<[Service, unknown]>,
  config: ServeConfig,
  log: Log,
): Promise<void> {
  log.info(`stopping on ${signal}`);
  // A start can wait long for PostgreSQL.
  if (config.databaseUrl) process.exit(0);
  // Node aborts, and may dump core, if it ends a thread that is inside SQLite. The signal's own action does not.
  const timer = setTimeout(() => process.kill(process.pid, signal), OPENING_MS);
  const [service] = await starting.finally(() => clearTimeout(timer));
  await service.stop();
}

export async function serve(config: ServeConfig, threads: ServiceThreads): Promise<void> {
  const log = createLog(config.log);
  const stop = stopRequested();
  let beginReading = (): void => {};
  const mayRead = new Promise<void>((resolve) => (beginReading = resolve));
  // The routes load while the store opens.
  const starting = Promise.all([
    startService(threads, storeLocation(config), syncSettings(config), log, mayRead),
    import('./app.js'),
  ]);
  const early = await Promise.race([starting, stop]);
  if (typeof early === 'string') return stopStarting(early, starting, config, log);
  const [service, { buildApp }] = early;
  const fleet = followFleet(service.published, log);
  // After a restart, the stored fleet comes before the news: listing thousands of states would delay it.
  void Promise.resolve(fleet.catchingUp()).then(beginReading);
  try {
    const app = await buildApp({ config, service, fleet, log });
    try {
      const url = await listen(app, config.server);
      for (const [what, path] of Object.entries(WORTH_TRYING)) log.info(`${what.padEnd(18)} ${url}${path}`);
      log.info(`stopping on ${await stop}`);
    } finally {
      await app.close();
    }
  } finally {
    await Promise.all([fleet.stop(), service.stop()]);
  }
}
