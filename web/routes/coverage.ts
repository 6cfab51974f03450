// The health of the declared targets, from the last look at each Prometheus.
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Catalog } from '../../fleet/catalog.js';
import { memoise } from '../../fleet/collections.js';
import { confine } from '../../fleet/confine.js';
import { findHost, type Host } from '../../fleet/hosts.js';
import { filled, many, one, withFilters } from '../../fleet/query.js';
import { inTurns } from '../../fleet/steps.js';
import type { Only } from '../../core/model/access.js';
import type { Asking, Coverage, HostScraping, PageCoverage } from '../../core/model/coverage.js';
import type { App } from '../../core/server/app.js';
import { statusAmong } from '../../http-sd/declared.js';
import { covering, healthOf } from '../../inspect/coverage/coverage.js';
import { otherScrapings, type Comparison, type Look } from '../../inspect/coverage/match.js';

const LISTED_TARGETS = 10;

/** A confined token is not told where the servers are. */
function askings(looks: readonly Look[], only: Only | undefined): Asking[] {
  return looks.map(({ url, time, error }) =>
    only ? { url: '', time, error: error && 'It does not answer' } : { url, time, error },
  );
}

function othersOn(host: Host, comparison: Comparison): HostScraping[] {
  const own = { hostname: host.hostname, environment: null, host_status: statusAmong(host, host.members) };
  return otherScrapings(host, comparison).map((scraping) => ({ ...own, ...scraping }));
}

export function coverageRoutes(app: App, current: () => Catalog, lastLooks: () => readonly Look[]): void {
  const config = { scope: 'discovery' } as const;
  // Every tab shares one walk of the fleet, until the fleet changes or a Prometheus is asked again.
  const walks = memoise<readonly Look[], LRUCache<string, Promise<Coverage>>>(() => new LRUCache({ max: 100 }));

  const ofFleet = { config, schema: { querystring: withFilters({}) } };
  app.get('/api/ui/coverage', ofFleet, async ({ query: { filter }, caller: { only } }): Promise<PageCoverage> => {
    const [catalog, looks] = [current(), lastLooks()];
    if (looks.length === 0) return { servers: [] };
    const key = JSON.stringify([catalog.revision, filter.key, only]);
    const walk = walks(looks).get(key) ?? inTurns(covering({ catalog, looks, only }, filter, LISTED_TARGETS));
    walks(looks).set(key, walk);
    return { servers: askings(looks, only), ...(await walk) };
  });

  // With `whole`, of the machines, and not only of what the applications on them declare.
  const ofHosts = {
    config,
    schema: { querystring: withFilters({ host: many(filled), whole: one(z.stringbool()) }) },
  };
  app.get('/api/ui/health', ofHosts, ({ query: { host: names, whole, filter }, caller: { only } }): PageCoverage => {
    const comparison = { catalog: current(), looks: lastLooks(), only };
    if (comparison.looks.length === 0) return { servers: [] };
    const hosts = [...new Set(names)].flatMap(
      (name) => findHost(confine(comparison.catalog, only), name, filter) ?? [],
    );
    const targets = hosts.flatMap((host) => [
      ...healthOf(host, comparison),
      ...(whole ? othersOn(host, comparison) : []),
    ]);
    return { servers: askings(comparison.looks, only), targets };
  });
}
