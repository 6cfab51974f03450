// One declaration of an application, followed to its hosts, their targets and their groups.
import { DEFAULT_FIELDS, WRITTEN } from '../../fleet/group-fields.js';
import type { ApplicationDeclaration, Catalog, Member } from '../../fleet/catalog.js';
import { distinct, groupBy } from '../../fleet/collections.js';
import { findHost, type Host } from '../../fleet/hosts.js';
import { findApplication } from '../../fleet/indexes.js';
import { flatMapping, grouping, type Steps } from '../../fleet/steps.js';
import { hostKey } from '../../core/model/declaration.js';
import { ApiError } from '../../core/model/errors.js';
import type { ApplicationSummary } from '../../core/model/fleet-answers.js';
import type { ApplicationDetail, ApplicationHost, Slice, Tally } from '../../core/model/pages.js';
import { compareText } from '../../core/model/values.js';
import { findingsAt } from '../../inspect/findings.js';
import { describeHost, describeMember, describePlace } from '../../inspect/lists.js';
import { preparingTraces, traceHost } from '../../inspect/trace.js';
import { chooseDeclaration, type ApplicationLink } from './application-choice.js';
import { ownTargets } from './own-targets.js';

export interface ApplicationChoice extends ApplicationLink, Slice {
  id: string;
}

const MOST = { declarations: 100, findings: 500, kindsOfHost: 20 };

function tally(entries: readonly Tally[]): Tally[] {
  return [...groupBy(entries, ({ name }) => name)]
    .map(([name, same]) => ({ name, count: same.reduce((sum, { count }) => sum + count, 0) }))
    .sort((a, b) => compareText(a.name, b.name));
}

/** Finding a host's groups means looking through all groups, so it is done once for hosts that must have the same. */
function* groupsOf(catalog: Catalog, hosts: readonly Host[]): Steps<Pick<ApplicationDetail, 'groups' | 'more_groups'>> {
  const kindOf = ({ reachable, members }: Host): string =>
    JSON.stringify(reachable && members.map((member) => [...DEFAULT_FIELDS, WRITTEN].map(({ read }) => read(member))));
  const kinds = [...(yield* grouping(hosts, kindOf)).values()].sort((a, b) => b.length - a.length);
  const memberships = yield* flatMapping(kinds.slice(0, MOST.kindsOfHost), (alike) =>
    traceHost(catalog, alike[0] as Host).groups.map((name) => ({ name, count: alike.length })),
  );
  return { groups: tally(memberships), more_groups: kinds.length > MOST.kindsOfHost };
}

function hostKeys(members: readonly Member[]): string[] {
  return distinct(members.map(({ hostname }) => hostKey(hostname))).sort(compareText);
}

function* followingMembers(
  catalog: Catalog,
  members: readonly Member[],
  { offset, limit }: Slice,
): Steps<Pick<ApplicationDetail, 'total' | 'hosts' | 'jobs' | 'groups' | 'more_groups'>> {
  const own = new Set(members.map(({ declaration }) => declaration));
  const hosts: Host[] = [];
  const page: ApplicationHost[] = [];
  const jobs: Tally[] = [];
  for (const [at, key] of hostKeys(members).entries()) {
    yield;
    const host = findHost(catalog, key) as Host;
    const onHost = catalog.membersNamed(key).filter(({ declaration }) => own.has(declaration));
    const found = ownTargets(catalog, host, onHost);
    hosts.push(host);
    jobs.push(...found.targets.map(({ job }) => ({ name: job, count: 1 })));
    if (at >= offset && at < offset + limit) {
      page.push({ ...describeHost(host), applications: onHost.map(describeMember), ...found });
    }
  }
  return { total: hosts.length, hosts: page, jobs: tally(jobs), ...(yield* groupsOf(catalog, hosts)) };
}

export function* tracingApplication(catalog: Catalog, choice: ApplicationChoice): Steps<ApplicationDetail> {
  const application = findApplication(catalog.applications, choice.id);
  if (!application) throw new ApiError(404, 'No such application', `Nothing declares or names ${choice.id}.`);
  yield* preparingTraces(catalog);
  const { declarations } = application;
  const joins = [...groupBy(application.members, ({ join }) => join)];
  const membersOf = (declaration: ApplicationDeclaration | undefined): Member[] =>
    joins
      .filter(([{ applications }]) => (declaration ? applications.includes(declaration) : applications.length === 0))
      .flatMap(([, members]) => members);
  const describe = (declaration: ApplicationDeclaration): ApplicationSummary => ({
    id: declaration.id,
    ...describePlace(declaration),
    fields: declaration.fields,
    hosts: hostKeys(membersOf(declaration)).length,
  });

  const { shown, note } = chooseDeclaration(application, choice);
  const chosen = shown === 'unjoined' ? undefined : shown;
  const members = shown ? membersOf(chosen) : [];
  const places = distinct([chosen, ...members.map(({ declaration }) => declaration)]);
  const findings = findingsAt(catalog, places);
  return {
    declarations: distinct([...declarations.slice(0, MOST.declarations - 1), chosen]).map(describe),
    declarations_total: declarations.length,
    unjoined: hostKeys(membersOf(undefined)).length,
    chosen: chosen ? describe(chosen) : null,
    undecided: shown === undefined,
    note: note ?? null,
    states: distinct(places.map(({ state }) => state.id)),
    ...(yield* followingMembers(catalog, members, choice)),
    findings: findings.slice(0, MOST.findings),
    findings_total: findings.length,
  };
}
