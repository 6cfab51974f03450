// What a plan takes away. The fleet that it leaves may be without fault, so only the two together show it.
import { hostKey } from '../../core/model/declaration.js';
import { finding, type Finding } from '../../core/model/findings.js';
import { callsOf, type Call, type Destination } from '../../fleet/calls/calls.js';
import { callText, toldToCaller } from '../../fleet/calls/findings.js';
import { siteText, sitesOf, type Site } from '../../fleet/calls/sites.js';
import type { Catalog, Member } from '../../fleet/catalog.js';
import { touchedApplications } from '../../fleet/changes.js';
import { distinct, gathered, groupBy, memoise } from '../../fleet/collections.js';
import { at, counted, someOf } from '../../fleet/phrases.js';
import { isProduction } from '../../fleet/policy.js';

export interface Harm {
  readonly finding: Finding;
  /** The ids of the applications whose planned declarations decide it. */
  readonly applications: readonly string[];
}

const idOf = ({ declaration }: Member): string => declaration.applicationId;
const keyOf = (member: Member): string => `${idOf(member)}\0${member.fields.environment ?? ''}`;
const hasTarget = ({ fields }: Member): boolean => fields.metrics !== undefined;

function membersOf({ parts }: Site): Member[] {
  return gathered(parts, ({ members }) => members);
}

function namesOf(members: readonly Member[]): string[] {
  return [...groupBy(members, ({ hostname }) => hostKey(hostname)).values()].map(
    ([first]) => (first as Member).hostname,
  );
}

/** The declarations of a member's machine in some fleet. A namesake of another environment and address is not one. */
function machineIn(catalog: Catalog, { hostname, ip, fields }: Member): readonly Member[] {
  return catalog
    .membersNamed(hostname)
    .filter((other) => other.fields.environment === fields.environment || (ip !== undefined && other.ip === ip));
}

/** Whether the host is given to a production application or environment that it did not have, as in a renaming. */
function movesOn(before: Catalog, after: Catalog, { hostname }: Member): boolean {
  const had = new Set(before.membersNamed(hostname).map(keyOf));
  const inProduction = ({ fields: { environment } }: Member): boolean =>
    environment !== undefined && isProduction(before.policy, environment);
  return after.membersNamed(hostname).some((member) => !had.has(keyOf(member)) && inProduction(member));
}

function destroyed(before: Catalog, after: Catalog, site: Site, left: Site | undefined, isMissed: boolean): Harm[] {
  const { id, environment, parts } = site;
  if (environment === undefined || !isProduction(before.policy, environment)) return [];
  if (left && membersOf(left).length > 0) return [];
  const hosts = namesOf(membersOf(site).filter((member) => !movesOn(before, after, member)));
  // To remove a declaration that has neither hosts nor callers is only to tidy up.
  if (hosts.length === 0 && (left || !isMissed)) return [];
  const loss =
    hosts.length > 0 ? `would have no host left: it loses ${someOf(hosts)}` : 'would go while others call it';
  const message = `${siteText(site)} is in production, and ${loss}.`;
  const fix = 'Keep it. If it is meant to go, check again with --ignore production-destroyed.';
  return [
    {
      finding: finding('production-destroyed', { message, fix, ...(parts[0] && at(parts[0].place)) }),
      applications: [id],
    },
  ];
}

function unmonitored(after: Catalog, site: Site): Harm[] {
  const staying = membersOf(site)
    .filter(hasTarget)
    .map((member) => machineIn(after, member))
    .filter((machine) => machine.length > 0 && !machine.some(hasTarget))
    .flat();
  const [first] = staying;
  if (!first) return [];
  const hosts = namesOf(staying);
  const message = `Nothing would be scraped on ${counted(hosts.length, 'host')} of ${siteText(site)} that the plan keeps: ${someOf(hosts)}.`;
  const fix = "Keep the application's metrics. If they are meant to go, check again with --ignore hosts-unmonitored.";
  const place = at(first.join.applications[0] ?? first.declaration);
  return [
    {
      finding: finding('hosts-unmonitored', { message, fix, ...place }),
      applications: distinct([site.id, ...staying.map(idOf)]),
    },
  ];
}

const calleeKeys = memoise(({ callees }: Destination) => new Set(callees.map(({ key }) => key)));

/** Another application may take over a name or a host, if it is in the same environment and has the port. */
function isStillServed(was: Destination, is: Destination): boolean {
  if (is.callees.some(({ key }) => calleeKeys(was).has(key))) return true;
  const environments = new Set(was.callees.map(({ environment }) => environment));
  return is.callees.some(({ environment }) => environments.has(environment)) && (is.declaresPort || !was.declaresPort);
}

/** The outbounds that stay but lose their callee, each with where it leads before the plan. */
function lostCalls(before: Catalog, after: Catalog): Call[] {
  const name = ({ caller, outbound }: Call): string => `${caller.key}\0${outbound}`;
  const earlier = new Map(callsOf(before).map((call) => [name(call), call]));
  const isServed = memoise((was: Destination) => memoise((is: Destination) => isStillServed(was, is)));
  return gathered(callsOf(after), (call) => {
    const old = earlier.get(name(call));
    const isLost = old && old.destination.outcome !== 'external' && !isServed(old.destination)(call.destination);
    return isLost ? [{ ...call, destination: old.destination }] : [];
  });
}

function calleeLost(call: Call): Harm[] {
  return toldToCaller(call, {
    code: 'callee-lost',
    message: `${callText(call)}. After this plan it is not.`,
    fix: 'Keep that application and its domain, virtual server or host, or first change the outbound.',
  }).map((each) => ({ finding: each, applications: [] }));
}

export function harmsOf(before: Catalog, after: Catalog): Harm[] {
  const touched = touchedApplications(before, after);
  const left = new Map(gathered(touched.after, sitesOf).map((site) => [site.key, site]));
  const lost = lostCalls(before, after);
  const missed = new Set(gathered(distinct(lost.map(({ destination }) => destination)), ({ callees }) => callees));
  const ofSites = gathered(gathered(touched.before, sitesOf), (site) => [
    ...destroyed(before, after, site, left.get(site.key), missed.has(site)),
    ...unmonitored(after, site),
  ]);
  return [...ofSites, ...gathered(lost, calleeLost)];
}
