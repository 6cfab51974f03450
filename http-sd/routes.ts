import { z } from 'zod';
import type { Catalog } from '../fleet/catalog.js';
import { atIf, withFilters } from '../fleet/query.js';
import { inTurns } from '../fleet/steps.js';
import type { App } from '../core/server/app.js';
import type { SendPast } from '../core/server/past.js';
import { PREPARED_ROUTE, PreparedAnswers } from '../core/server/prepared.js';
import { sdParameters, sdQueryOf, VIEW_NAMES, VIEW_PATHS, type ViewName } from './query.js';
import { refuseIfNoHostsYet } from './no-hosts.js';
import { Renderer } from './renderer.js';

export interface HttpSdDeps {
  /** Throws a 503 until there is a fleet. */
  readonly catalog: () => Catalog;
  /** To share one bound with other routes. */
  readonly prepared?: PreparedAnswers;
  /** Without it, `at` is refused. */
  readonly past?: SendPast;
}

/** Longer than the turns of other work, since Prometheus is waiting for this. */
const TURN_MS = 30;

const SUMMARIES: Record<ViewName, string> = {
  default: 'Hosts without a port, once for each application, with a label for each metrics port',
  endpoints: 'Each metrics port of each host, needing no relabel rules',
  hosts: 'Each machine once, for node_exporter',
  probes: 'Domains and TCP ports, for the blackbox exporter',
};

const response = {
  200: z
    .array(z.object({ targets: z.array(z.string()), labels: z.record(z.string(), z.string()) }))
    .describe('Target groups'),
};

export function httpSdRoutes(app: App, { catalog: current, prepared = new PreparedAnswers(), past }: HttpSdDeps): void {
  const renderer = new Renderer(prepared.maxBytes);
  for (const view of VIEW_NAMES) {
    const querystring = withFilters({ ...sdParameters(view), ...atIf(past) });
    const schema = { tags: ['Prometheus'], summary: SUMMARIES[view], querystring, response };
    app.get(VIEW_PATHS[view], { ...PREPARED_ROUTE, schema }, ({ query, caller: { only } }, reply) => {
      if (past && query.at !== undefined) return past(reply, query.at);
      const catalog = current();
      refuseIfNoHostsYet(catalog, only !== undefined);
      return prepared.send(reply, { revision: catalog.revision, only }, () =>
        inTurns(renderer.rendering(catalog, sdQueryOf(view, query), only), undefined, TURN_MS),
      );
    });
  }
}
