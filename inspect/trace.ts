// One host, from its declarations to its targets and groups.
import { Inventory } from '../awx-inventory/inventory.js';
import type { ApplicationDeclaration, Catalog, Member } from '../fleet/catalog.js';
import { distinct, memoise } from '../fleet/collections.js';
import { groupsAround } from '../fleet/groups.js';
import { findHost, type Host } from '../fleet/hosts.js';
import { findApplication } from '../fleet/indexes.js';
import { isCandidate, stepFailed } from '../fleet/join.js';
import { compareMembers } from '../fleet/order.js';
import { environmentText } from '../fleet/phrases.js';
import { type Steps } from '../fleet/steps.js';
import { hostKey } from '../core/model/declaration.js';
import { compareFindings, type Finding } from '../core/model/findings.js';
import type { HostDetail, HostTarget } from '../core/model/fleet-answers.js';
import type { JoinStep } from '../core/model/joining.js';
import { compareText } from '../core/model/values.js';
import { readSdQuery, VIEW_NAMES, VIEW_PATHS } from '../http-sd/query.js';
import { targetsOfHost } from '../http-sd/targets.js';
import { allFindings, findingsAt, faultsOfHost } from './findings.js';
import { describeHost, describeMember, describePlace } from './lists.js';
import { traceVariables } from './variables.js';

const MOST_CONSIDERED = 20;

const IN_COMMON: Record<JoinStep, string> = {
  module: 'is in the same module of the same state',
  state: 'is in the same state',
  environment: 'has the same environment',
  zone: 'has the same zone',
};

export const inventoryOf = memoise((catalog: Catalog) => new Inventory(catalog));

/** What the first `traceHost` in a catalog would work out in one go. */
export function* preparingTraces(catalog: Catalog): Steps<void> {
  yield* inventoryOf(catalog).prepare();
  yield* allFindings.steps(catalog);
}

/** The host of that name, or else those with that IP address. */
export function hostsCalled(catalog: Catalog, nameOrIp: string): Host[] {
  const named = findHost(catalog, nameOrIp);
  if (named) return [named];
  const keys = distinct(catalog.membersAt(nameOrIp).map(({ hostname }) => hostKey(hostname)));
  return keys.sort(compareText).flatMap((key) => findHost(catalog, key) ?? []);
}

function whyChosen({ join: { steps } }: Member, { fields }: ApplicationDeclaration): string {
  const [first] = steps;
  if (first === 'module' || first === 'state') return `it ${IN_COMMON[first]}`;
  if (fields.environment === undefined) return 'it is in another state, and names no environment';
  return `it is in another state, and has the host's ${environmentText(fields.environment)}`;
}

function whyNotChosen(member: Member, application: ApplicationDeclaration): string {
  if (application.removed) return 'it has left its state, and serves only hosts elsewhere that would join nothing';
  if (!isCandidate(member.declaration, application)) {
    const {
      inheritsEnvironment,
      state,
      fields: { environment },
    } = member.declaration;
    const own =
      environment === undefined || (inheritsEnvironment && application.state !== state)
        ? 'and is in another state, and the host names none'
        : `and the host has ${environmentText(environment)}`;
    return `it has ${environmentText(application.fields.environment)} ${own}`;
  }
  return `another ${IN_COMMON[stepFailed(member, application) ?? 'state']}`;
}

function outcomeText({ join, declaration, fields }: Member): string {
  const { applicationId } = declaration;
  if (join.outcome === 'missing') {
    const effect = 'it keeps its own fields, and /http-sd does not list it';
    if (declaration.implied) return `It is an ansible_host and ${applicationId} is not declared for it: ${effect}.`;
    if (declaration.adopted) return `It is an adopted machine and ${applicationId} is not declared for it: ${effect}.`;
    return `No declaration of ${applicationId} fits it: ${effect}.`;
  }
  const joined =
    join.outcome === 'joined'
      ? `It joins ${applicationId}`
      : `It could join ${join.applications.length} different declarations of ${applicationId}, and has what they agree on`;
  return fields.metrics ? `${joined}.` : `${joined}, but gets no metrics from it, so there is no port to scrape.`;
}

function traceMember(catalog: Catalog, member: Member): HostDetail['applications'][number] {
  const { declaration, join, fields } = member;
  const chosen = new Set(join.applications.slice(0, MOST_CONSIDERED));
  const declared = findApplication(catalog.applications, declaration.applicationId)?.declarations ?? [];
  const considered = distinct([...chosen, ...declared.slice(0, MOST_CONSIDERED)])
    .slice(0, MOST_CONSIDERED)
    .map((application) => ({
      ...describePlace(application),
      environment: application.fields.environment ?? null,
      zone: application.fields.zone ?? null,
      chosen: chosen.has(application),
      reason: chosen.has(application) ? whyChosen(member, application) : whyNotChosen(member, application),
    }));
  const steps = [...join.steps];
  const cut =
    declared.length > MOST_CONSIDERED
      ? ` Only ${MOST_CONSIDERED} of its ${declared.length} declarations are listed.`
      : '';
  return {
    ...describeMember(member),
    declared: declaration.fields,
    fields,
    steps,
    reason: outcomeText(member) + cut,
    considered,
  };
}

function targetsOf(catalog: Catalog, { hostname }: Host): HostTarget[] {
  return VIEW_NAMES.flatMap((view) =>
    targetsOfHost(catalog, hostname, readSdQuery(view)).map(({ target, labels }) => ({
      route: VIEW_PATHS[view],
      target,
      labels,
    })),
  );
}

function findingsAbout(catalog: Catalog, { hostname }: Host, members: readonly Member[]): Finding[] {
  const joins = distinct(members.map(({ join }) => join));
  const places = [
    ...members.map(({ declaration }) => declaration),
    ...joins.flatMap((join) => join.applications),
    ...members.flatMap((member) => groupsAround(catalog, member)).flatMap((group) => group.declarations),
  ];
  // The application that a host lacks may be in any state that cannot be read.
  const lacksApplication = members.some(
    ({ join, declaration }) => join.outcome === 'missing' && !declaration.adopted && !declaration.implied,
  );
  const unreadable = lacksApplication ? catalog.syncFindings.filter(({ code }) => code === 'state-unreadable') : [];
  return distinct([...findingsAt(catalog, places), ...faultsOfHost(catalog, hostname), ...unreadable]).sort(
    compareFindings,
  );
}

export function traceHost(catalog: Catalog, host: Host): HostDetail {
  const members = catalog.membersNamed(host.hostname).toSorted(compareMembers);
  const inventory = inventoryOf(catalog);
  return {
    ...describeHost(host),
    applications: members.map((member) => traceMember(catalog, member)),
    targets: targetsOf(catalog, host),
    groups: inventory.host(host.hostname) ? inventory.groupsOf(host) : [],
    variables: traceVariables(catalog, host),
    findings: findingsAbout(catalog, host, members),
  };
}
