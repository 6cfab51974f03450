// One machine for each host, whichever files name it, and how Prometheus must address it.
import { groupBy } from '../../fleet/collections.js';
import type { Address } from '../../fleet/filter.js';
import { hostKey } from '../../core/model/declaration.js';
import { FIELDS } from '../../core/model/fields.js';
import { canonicalIp } from '../../core/model/formats.js';
import { compareText } from '../../core/model/values.js';
import { addressVariable, type EstateHost } from '../ansible/estate.js';
import type { FileTarget } from '../files/file-sd.js';
import type { Files } from '../files/read.js';
import { scrubbed } from '../files/secrets.js';
import type { Notes } from './notes.js';

export interface Machine {
  readonly hostname: string;
  readonly ip: string | undefined;
  readonly host?: EstateHost;
  /** What Ansible connects to, if it knows the machine. */
  readonly sshAddress?: string;
  readonly targets: FileTarget[];
}

const NAME_RULE = 'a hostname holds only ASCII letters, digits, ".", "-" and "_"';

function addressKey(address: string): string {
  return canonicalIp(address) ?? hostKey(address);
}

function ipIn(address: string): string | undefined {
  return canonicalIp(address) ? address : undefined;
}

/** A hostname cannot hold the colons of IPv6. */
function hostnameFor(address: string): string | undefined {
  const ipv6 = address.includes(':') && canonicalIp(address);
  if (ipv6) return `ip-${ipv6.replaceAll(':', '-')}`;
  return FIELDS.host.hostname.rule(address) ? undefined : address;
}

function sshAddressOf(host: EstateHost): string {
  const value = addressVariable(host);
  return value?.kind === 'text' && hostnameFor(value.text) ? value.text : host.name;
}

function inventoryMachines(hosts: Iterable<EstateHost>, notes: Notes): Map<string, Machine> {
  const machines = new Map<string, Machine>();
  for (const host of hosts) {
    const hostname = hostnameFor(host.name);
    if (!hostname) {
      notes.add(`A host is left out: ${NAME_RULE}`, `${host.name} at ${host.place}`);
    } else if (machines.has(hostKey(hostname))) {
      notes.add('A host is left out: its name differs from another only in case', `${host.name} at ${host.place}`);
    } else {
      const sshAddress = sshAddressOf(host);
      machines.set(hostKey(hostname), { hostname, ip: ipIn(sshAddress), host, sshAddress, targets: [] });
    }
  }
  return machines;
}

/** A target belongs to the host of its name, or else to the one host that Ansible reaches at its address. */
export function gatherMachines({ estate, targets }: Files, notes: Notes): Machine[] {
  const machines = inventoryMachines(estate.hosts.values(), notes);
  const reached = groupBy(machines.values(), ({ sshAddress = '' }) => addressKey(sshAddress));
  for (const target of targets) {
    const hostname = hostnameFor(target.address);
    if (!hostname) {
      const remark = `A target is left out: it is not HOST or HOST:PORT, where ${NAME_RULE}. A URL to probe goes in domains`;
      notes.add(remark, `${scrubbed(target.target)} at ${target.place}`);
      continue;
    }
    const [only, rival] = reached.get(addressKey(target.address)) ?? [];
    const known = machines.get(hostKey(hostname)) ?? (rival ? undefined : only);
    if (known) known.targets.push(target);
    else machines.set(hostKey(hostname), { hostname, ip: ipIn(target.address), targets: [target] });
  }
  return [...machines.values()].sort((a, b) => compareText(a.hostname, b.hostname));
}

/** The plainest `address` that gives every machine the address that it has today. A label can give any. */
export function scrapeAddress(machines: readonly Machine[]): Address {
  const scrapedBy = (field: 'hostname' | 'ip'): boolean =>
    machines.every((machine) => machine.targets.every(({ address }) => address === machine[field]));
  return (['hostname', 'ip'] as const).find(scrapedBy) ?? 'labels.scrape_address';
}
