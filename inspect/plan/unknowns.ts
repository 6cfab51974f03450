// A plan leaves some values open. To judge it at all, each is given a stand-in, and the stand-ins are never shown.
import { carriedBy, readDeclaration } from '../../core/model/carriers.js';
import { hostKey } from '../../core/model/declaration.js';
import { UNKNOWN } from '../../core/model/read-fields.js';
import type { Resource } from '../../core/model/resources.js';
import { isObject } from '../../core/model/values.js';
import { isImplied } from '../../fleet/ansible-declarations.js';

/** As Terraform prints it. */
const UNKNOWN_TEXT = '(known after apply)';

/** Reserved names, and addresses of the discard prefix: no real host has either. */
const STAND_INS = /known.after.apply.\d+.invalid|100::dead:[0-9a-f]+:[0-9a-f]+/g;
const REQUIRED = ['project', 'service', 'application', 'hostname', 'name'];

export interface Unknown {
  readonly address: string;
  readonly fields: readonly string[];
}

export function hideStandIns(text: string): string {
  return text.replace(STAND_INS, UNKNOWN_TEXT);
}

function valuesIn(resource: Resource): Record<string, unknown> | undefined {
  return isImplied(resource) ? resource.attributes : carriedBy(resource)?.values;
}

function holdsUnknown(value: unknown): boolean {
  return value === UNKNOWN || (typeof value === 'object' && value !== null && Object.values(value).some(holdsUnknown));
}

export function unknownsIn(resources: readonly Resource[]): Unknown[] {
  return resources.flatMap((resource) => {
    const values = Object.entries(valuesIn(resource) ?? {});
    const fields = values.filter(([name, value]) => name !== 'id' && holdsUnknown(value)).map(([name]) => name);
    return fields.length > 0 ? [{ address: resource.address, fields: fields.sort() }] : [];
  });
}

/** Puts what is there now in the place of whatever is unknown. */
function assumed(planned: unknown, present: unknown): unknown {
  if (planned === UNKNOWN) return present ?? UNKNOWN;
  if (Array.isArray(planned))
    return planned.map((item, at) => assumed(item, Array.isArray(present) ? present[at] : undefined));
  if (!isObject(planned)) return planned;
  const now = (key: string): unknown => (isObject(present) && Object.hasOwn(present, key) ? present[key] : undefined);
  return Object.fromEntries(Object.entries(planned).map(([key, value]) => [key, assumed(value, now(key))]));
}

function hostOf(resource: Resource): { key: string; ip: string | undefined } | undefined {
  const declaration = readDeclaration(resource);
  if (declaration?.kind !== 'host' || !declaration.fields) return undefined;
  return { key: hostKey(declaration.fields.hostname), ip: declaration.fields.ip };
}

function ipsByHost(resources: readonly Resource[]): Map<string, string> {
  const hosts = resources.map(hostOf);
  return new Map(hosts.flatMap((host) => (host?.ip ? [[host.key, host.ip]] : [])));
}

/**
 * Settles the unknown values of planned declarations, in place. One that has a value now is taken to keep it, so that
 * nothing looks lost. A new name, or a new host's IP address, is taken to be one that nobody else has. With
 * `ipsChange`, so is every unknown IP address.
 */
export function settleUnknowns(planned: readonly Resource[], present: readonly Resource[], ipsChange: boolean): void {
  const presentValues = new Map(present.map((resource) => [resource.address, valuesIn(resource)]));
  for (const [at, resource] of planned.entries()) {
    const values = valuesIn(resource) ?? {};
    const { ip } = values;
    for (const [name, value] of Object.entries(values)) {
      if (holdsUnknown(value)) values[name] = assumed(value, presentValues.get(resource.address)?.[name]);
    }
    // An IP address belongs to a hostname, not to a resource.
    if (ip === UNKNOWN) values.ip = UNKNOWN;
    const standIn = `known-after-apply-${at}.invalid`;
    for (const name of REQUIRED) if (values[name] === UNKNOWN) values[name] = standIn;
    if (isObject(values.vars) && values.vars.ansible_host === UNKNOWN) values.vars.ansible_host = standIn;
  }

  const ips = new Map([...(ipsChange ? [] : ipsByHost(present)), ...ipsByHost(planned)]);
  for (const [at, resource] of planned.entries()) {
    const values = valuesIn(resource);
    const key = hostOf(resource)?.key;
    if (values?.ip !== UNKNOWN || key === undefined) continue;
    values.ip = ips.get(key) ?? `100::dead:${(at >> 16).toString(16)}:${(at & 0xffff).toString(16)}`;
    ips.set(key, values.ip as string);
  }
}
