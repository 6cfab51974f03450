// Where to go from a name or an address that is not one host's.
import type { Catalog } from '../../fleet/catalog.js';
import { findHost } from '../../fleet/hosts.js';
import type { Leads } from '../../core/model/pages.js';
import { nearHosts } from '../../inspect/absence.js';
import { faultsOfHost } from '../../inspect/findings.js';
import { withoutPort } from '../../inspect/flags.js';
import { describeHost } from '../../inspect/lists.js';
import { hostsCalled } from '../../inspect/trace.js';

const MOST = 100;

export function leadsFrom(catalog: Catalog, given: string): Leads {
  const name = withoutPort(given);
  const sharing = hostsCalled(catalog, name);
  const hosts =
    sharing.length > 0 ? sharing : nearHosts(catalog, name).flatMap((near) => findHost(catalog, near) ?? []);
  return { hosts: hosts.slice(0, MOST).map(describeHost), findings: faultsOfHost(catalog, name).slice(0, MOST) };
}
