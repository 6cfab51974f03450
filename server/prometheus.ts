// Keeps asking each Prometheus for its targets, for the pages. Discovery never waits for any of it.
import { messageOf } from '../core/model/errors.js';
import { pause } from '../core/net/wait.js';
import type { App } from '../core/server/app.js';
import type { Log } from '../core/server/log.js';
import { inTurns, type Steps } from '../fleet/steps.js';
import { TargetIndex, type Look } from '../inspect/coverage/match.js';
import type { Seen } from '../inspect/coverage/prometheus.js';
import type { PrometheusSettings } from '../inspect/coverage/settings.js';
import { openThreads } from '../terraboard-api/threads.js';
import type { TargetReader } from './prometheus-worker.js';

function* indexing(batches: readonly string[]): Steps<TargetIndex> {
  const index = new TargetIndex();
  for (const batch of batches) {
    index.add(JSON.parse(batch) as Seen[]);
    yield;
  }
  return index;
}

/** Gives the last look at each server: the same array until one of them has been asked again. */
export function watchPrometheus(app: App, servers: readonly PrometheusSettings[], log: Log): () => readonly Look[] {
  const file = new URL('prometheus-worker.js', import.meta.url);
  // A server that hangs must not hold up the others. The thread ends between looks, which returns its memory.
  const threads = openThreads<TargetReader>(file, { callsPerThread: servers.length, idleMs: 2000 });
  const stop = new AbortController();
  let looks: readonly Look[] = servers.map(({ url }) => ({ url, time: null, error: 'It has not answered yet' }));

  async function lookAt({ url, connection }: PrometheusSettings): Promise<Look> {
    const asking = { url, time: new Date().toISOString() };
    try {
      const batches = await threads.serving(undefined).batches(connection());
      return { ...asking, error: null, targets: await inTurns(indexing(batches), stop.signal) };
    } catch (error) {
      return { ...asking, error: messageOf(error) };
    }
  }

  async function watch(server: PrometheusSettings, at: number): Promise<void> {
    while (!stop.signal.aborted) {
      const look = await lookAt(server);
      if (stop.signal.aborted) return;
      if (look.error && look.error !== looks[at]?.error) log.warn(`the health of targets is not known: ${look.error}`);
      looks = looks.with(at, look);
      await pause(server.intervalMs, stop.signal);
    }
  }

  for (const [at, server] of servers.entries()) void watch(server, at);
  app.addHook('onClose', () => (stop.abort(), threads.close()));
  return () => looks;
}
