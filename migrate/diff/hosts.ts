// The hosts of two inventories: where each is reached, and the value of each of its variables.
import { canonicalIp } from '../../core/model/formats.js';
import { compareText } from '../../core/model/values.js';
import { distinct } from '../../fleet/collections.js';
import { addressVariable, type Estate, type EstateHost } from '../ansible/estate.js';
import { isSameValue, type Value } from '../ansible/values.js';
import { scrubbed } from '../files/secrets.js';

export interface AddressChange {
  readonly host: string;
  readonly before: string;
  readonly after: string;
}

/** The values are spelled as in JSON, and null where the variable is not set. */
export interface VariableChange {
  readonly host: string;
  readonly name: string;
  readonly before: string | null;
  readonly after: string | null;
}

export interface HostChanges {
  /** A variable that a host gains is among the lost, since it would override a role's default. */
  readonly lost: { hosts: { host: string; place: string }[]; addresses: AddressChange[]; variables: VariableChange[] };
  /** An address where the file had none is a gain. */
  readonly gained: { hosts: string[]; addresses: AddressChange[] };
}

/** Makes a value fit to be printed. */
export type Show = (host: string, name: string, value: Value) => string;

function isSameAddress(a: Value, b: Value): boolean {
  if (a.kind !== 'text' || b.kind !== 'text') return isSameValue(a, b);
  return (canonicalIp(a.text) ?? a.text.toLowerCase()) === (canonicalIp(b.text) ?? b.text.toLowerCase());
}

function addressOf(host: EstateHost): Value {
  return addressVariable(host) ?? { kind: 'text', text: host.name };
}

function changedNames(before: EstateHost, after: EstateHost): string[] {
  const names = distinct([...before.variables.keys(), ...after.variables.keys()]);
  return names.filter((name) => {
    const [was, is] = [before.variables.get(name), after.variables.get(name)];
    if (!was && name.startsWith('kabang_')) return false;
    // It is compared as the address, unless ansible_ssh_host was that.
    if (name === 'ansible_host' && (!was || was === addressVariable(before))) return false;
    return !isSameValue(was, is);
  });
}

/** Names are compared as Ansible compares them, by case too: host_vars/ and `--limit` depend on that. */
export function compareHosts(before: Estate, after: Estate, show: Show): HostChanges {
  const lost: HostChanges['lost'] = { hosts: [], addresses: [], variables: [] };
  const gained: HostChanges['gained'] = {
    hosts: [...after.hosts.keys()].filter((name) => !before.hosts.has(name)),
    addresses: [],
  };
  for (const [host, was] of before.hosts) {
    const is = after.hosts.get(host);
    if (!is) {
      lost.hosts.push({ host: scrubbed(host), place: was.place });
      continue;
    }
    const address = (side: EstateHost): string => {
      const [name, value] = [...side.variables].find(([, each]) => each === addressVariable(side)) ?? [];
      return name && value ? show(host, name, value).replace(/^"(.*)"$/, '$1') : host;
    };
    if (!isSameAddress(addressOf(was), addressOf(is))) {
      const side = addressVariable(was) || canonicalIp(host) ? lost : gained;
      side.addresses.push({ host, before: address(was), after: address(is) });
    }
    for (const name of changedNames(was, is).sort(compareText)) {
      const shown = (value: Value | undefined): string | null => (value ? show(host, name, value) : null);
      lost.variables.push({ host, name, before: shown(was.variables.get(name)), after: shown(is.variables.get(name)) });
    }
  }
  return { lost, gained };
}
