import { z } from 'zod';
import type { Catalog } from '../fleet/catalog.js';
import { confine } from '../fleet/confine.js';
import { withFilters } from '../fleet/query.js';
import { inTurns } from '../fleet/steps.js';
import type { App } from '../core/server/app.js';
import { PREPARED_ROUTE, type PreparedAnswers } from '../core/server/prepared.js';
import { renderingFleetInfo } from './fleet-info.js';
import { refuseIfNoHostsYet } from './no-hosts.js';
import { sdParameters, sdQueryOf } from './query.js';

const EXPOSITION = 'text/plain; version=0.0.4; charset=utf-8';

export function fleetInfoRoute(app: App, views: { catalog: () => Catalog; prepared: PreparedAnswers }): void {
  const { per_host: _, ...parameters } = sdParameters('hosts');
  const schema = {
    tags: ['Prometheus'],
    summary: 'An info series for each host and each declared target, to join onto `up`',
    description: 'Scrape it with `honor_labels: true`, and with the parameters of the jobs that it is to describe.',
    querystring: withFilters(parameters),
    response: { 200: { content: { 'text/plain': { schema: z.string() } } } },
  };
  app.get('/metrics/fleet', { ...PREPARED_ROUTE, schema }, ({ query, caller: { only } }, reply) => {
    const catalog = views.catalog();
    refuseIfNoHostsYet(catalog, only !== undefined);
    const render = (): Promise<Buffer> =>
      inTurns(renderingFleetInfo(confine(catalog, only), sdQueryOf('hosts', { ...query, per_host: false })));
    return views.prepared.send(reply, { revision: catalog.revision, only }, render, EXPOSITION);
  });
}
