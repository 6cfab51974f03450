import type { Catalog } from '../../fleet/catalog.js';
import { groupBy, memoise } from '../../fleet/collections.js';
import { hostKeysOf } from '../../fleet/hosts.js';
import type { Finding } from '../../core/model/findings.js';
import type { FleetSummary } from '../../core/model/pages.js';
import { compareText } from '../../core/model/values.js';
import { readSdQuery } from '../../http-sd/query.js';
import { allFindings } from '../../inspect/findings.js';
import { previewTargets } from './targets.js';

function countByCode(findings: readonly Finding[]): FleetSummary['findings'] {
  return [...groupBy(findings, ({ code }) => code)]
    .map(([code, same]) => ({ code, severity: (same[0] as Finding).severity, count: same.length }))
    .sort((a, b) => compareText(a.severity, b.severity) || b.count - a.count || compareText(a.code, b.code));
}

const summariseFleet = memoise(async (catalog: Catalog): Promise<FleetSummary> => {
  const declared = catalog.applications.filter(({ declarations }) => declarations.length > 0);
  return {
    projects: new Set(declared.map(({ id }) => id.split('/', 1)[0])).size,
    applications: declared.length,
    hosts: hostKeysOf(catalog).length,
    targets: (await previewTargets(catalog, readSdQuery('endpoints'), 0)).total,
    findings: countByCode(allFindings(catalog)),
  };
});

export async function summarise(catalog: Catalog, more: readonly Finding[] = []): Promise<FleetSummary> {
  const summary = await summariseFleet(catalog);
  return more.length === 0 ? summary : { ...summary, findings: countByCode([...allFindings(catalog), ...more]) };
}
