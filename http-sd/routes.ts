import { z } from 'zod';
import type { Catalog } from '../fleet/catalog.js';
import type { Parameters } from '../fleet/query.js';
import { FILTER_PARAMETERS, parameter } from '../fleet/query-schema.js';
import type { App } from '../core/server/app.js';
import { PreparedAnswers } from '../core/server/prepared.js';
import { readSdQuery, VIEW_NAMES, VIEW_PATHS, type ViewName } from './query.js';
import { Renderer } from './renderer.js';

export interface HttpSdDeps {
  /** Throws a 503 until there is a fleet. */
  readonly catalog: () => Catalog;
  /** To share one bound with other routes. */
  readonly prepared?: PreparedAnswers;
}

const SUMMARIES: Record<ViewName, string> = {
  default: 'Hosts without a port, once for each application, with a label for each metrics port',
  endpoints: 'Each metrics port of each host, needing no relabel rules',
  hosts: 'Each machine once, for node_exporter',
  probes: 'Domains and TCP ports, for the blackbox exporter',
};

const PARAMETERS = {
  address: parameter('What a host is reached by: `hostname` (the default), `ip` or `labels.<key>`.'),
  per_host: parameter('`true` gives a group for each host, labelled with its hostname and IP address.'),
  metric: parameter('Only applications with this key in `metrics`; of their endpoints, only that one. Repeatable.'),
  shard: parameter("`I/N`, with I from 0: the hosts that Prometheus's `hashmod` keeps."),
  ...FILTER_PARAMETERS,
};

const PORT = { port: parameter('Put after each host, such as 9100.') };

const response = {
  200: z
    .array(z.object({ targets: z.array(z.string()), labels: z.record(z.string(), z.string()) }))
    .describe('Target groups'),
};

export function httpSdRoutes(app: App, { catalog: current, prepared = new PreparedAnswers() }: HttpSdDeps): void {
  const renderer = new Renderer(prepared.maxBytes);
  for (const view of VIEW_NAMES) {
    const querystring = z.object({ ...(view === 'hosts' && PORT), ...PARAMETERS });
    app.get(
      VIEW_PATHS[view],
      {
        config: { scope: 'discovery' },
        schema: { tags: ['Prometheus'], summary: SUMMARIES[view], querystring, response },
        // The schema only documents. `readSdQuery` checks, and a prepared answer needs no second check.
        validatorCompiler: () => () => true,
      },
      ({ query, caller: { only } }, reply) => {
        const catalog = current();
        return prepared.send(reply, { revision: catalog.revision, only }, () =>
          renderer.render(catalog, readSdQuery(view, query as Parameters), only),
        );
      },
    );
  }
}
