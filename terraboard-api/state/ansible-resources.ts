// The resources of the providers ansible/ansible and nbering/ansible, as one resource for each host and each group.
import { canonicalIp } from '../../core/model/formats.js';
import { UNKNOWN } from '../../core/model/read-fields.js';
import type { Machine, Resource } from '../../core/model/resources.js';
import type { AnsibleAttributes } from '../../fleet/ansible-declarations.js';
import { distinct, groupBy, remembered } from '../../fleet/collections.js';
import { isJsonObject, type JsonObject } from './json.js';

/** Each type's default `variable_priority`. Of two values of a variable, that of the higher one wins. */
const PRIORITIES: Readonly<Record<string, number>> = {
  ansible_host: 50,
  ansible_group: 50,
  ansible_host_var: 60,
  ansible_group_var: 60,
};

export function isAnsibleResource({ mode, type }: Pick<Resource, 'mode' | 'type'>): boolean {
  return mode === 'managed' && Object.hasOwn(PRIORITIES, type);
}

function subjectOf({ type }: Resource): string {
  return type.replace(/_var$/, '');
}

function nameOf({ attributes }: Resource): unknown {
  return attributes.name ?? attributes.inventory_hostname ?? attributes.inventory_group_name;
}

function priorityOf({ type, attributes }: Resource): number {
  const { variable_priority: given } = attributes;
  return typeof given === 'number' || typeof given === 'string' ? Number(given) : (PRIORITIES[type] as number);
}

/** What is redacted, or known only after apply, stays as it is for the reader of fields to judge. */
function merged(parts: readonly Resource[]): Pick<AnsibleAttributes, 'name' | 'vars' | 'members'> {
  const ranked = parts.toSorted((a, b) => priorityOf(a) - priorityOf(b)).map(({ attributes }) => attributes);
  const maps = distinct(
    ranked.map(({ key, value, variables, vars }) =>
      typeof key === 'string' ? { [key]: value } : (variables ?? vars ?? undefined),
    ),
  );
  const entries = maps.filter(isJsonObject).flatMap((map) => Object.entries(map));
  const members = ranked.flatMap(({ groups, children }) => groups ?? children ?? []);
  const name = nameOf(parts[0] as Resource);
  return {
    name,
    vars: maps.find((map) => !isJsonObject(map)) ?? Object.fromEntries(entries),
    // Everything is in `all`, whether or not it says so.
    members: name === 'all' ? [] : distinct(members).filter((member) => member !== 'all'),
  };
}

/** cloud.terraform refuses a second host of a name. Kept apart, the two contest the name if they differ. */
function keyOf(resource: Resource): string {
  const name = nameOf(resource);
  const isAlone = typeof name !== 'string' || (resource.type === 'ansible_host' && 'name' in resource.attributes);
  return isAlone ? resource.address : `${subjectOf(resource)} ${name}`;
}

const keyOfAddress = (text: string): string => canonicalIp(text) ?? text.toLowerCase();

/** Finds the one machine that an address or a name stands for. */
function machineFinder(
  machines: readonly Machine[],
  resources: readonly Resource[],
): (text: unknown) => Machine | undefined {
  const attributesAt = new Map(resources.map(({ address, attributes }) => [address, attributes]));
  const known = new Map<string, Set<Machine>>();
  for (const machine of machines) {
    for (const text of [machine.name, ...machine.ips, ...dnsNamesIn(attributesAt.get(machine.address) ?? {})])
      if (text) remembered(known, keyOfAddress(text), () => new Set()).add(machine);
  }
  return (text) => {
    const [only, another] = (typeof text === 'string' && known.get(keyOfAddress(text))) || [];
    return another ? undefined : only;
  };
}

/** The attributes in which a machine has its DNS names. */
export const DNS_ATTRIBUTES = ['public_dns', 'private_dns', 'fqdn'];

function dnsNamesIn(attributes: JsonObject): string[] {
  return DNS_ATTRIBUTES.map((name) => attributes[name]).filter((text) => typeof text === 'string');
}

/** Merges as the providers' own inventory programs do. A host takes note of its machine, if the state has that too. */
export function ansibleDeclarations(
  resources: readonly Resource[],
  machines: readonly Machine[],
  ignored: readonly string[],
): Resource[] {
  // Without their hosts, the groups could only give their variables to other people's.
  if (ignored.includes('ansible_host')) return [];
  const own = resources.filter((each) => isAnsibleResource(each) && !ignored.includes(subjectOf(each)));
  if (own.length === 0) return [];
  const machineAt = machineFinder(machines, resources);
  return [...groupBy(own, keyOf).values()].map((parts) => {
    const main = parts.find((part) => part.type === subjectOf(part)) ?? (parts[0] as Resource);
    const attributes: AnsibleAttributes = merged(parts);
    const type = subjectOf(main);
    const address = isJsonObject(attributes.vars) ? attributes.vars.ansible_host : undefined;
    const machine = type === 'ansible_host' && (machineAt(address) ?? machineAt(attributes.name));
    // In a plan, nothing tells yet which machine a new address is of.
    if (!machine && [address, attributes.name].includes(UNKNOWN))
      return { ...main, type, attributes: { ...attributes, machine: UNKNOWN } };
    if (!machine) return { ...main, type, attributes: { ...attributes } };
    const { resource_name, ips, ids, tags } = machine;
    return {
      ...main,
      type,
      attributes: { ...attributes, machine: { resource_name, ip: ips[0] ?? null, id: ids[0] ?? null, tags } },
    };
  });
}
