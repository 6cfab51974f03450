// The health of the declared targets, from the last look at each Prometheus.
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Catalog, Member } from '../../fleet/catalog.js';
import { groupBy, memoise } from '../../fleet/collections.js';
import { confine } from '../../fleet/confine.js';
import { EVERYTHING } from '../../fleet/filter.js';
import { findHost, type Host } from '../../fleet/hosts.js';
import { findApplication } from '../../fleet/indexes.js';
import { filled, many, one, withFilters } from '../../fleet/query.js';
import { inTurns, isPause, type Steps } from '../../fleet/steps.js';
import type { Only } from '../../core/model/access.js';
import type { Asking, Coverage, HostScraping, PageCoverage, TargetHealth } from '../../core/model/coverage.js';
import { hostKey } from '../../core/model/declaration.js';
import type { App } from '../../core/server/app.js';
import { statusAmong } from '../../http-sd/declared.js';
import { counting, covering, healthOf } from '../../inspect/coverage/coverage.js';
import { otherScrapings, type Comparison, type Look } from '../../inspect/coverage/match.js';
import { chooseDeclaration } from './application-choice.js';
import { isOwnTarget } from './own-targets.js';

const LISTED_TARGETS = 10;

/** One declaration of an application. Filters would also give it its namesakes' targets, and ports that it has lost. */
const DECLARATION = { id: one(filled), state: one(filled), address: one(filled) };

type DeclarationLink = Partial<Record<keyof typeof DECLARATION, string>>;

/** A confined token is not told where the servers are. */
function askings({ looks, only }: Comparison): Asking[] {
  return looks.map(({ url, time, error }) =>
    only ? { url: '', time, error: error && 'It does not answer' } : { url, time, error },
  );
}

/** The members that join it, by host. */
function membersOf(seen: Catalog, { id = '', ...place }: DeclarationLink): ReadonlyMap<string, readonly Member[]> {
  const application = findApplication(seen.applications, id);
  const shown = application && chooseDeclaration(application, place).shown;
  const members = application?.members.filter(({ join }) => join.applications.some((each) => each === shown));
  return groupBy(members ?? [], ({ hostname }) => hostKey(hostname));
}

function ownHealth(host: Host, comparison: Comparison, own: readonly Member[] = []): TargetHealth[] {
  return healthOf(host, comparison, (target) => isOwnTarget(host, target, own));
}

function coveringDeclaration(comparison: Comparison, link: DeclarationLink): Steps<Coverage> {
  const seen = confine(comparison.catalog, comparison.only);
  return counting(function* (tell) {
    for (const [at, [key, own]] of [...membersOf(seen, link)].entries()) {
      if (isPause(at)) yield;
      ownHealth(findHost(seen, key) as Host, comparison, own).forEach(tell);
    }
  }, LISTED_TARGETS);
}

/** What its applications declare, and whatever else is scraped there: that tells a dead process from a dead machine. */
function machineHealth(host: Host, comparison: Comparison): HostScraping[] {
  const whose = { hostname: host.hostname, environment: null, host_status: statusAmong(host, host.members) };
  return [...healthOf(host, comparison), ...otherScrapings(host, comparison).map((each) => ({ ...whose, ...each }))];
}

export function coverageRoutes(app: App, current: () => Catalog, lastLooks: () => readonly Look[]): void {
  const config = { scope: 'discovery' } as const;
  const compare = (only: Only | undefined): Comparison => ({ catalog: current(), looks: lastLooks(), only });
  // Every tab shares one walk of the fleet, until the fleet changes or a Prometheus is asked again.
  const walks = memoise<readonly Look[], LRUCache<string, Promise<Coverage>>>(() => new LRUCache({ max: 100 }));

  const ofFleet = { config, schema: { querystring: z.strictObject(DECLARATION) } };
  app.get('/api/ui/coverage', ofFleet, async ({ query: link, caller: { only } }): Promise<PageCoverage> => {
    const comparison = compare(only);
    const { catalog, looks } = comparison;
    if (looks.length === 0) return { servers: [] };
    const key = JSON.stringify([catalog.revision, link, only]);
    const walk =
      walks(looks).get(key) ??
      inTurns(link.id ? coveringDeclaration(comparison, link) : covering(comparison, EVERYTHING, LISTED_TARGETS));
    walks(looks).set(key, walk);
    return { servers: askings(comparison), ...(await walk) };
  });

  const ofHosts = { config, schema: { querystring: withFilters({ host: many(filled), ...DECLARATION }) } };
  app.get('/api/ui/health', ofHosts, ({ query: { host: names, filter, id, state, address }, caller }): PageCoverage => {
    const comparison = compare(caller.only);
    if (comparison.looks.length === 0) return { servers: [] };
    const seen = confine(comparison.catalog, caller.only);
    const members = id && membersOf(seen, { id, state, address });
    const targets = [...new Set(names)]
      .flatMap((name) => findHost(seen, name, filter) ?? [])
      .flatMap((host) =>
        members ? ownHealth(host, comparison, members.get(hostKey(host.hostname))) : machineHealth(host, comparison),
      );
    return { servers: askings(comparison), targets };
  });
}
