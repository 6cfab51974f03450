import type { Member } from '../fleet/catalog.js';
import { distinct } from '../fleet/collections.js';
import { addressOf, type Address } from '../fleet/filter.js';
import { ansibleHostOf, hostVars } from '../fleet/host-vars.js';
import type { Host } from '../fleet/hosts.js';
import type { ApplicationFields } from '../core/model/declaration.js';
import { FIELDS } from '../core/model/fields.js';

/** Plain data: `markedJson` makes it safe for Ansible. */
export type Variables = Record<string, unknown>;

const APPLICATION_VARIABLES = Object.entries(FIELDS.application)
  .filter(([field]) => field !== 'vars' && field !== 'groups')
  .map(([field, { type }]) => ({
    field: field as keyof ApplicationFields,
    name: `kabang_${field}`,
    isList: type === 'list(string)',
  }));

/** A label is free text, and Ansible hands the address to ssh, which would take `-o…` for an option. */
const NAME_OR_IP = /^[\w:][\w.:%-]*$/;

/** Undefined if the host has no such address, or is not reachable. Its own yields only to a label, which names a network. */
export function ansibleHost(host: Host, address: Address): string | undefined {
  if (!host.reachable) return undefined;
  if (address === 'hostname' || address === 'ip') return host.members.map(ansibleHostOf).find(Boolean) ?? host[address];
  return host.members.map((member) => addressOf(member, address)).find((text) => text && NAME_OR_IP.test(text));
}

function union(members: readonly Member[], field: keyof ApplicationFields): string[] | undefined {
  const items = distinct(members.flatMap(({ fields }) => fields[field] as readonly string[] | undefined));
  return items.length > 0 ? items : undefined;
}

function applicationsOf(members: readonly Member[]): Variables[] {
  return members
    .filter(({ declaration }, at) => declaration.applicationId !== members[at - 1]?.declaration.applicationId)
    .map(({ fields: { project, service, application, deployment = null, metrics = {} } }) => ({
      project,
      service,
      application,
      deployment,
      metrics,
    }));
}

export function hostVariables(host: Host, address: Address): Variables {
  const { members } = host;
  const [first] = members;
  // Where it is in doubt which machine this is, it is in doubt whose variables these are.
  const hasOwn = host.reachable && members.some(({ declaration }) => declaration.fields.vars);
  // Not a spread: Node 20 makes a new hidden class for each key that is added after one.
  const variables: Variables = hasOwn ? Object.fromEntries(Object.entries(hostVars(host))) : {};

  function set(name: string, value: unknown): void {
    if (value !== undefined) variables[name] = value;
  }

  // With no address Ansible would resolve the name. `.invalid` never resolves, and the last dot keeps search domains off.
  set('ansible_host', host.reachable ? ansibleHost(host, address) : `${host.disabled}.kabang.invalid.`);
  set('kabang_hostname', host.hostname);
  set('kabang_ip', host.ip);
  set('kabang_status', host.status);
  set('kabang_instance_id', members.map(({ declaration }) => declaration.fields.instance_id).find(Boolean));
  for (const { field, name, isList } of APPLICATION_VARIABLES) {
    set(name, isList && members.length > 1 ? union(members, field) : first.fields[field]);
  }
  set('kabang_applications', applicationsOf(members));
  set('kabang_state', first.declaration.state.id);
  set('kabang_enabled', !host.disabled);
  set('kabang_disabled_reason', host.disabled);
  return variables;
}
