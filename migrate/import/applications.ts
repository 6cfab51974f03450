// One application for the hosts that have one role and the same exporters.
import { groupBy, remembered } from '../../fleet/collections.js';
import type { ApplicationFields, Vars } from '../../core/model/declaration.js';
import { textMap } from '../../core/model/read-fields.js';
import { compareText } from '../../core/model/values.js';
import type { Membership, OwnFields } from './memberships.js';
import { identifier, NameBook } from './names.js';

export interface ImportedApplication {
  /** Of both its Terraform resources. */
  readonly resource: string;
  readonly fields: ApplicationFields;
  /** Without what they inherit. */
  readonly hosts: readonly OwnFields[];
}

type Common = Pick<OwnFields, 'environment' | 'zone' | 'labels' | 'groups'>;
type Members = [Membership, ...Membership[]];

export function filled<Item>(items: readonly Item[]): readonly Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

/** The label tells `kabang check` that the host is not waiting for an IP address. */
function withVars(own: OwnFields, vars: Vars | undefined): OwnFields {
  const hasAddress = own.ip !== undefined || vars?.ansible_host !== undefined;
  return { ...own, labels: hasAddress ? own.labels : { addressed_by: 'dns', ...own.labels }, vars };
}

function commonGroups(hosts: readonly OwnFields[]): readonly string[] {
  return (hosts[0]?.groups ?? []).filter((group) => hosts.every((host) => host.groups?.includes(group)));
}

/** What every host has goes on the application. Variables do not, since there they would lose to those of groups. */
function hoist(hosts: readonly OwnFields[], application: string): { common: Common; hosts: OwnFields[] } {
  const [first] = hosts;
  const agreed = (name: 'environment' | 'zone'): string | undefined =>
    hosts.every((host) => host[name] === first?.[name]) ? first?.[name] : undefined;
  const labelsOf = (host?: OwnFields): [string, string][] =>
    Object.entries(host?.labels ?? {}).filter(([name, value]) => name !== 'application' || value !== application);
  const labels = textMap(
    labelsOf(first).filter(([name, value]) => hosts.every((host) => host.labels?.[name] === value)),
  );
  const groups = commonGroups(hosts);
  const common = { environment: agreed('environment'), zone: agreed('zone'), groups: filled(groups), labels };
  return {
    common,
    hosts: hosts.map((host) => ({
      ...host,
      environment: common.environment ? undefined : host.environment,
      zone: common.zone ? undefined : host.zone,
      labels: textMap(labelsOf(host).filter(([name]) => labels?.[name] === undefined)),
      groups: filled((host.groups ?? []).filter((group) => !groups.includes(group))),
    })),
  };
}

/** For hosts whose role's name has gone to a larger set with other exporters: what sets them apart. */
function otherNames(members: Members, largest: Membership): string[] {
  const [{ shared, jobs }] = members;
  const role = shared.application;
  const narrower = commonGroups(members.map(({ own }) => own)).filter((group) => group.startsWith(role));
  const extra = jobs.filter((job) => job !== role && !largest.jobs.includes(job));
  return [...narrower, ...extra.map((job) => `${role}-${job.replaceAll('/', '-')}`)];
}

export function gatherApplications(
  memberships: readonly Membership[],
  varsOf: (hostname: string) => Vars | undefined,
): ImportedApplication[] {
  const sets = [...groupBy(memberships, ({ signature }) => signature).values()] as Members[];
  sets.sort((a, b) => b.length - a.length || compareText(a[0].signature, b[0].signature));
  const roles = [
    ...groupBy(sets, ([{ shared }]) => `${shared.project}/${shared.service}/${shared.application}`).values(),
  ];
  // Every role gets its plain name before any variant may take one.
  const ordered = [0, 1].flatMap((turn) =>
    roles.flatMap((variants) => {
      const largest = (variants[0] as Members)[0];
      return (turn === 0 ? variants.slice(0, 1) : variants.slice(1)).map((members) => ({ members, largest }));
    }),
  );

  const books = new Map<string, NameBook>();
  const resources = new NameBook('_');
  const applications = ordered.map(({ members, largest }): ImportedApplication => {
    const { project, service, application: role, ...exporters } = members[0].shared;
    const book = remembered(books, `${project}/${service}`, () => new NameBook('-'));
    const application = book.take([role, ...otherNames(members, largest)]);
    const owns = members.map(({ own, isMain }) => withVars(own, isMain ? varsOf(own.hostname) : undefined));
    const { common, hosts } = hoist(owns, application);
    const resource = resources.take([identifier(application, 'app'), identifier(`${service} ${application}`, 'app')]);
    return { resource, fields: { project, service, application, ...common, ...exporters }, hosts };
  });
  return applications.sort((a, b) => compareText(a.resource, b.resource));
}
