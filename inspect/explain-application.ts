// `kabang explain PROJECT/SERVICE/APPLICATION`
import { hostKey } from '../core/model/declaration.js';
import { UsageError } from '../core/model/errors.js';
import { callsOf, type Destination } from '../fleet/calls/calls.js';
import { sitesOf, type Site } from '../fleet/calls/sites.js';
import type { Application, Catalog } from '../fleet/catalog.js';
import { distinct, groupBy, memoise } from '../fleet/collections.js';
import { makeFilter } from '../fleet/filter.js';
import { findHost } from '../fleet/hosts.js';
import { findApplication } from '../fleet/indexes.js';
import { nearNames } from '../fleet/near.js';
import { buildCatalog } from '../fleet/snapshot.js';
import { blindSpots } from './absence.js';
import type { OpenFleet } from './access.js';
import { describer, partyOf } from './dependencies.js';
import { findingsAt } from './findings.js';
import { describeHost, describeMember, describePlace } from './lists.js';
import { applicationReport, noApplicationReport, type ExplainedApplication } from './reports/application.js';
import type { Answer } from './reports/report.js';

function explainSite(catalog: Catalog, application: Application, site: Site): ExplainedApplication {
  const members = site.parts.flatMap((part) => part.members);
  const joined = new Set([
    ...site.parts.map(({ place }) => place),
    ...members.flatMap(({ join }) => join.applications),
  ]);
  const declarations = application.declarations.filter((each) => joined.has(each));
  const byName = groupBy(members, ({ hostname }) => hostKey(hostname));

  const [project = '', service = '', name = ''] = site.id.split('/');
  const names = { project: [project], service: [service], application: [name] };
  const describe = describer(catalog, makeFilter(new Map(Object.entries(names))));
  const leadsHere = memoise(({ callees }: Destination) => callees.includes(site));
  const calls = callsOf(catalog);
  return {
    ...partyOf(site),
    declarations: declarations.map((each) => ({ ...describePlace(each), fields: each.fields })),
    hosts: distinct([...byName.keys()].sort().map((key) => findHost(catalog, key))).map((host) => ({
      ...describeHost(host),
      applications: (byName.get(hostKey(host.hostname)) ?? []).map(describeMember),
    })),
    calls: calls.filter(({ caller }) => caller === site).map(describe),
    called_by: calls.filter(({ destination }) => leadsHere(destination)).map(describe),
    findings: findingsAt(catalog, [...declarations, ...members.map(({ declaration }) => declaration)]),
  };
}

/** One for each environment. */
export function explainApplication(catalog: Catalog, id: string): ExplainedApplication[] {
  const application = findApplication(catalog.applications, id);
  return application ? sitesOf(application).map((site) => explainSite(catalog, application, site)) : [];
}

export async function explainById(
  given: string,
  flags: { at?: Date; prometheusUrl?: unknown },
  open: OpenFleet,
): Promise<Answer> {
  if (flags.at)
    throw new UsageError('--at goes with a host. For an application, see "kabang history" and "kabang hosts --at"');
  if (flags.prometheusUrl)
    throw new UsageError('--prometheus-url goes with a host. For many, see "kabang check --prometheus-url"');
  const id = given.trim().normalize('NFC');
  const catalog = buildCatalog(await (await open()).feed.next(undefined));
  const applications = explainApplication(catalog, id);
  const doubts = blindSpots(catalog);
  if (applications.length > 0)
    return { data: { applications, notes: doubts }, report: applicationReport(applications, doubts), ok: true };

  const ids = catalog.applications.map((each) => each.id);
  const reasons = [`No state that Kabang reads declares it (${catalog.states.size} read).`, ...doubts];
  const absence = { reasons, near: nearNames(id, ids) };
  return { data: { applications, ...absence }, report: noApplicationReport(id, absence), ok: false };
}
