import { collectDefaultMetrics, Registry } from 'prom-client';
import { z } from 'zod';
import type { App } from './app.js';

/** Throws a 503 ApiError, saying why, until the service can answer. */
export type Readiness = () => unknown;

let processRegistry: Registry | undefined;

/** One for the process, however many servers it builds: its collectors cannot be stopped. */
function processMetrics(): Registry {
  if (!processRegistry) {
    processRegistry = new Registry();
    collectDefaultMetrics({ register: processRegistry });
    // These gauges are named like counters, which `promtool check metrics` rejects; their twins remain.
    for (const kind of ['handles', 'requests', 'resources']) {
      processRegistry.removeSingleMetric(`nodejs_active_${kind}_total`);
    }
  }
  return processRegistry;
}

export function healthRoutes(app: App, ready: Readiness): void {
  const tags = ['Operations'];
  const response = { 200: z.object({ status: z.literal('ok') }) };
  const ownProcess = processMetrics();

  app.get(
    '/healthz',
    { config: { scope: 'public' }, schema: { tags, summary: 'Whether the process is alive', response } },
    () => ({ status: 'ok' }),
  );

  app.get(
    '/readyz',
    { config: { scope: 'public' }, schema: { tags, summary: 'Whether the fleet can be served yet', response } },
    async () => {
      await ready();
      return { status: 'ok' };
    },
  );

  app.get(
    '/metrics',
    {
      config: { scope: 'discovery' },
      schema: {
        tags,
        summary: "The service's own metrics, for Prometheus",
        description: 'A confined token gets only those of the process: the others count and name the whole fleet.',
        response: { 200: { content: { 'text/plain': { schema: z.string() } } } },
      },
    },
    async ({ caller }, reply) => {
      const shown = caller.only ? ownProcess : Registry.merge([app.metrics, ownProcess]);
      return reply.type(shown.contentType).send(await shown.metrics());
    },
  );
}
