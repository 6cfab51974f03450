// What the jump box finds in the fleet.
import type { Catalog } from '../../fleet/catalog.js';
import { EVERYTHING } from '../../fleet/filter.js';
import type { Steps } from '../../fleet/steps.js';
import { CLOSENESS, closeness } from '../../core/model/closeness.js';
import { hostKey } from '../../core/model/declaration.js';
import { canonicalIp } from '../../core/model/formats.js';
import type { JumpMatches } from '../../core/model/pages.js';
import { faultsOfHost } from '../../inspect/findings.js';
import { withoutPort } from '../../inspect/flags.js';
import { listApplications, listingHosts } from '../../inspect/lists.js';
import { hostsCalled } from '../../inspect/trace.js';

const MOST_OF_A_KIND = 5;

/** Whether the text can only mean one machine, so that a host with a longer name or address would be the wrong one. */
function namesMachine(catalog: Catalog, text: string, bare: string): boolean {
  if (bare !== text || canonicalIp(bare) !== undefined || faultsOfHost(catalog, bare).length > 0) return true;
  return catalog.undeclared().some(({ machine }) => machine.name?.toLowerCase() === hostKey(bare));
}

export function* findingMatches(catalog: Catalog, search: string): Steps<JumpMatches> {
  const query = { filter: EVERYTHING, search, offset: 0, limit: MOST_OF_A_KIND };
  const bare = withoutPort(search);
  const called = hostsCalled(catalog, bare).map(({ hostname }) => hostname);
  const { total, hosts } = yield* listingHosts(catalog, query);
  const rank = (hostname: string): number =>
    called.includes(hostname) ? CLOSENESS.whole : (closeness(hostKey(search), hostKey(hostname)) ?? CLOSENESS.part);
  return {
    hosts: { total, hosts: hosts.map((host) => ({ ...host, closeness: rank(host.hostname) })) },
    applications: listApplications(catalog, query),
    explain: called.length > 1 || (called.length === 0 && namesMachine(catalog, search, bare)) ? bare : null,
  };
}
