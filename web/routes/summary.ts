import { isListed } from '../../awx-inventory/inventory.js';
import { DEFAULT_OPTIONS } from '../../awx-inventory/options.js';
import { refuseDoubtfulInventory } from '../../awx-inventory/render.js';
import type { Catalog } from '../../fleet/catalog.js';
import { distinct, groupBy, memoise } from '../../fleet/collections.js';
import { CONTROL_NODE } from '../../fleet/group-names.js';
import { findHost } from '../../fleet/hosts.js';
import { incompleteText } from '../../fleet/phrases.js';
import { inTurns } from '../../fleet/steps.js';
import { hostKey } from '../../core/model/declaration.js';
import type { Finding } from '../../core/model/findings.js';
import type { FleetSummary } from '../../core/model/pages.js';
import { compareText } from '../../core/model/values.js';
import { isMarker } from '../../core/model/variables.js';
import { readSdQuery } from '../../http-sd/query.js';
import { allFindings } from '../../inspect/findings.js';
import { refusalBy } from './refusal.js';
import { previewingTargets } from './targets.js';

function countByCode(findings: readonly Finding[]): FleetSummary['findings'] {
  return [...groupBy(findings, ({ code }) => code)]
    .map(([code, same]) => ({ code, severity: (same[0] as Finding).severity, count: same.length }))
    .sort((a, b) => compareText(a.severity, b.severity) || b.count - a.count || compareText(a.code, b.code));
}

/** Each name once, without the cost of sorting them. */
function countHosts(catalog: Catalog): number {
  const declared = catalog.applications.reduce((sum, { members }) => sum + members.length, 0);
  return catalog.sharedNames().reduce((sum, namesakes) => sum - (namesakes.length - 1), declared);
}

/** Only a name that Ansible keeps for itself can be left out, so no other host need be looked at. */
function countLeftOut(catalog: Catalog): number {
  const suspects = catalog.applications.flatMap(({ members }) =>
    members.filter(({ hostname }) => isMarker(hostname) || CONTROL_NODE.has(hostname)),
  );
  const hosts = distinct(suspects.map(({ hostname }) => hostKey(hostname))).flatMap(
    (key) => findHost(catalog, key) ?? [],
  );
  return hosts.filter((host) => !isListed(host, DEFAULT_OPTIONS)).length;
}

const summariseFleet = memoise(async (catalog: Catalog): Promise<FleetSummary> => {
  const declared = catalog.applications.filter(({ declarations }) => declarations.length > 0);
  const hosts = countHosts(catalog);
  const targets = await inTurns(previewingTargets(catalog, readSdQuery('endpoints'), { offset: 0, limit: 0 }));
  return {
    projects: new Set(declared.map(({ id }) => id.split('/', 1)[0])).size,
    applications: declared.length,
    hosts,
    hosts_left_out: countLeftOut(catalog),
    targets: targets.total,
    refusals: {
      inventory: refusalBy(() => refuseDoubtfulInventory(catalog, DEFAULT_OPTIONS, hosts === 0)),
      targets: targets.refusal,
    },
    incomplete: catalog.incomplete.length > 0 ? incompleteText(catalog.incomplete) : null,
    unread: catalog.incomplete.some((id) => !id.endsWith('/*')),
    findings: countByCode(await inTurns(allFindings.steps(catalog))),
  };
});

export async function summarise(catalog: Catalog, more: readonly Finding[] = []): Promise<FleetSummary> {
  const summary = await summariseFleet(catalog);
  return more.length === 0 ? summary : { ...summary, findings: countByCode([...allFindings(catalog), ...more]) };
}
