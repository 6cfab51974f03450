// The life of `kabang serve`: it starts the pipeline, listens, and stops in order.
import { waitAtMost } from '../core/net/wait.js';
import { listen, stopRequested } from '../core/server/listen.js';
import { createLog } from '../core/server/log.js';
import type { ServiceThreads } from '../terraboard-api/service-threads.js';
import type { ServeConfig } from './config/serve.js';
import { startPipeline } from './pipeline.js';

const WORTH_TRYING = {
  'Web pages': '/',
  'Prometheus targets': '/http-sd',
  'Ansible inventory': '/inventory',
  Findings: '/api/findings',
  'API reference': '/api/docs',
};

/** SQLite opens well within this, unless all that it holds must be redacted again. */
const OPENING_MS = 5000;
/** A commit that has not ended by then, with the database away, is abandoned: it is all or nothing. */
const STOP_MS = 5000;

/** Nothing is served yet, and each write to the store is all or nothing, so the process may end at any point. */
async function stopStarting(signal: NodeJS.Signals, starting: Promise<unknown>, config: ServeConfig): Promise<void> {
  // A start can wait long for PostgreSQL.
  if (config.databaseUrl) process.exit(0);
  // Node aborts, and may dump core, if it ends a thread that is inside SQLite. The signal's own action does not.
  const timer = setTimeout(() => process.kill(process.pid, signal), OPENING_MS);
  await starting.finally(() => clearTimeout(timer));
}

async function stopAll(stops: (() => Promise<unknown>)[]): Promise<void> {
  for (const stop of stops.toReversed()) await stop().catch(() => {});
}

/** The threads stay the caller's to close. */
export async function serve(config: ServeConfig, threads: ServiceThreads): Promise<void> {
  const log = createLog(config.log);
  const stop = stopRequested().then((signal) => (log.info(`stopping on ${signal}`), signal));
  const stops: (() => Promise<unknown>)[] = [];
  try {
    const starting = startPipeline(config, threads, log, (each) => stops.push(each));
    const app = await Promise.race([starting, stop]);
    if (typeof app === 'string') return await stopStarting(app, starting, config);
    try {
      const url = await listen(app, config.server);
      for (const [what, path] of Object.entries(WORTH_TRYING)) log.info(`${what.padEnd(18)} ${url}${path}`);
      await stop;
    } finally {
      await app.close();
    }
  } finally {
    await waitAtMost(STOP_MS, stopAll(stops));
  }
}
