// Which IP addresses reach a machine.
import { canonicalIp } from '../../core/model/formats.js';
import { textOf } from './attribute-paths.js';
import { isJsonObject } from './json.js';

/** Loopback, link-local and unspecified addresses: guest agents report them, but they reach no machine. */
const UNREACHABLE = /^(?:127\.|169\.254\.|0\.|::1?$|fe[89ab][0-9a-f]:)/;

/** Docker's and libvirt's default bridges: every machine that runs either reports the same address. */
const BRIDGES = new Set(['172.17.0.1', '192.168.122.1']);

const isIpv6 = (ip: string): boolean => ip.includes(':');

/** Takes an address, a CIDR, OpenStack's `[fd00::5]`, and Proxmox's `ip=10.0.0.5/24,gw=10.0.0.1,ip6=fd00::5/64`. */
function addressesInText(text: string): string[] {
  return text.split(',').flatMap((part) => {
    const ip = canonicalIp(part.trim().replace(/^ip6?=|^\[|\]$|\/\d+$/g, ''));
    return ip && !UNREACHABLE.test(ip) && !BRIDGES.has(ip) ? ip : [];
  });
}

/** IPv4 comes first. A value may be a map of addresses by device. */
export function addressesIn(values: readonly unknown[]): string[] {
  if (values.length === 0) return [];
  const ips = values
    .flatMap((value) => (isJsonObject(value) ? Object.values(value) : [value]))
    .flatMap((value) => addressesInText(textOf(value) ?? ''));
  return [...ips.filter((ip) => !isIpv6(ip)), ...ips.filter(isIpv6)];
}

/**
 * The elastic addresses of one state. An apply that moves one updates only the association: the address's own resource
 * and the machine that had it say otherwise until the next refresh. So each belongs to the machine with the best claim.
 */
export class ElasticAddresses {
  private readonly claims = new Map<string, { rank: number; machine: object | undefined }>();

  /** The lowest rank wins. An address that two machines claim equally is nobody's. */
  claim(machine: object, ip: string, rank: number): void {
    const best = this.claims.get(ip);
    if (!best || rank < best.rank) this.claims.set(ip, { rank, machine });
    else if (rank === best.rank && best.machine !== machine) best.machine = undefined;
  }

  /** A machine's public addresses. One that it was given at first is released when an elastic one takes its place. */
  publicOf(machine: object, claimed: readonly string[], own: readonly string[]): string[] {
    const elastic = claimed.filter((ip) => this.claims.get(ip)?.machine === machine);
    const kept = own.filter((ip) => !this.claims.has(ip) && !elastic.some((each) => isIpv6(each) === isIpv6(ip)));
    return addressesIn([...elastic, ...kept]);
  }
}
