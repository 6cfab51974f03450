// One declaration of an application, followed to its hosts, their targets and their groups.
import { DEFAULT_FIELDS } from '../../awx-inventory/group-fields.js';
import type { Application, ApplicationDeclaration, Catalog, Member } from '../../fleet/catalog.js';
import { distinct, groupBy } from '../../fleet/collections.js';
import { findHost, type Host } from '../../fleet/hosts.js';
import { findApplication } from '../../fleet/indexes.js';
import { hostKey } from '../../core/model/declaration.js';
import { ApiError } from '../../core/model/errors.js';
import type { ApplicationSummary } from '../../core/model/fleet-answers.js';
import type { ApplicationDetail, ApplicationHost, Tally } from '../../core/model/pages.js';
import { compareText } from '../../core/model/values.js';
import { readSdQuery } from '../../http-sd/query.js';
import { targetsOfHost } from '../../http-sd/targets.js';
import { findingsAt } from '../../inspect/findings.js';
import { describeHost, describeMember, describePlace } from '../../inspect/lists.js';
import { traceHost } from '../../inspect/trace.js';

export interface ApplicationChoice {
  id: string;
  /** With `address`, which declaration. By default, the first. */
  state?: string;
  address?: string;
  /** Or the one that this host joins. */
  host?: string;
  /** Or the first in this environment. */
  environment?: string;
  /** The hosts that join no declaration, in place of one. */
  unjoined?: boolean;
  offset: number;
  limit: number;
}

const MOST = { declarations: 100, findings: 20, kindsOfHost: 20 };
const ENDPOINTS = readSdQuery('endpoints');

function tally(entries: readonly Tally[]): Tally[] {
  return [...groupBy(entries, ({ name }) => name)]
    .map(([name, same]) => ({ name, count: same.reduce((sum, { count }) => sum + count, 0) }))
    .sort((a, b) => compareText(a.name, b.name));
}

/** Finding a host's groups means looking through all groups, so it is done once for hosts that must have the same. */
function groupsOf(catalog: Catalog, hosts: readonly Host[]): Pick<ApplicationDetail, 'groups' | 'more_groups'> {
  const kindOf = ({ reachable, members }: Host): string =>
    JSON.stringify(reachable && members.map((member) => DEFAULT_FIELDS.map(({ read }) => read(member))));
  const kinds = [...groupBy(hosts, kindOf).values()].sort((a, b) => b.length - a.length);
  const memberships = kinds
    .slice(0, MOST.kindsOfHost)
    .flatMap((alike) => traceHost(catalog, alike[0] as Host).groups.map((name) => ({ name, count: alike.length })));
  return { groups: tally(memberships), more_groups: kinds.length > MOST.kindsOfHost };
}

function hostKeys(members: readonly Member[]): string[] {
  return distinct(members.map(({ hostname }) => hostKey(hostname))).sort(compareText);
}

function followMembers(
  catalog: Catalog,
  members: readonly Member[],
  { offset, limit }: ApplicationChoice,
): Pick<ApplicationDetail, 'total' | 'hosts' | 'jobs' | 'groups' | 'more_groups'> {
  const own = new Set(members);
  const hosts = hostKeys(members).flatMap((key) => findHost(catalog, key) ?? []);
  const ownOn = ({ hostname }: Host): Member[] => catalog.membersNamed(hostname).filter((member) => own.has(member));

  /** By port: an endpoint that two applications share is labelled by only one of them. */
  function targetsOf(host: Host): ApplicationHost['targets'] {
    const ports = ownOn(host).flatMap(({ fields }) => Object.values(fields.metrics ?? {}));
    return targetsOfHost(catalog, host.hostname, ENDPOINTS)
      .filter(({ target }) => ports.some((port) => target.endsWith(`:${port}`)))
      .map(({ target, labels }) => ({ target, job: labels.job ?? '' }));
  }

  function describe(host: Host): ApplicationHost {
    return { ...describeHost(host), applications: ownOn(host).map(describeMember), targets: targetsOf(host) };
  }

  return {
    total: hosts.length,
    hosts: hosts.slice(offset, offset + limit).map(describe),
    jobs: tally(hosts.flatMap(targetsOf).map(({ job }) => ({ name: job, count: 1 }))),
    ...groupsOf(catalog, hosts),
  };
}

function choose({ declarations, members }: Application, choice: ApplicationChoice): ApplicationDeclaration | undefined {
  const key = choice.host && hostKey(choice.host);
  const member = members.find(({ hostname }) => hostKey(hostname) === key);
  if (member) return member.join.applications[0];
  const named = declarations.find(({ state, address }) => state.id === choice.state && address === choice.address);
  const inEnvironment =
    choice.environment && declarations.find(({ fields }) => fields.environment === choice.environment);
  return named ?? (inEnvironment || declarations[0]);
}

export function traceApplication(catalog: Catalog, choice: ApplicationChoice): ApplicationDetail {
  const application = findApplication(catalog.applications, choice.id);
  if (!application) throw new ApiError(404, 'No such application', `Nothing declares or names ${choice.id}.`);
  const { declarations } = application;
  const joins = [...groupBy(application.members, ({ join }) => join)];
  const membersOf = (declaration: ApplicationDeclaration | undefined): Member[] =>
    joins.flatMap(([{ applications }, members]) =>
      (declaration ? applications.includes(declaration) : applications.length === 0) ? members : [],
    );
  const describe = (declaration: ApplicationDeclaration): ApplicationSummary => ({
    id: declaration.id,
    ...describePlace(declaration),
    fields: declaration.fields,
    hosts: hostKeys(membersOf(declaration)).length,
  });

  const unjoined = hostKeys(membersOf(undefined)).length;
  const chosen = choice.unjoined && unjoined > 0 ? undefined : choose(application, choice);
  const members = membersOf(chosen);
  const places = distinct([chosen, ...members.map(({ declaration }) => declaration)]);
  return {
    declarations: distinct([...declarations.slice(0, MOST.declarations - 1), chosen]).map(describe),
    unjoined,
    chosen: chosen ? describe(chosen) : null,
    states: distinct(places.map(({ state }) => state.id)),
    ...followMembers(catalog, members, choice),
    findings: findingsAt(catalog, places).slice(0, MOST.findings),
  };
}
