// The hosts and groups of Ansible's own Terraform providers, as declarations. They name no project or application, so
// they get those that an adopted machine would.
import { readDeclaration, type Declaration } from '../core/model/carriers.js';
import { hostKey, type TextMap } from '../core/model/declaration.js';
import { readFields, type Accepted } from '../core/model/read-fields.js';
import type { Resource } from '../core/model/resources.js';
import { isObject } from '../core/model/values.js';
import { ownerOf, type StatePlace } from './adopt.js';
import type { GroupDeclaration, HostDeclaration } from './catalog.js';
import { groupBy } from './collections.js';
import { machineIp } from './host-vars.js';

/** What the discovery view has of an `ansible_host` or an `ansible_group`, with all its resources merged. */
export interface AnsibleAttributes {
  readonly name: unknown;
  readonly vars: unknown;
  /** A host's groups, or a group's children. */
  readonly members: readonly unknown[];
  /** The virtual machine beside it that has its address or its name. */
  readonly machine?: { resource_name: string; ip: string | null; id: string | null; tags: TextMap<string> };
}

export function isImplied({ mode, type }: Pick<Resource, 'mode' | 'type'>): boolean {
  return mode === 'managed' && (type === 'ansible_host' || type === 'ansible_group');
}

function hostValues(resource: Resource, state: StatePlace): TextMap<unknown> {
  const { name, vars, members, machine: noted } = resource.attributes as unknown as AnsibleAttributes;
  const machine = isObject(noted) ? noted : undefined;
  const written = isObject(vars) ? vars : {};
  const ip = machine?.ip ?? machineIp(written.ansible_host ?? name);
  // Its name is its address unless it gives one, and must stay so although Kabang knows an IP address.
  const needsAddress = ip !== undefined && !written.ansible_host && isObject(vars);
  const groupLabels = members.filter((group) => typeof group === 'string').map((group) => [group, 'true'] as const);
  return {
    ...ownerOf(state, machine ?? { resource_name: resource.name, tags: {} }),
    hostname: name,
    ip,
    instance_id: machine?.id,
    labels: { ...Object.fromEntries(groupLabels), ...machine?.tags },
    vars: needsAddress ? { ...written, ansible_host: name } : vars,
    groups: members,
  };
}

function readImplied(resource: Resource, state: StatePlace): Declaration {
  const { name, vars, members } = resource.attributes as unknown as AnsibleAttributes;
  if (resource.type === 'ansible_group') {
    const { project } = ownerOf(state, { resource_name: resource.name, tags: {} });
    return { carrier: 'provider', kind: 'group', ...readFields('group', { name, project, vars, children: members }) };
  }
  const { fields, problems } = readFields('host', hostValues(resource, state));
  // Kabang made the labels, so their problems are not for the user to fix.
  return { carrier: 'provider', kind: 'host', fields, problems: problems.filter(({ path }) => path[0] !== 'labels') };
}

/** To compare two versions of one state, any place will do. */
const ANYWHERE: StatePlace = { source: '', path: '' };

/** Reads a resource of the discovery view, whichever provider's it is. */
export function readPublished(resource: Resource, state = ANYWHERE, accepted?: Accepted): Declaration | undefined {
  return isImplied(resource) ? readImplied(resource, state) : readDeclaration(resource, accepted);
}

/** Beside a host of Kabang's own with its name, an `ansible_host` only adds its variables and groups to that. */
export function withNamesakes(hosts: HostDeclaration[]): HostDeclaration[] {
  if (!hosts.some(({ implied }) => implied)) return hosts;
  const declared = groupBy(
    hosts.filter(({ implied, held }) => !implied && !held),
    ({ fields }) => hostKey(fields.hostname),
  );
  return hosts.map((host) => {
    const namesake = host.implied && declared.get(hostKey(host.fields.hostname))?.[0];
    if (!namesake) return host;
    const { address, held, implied, fields } = host;
    const own = { ip: namesake.fields.ip ?? fields.ip, vars: fields.vars, groups: fields.groups };
    return { ...namesake, address, held, implied, fields: { ...namesake.fields, ...own } };
  });
}

/** An `ansible_group` is for every `ansible_host` of its state, in whichever projects and environments those are. */
export function withOwners(groups: GroupDeclaration[], hosts: readonly HostDeclaration[]): GroupDeclaration[] {
  if (!groups.some(({ implied }) => implied)) return groups;
  const owners = new Map(
    hosts
      .filter(({ implied }) => implied)
      .map(({ fields: { project, environment } }) => [`${project}/${environment}`, { project, environment }]),
  );
  return groups.flatMap((group) =>
    group.implied && owners.size > 0
      ? [...owners.values()].map((owner) => ({ ...group, fields: { ...group.fields, ...owner } }))
      : group,
  );
}
