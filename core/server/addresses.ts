import { BlockList, isIP, isIPv6 } from 'node:net';
import type { ListenAddress, ServerSettings } from './settings.js';

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIPv6(address) ? 'ipv6' : 'ipv4';
}

export function isAddressRange(text: string): boolean {
  const [, address = '', bits = '0'] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIPv6(address) ? 128 : 32);
}

/** Tests an address against addresses and CIDR ranges. An IPv4 address matches in its IPv6 form too. */
export function addressMatcher(ranges: readonly string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const range of ranges) {
    const [address = '', bits] = range.split('/');
    if (bits === undefined) list.addAddress(address, familyOf(address));
    else list.addSubnet(address, Number(bits), familyOf(address));
  }
  return (address) => isIP(address) !== 0 && list.check(address, familyOf(address));
}

const isLoopbackAddress = addressMatcher(['127.0.0.0/8', '::1']);

/** Names are never looked up: whoever owns one can point it anywhere. */
export function isLoopback(host: string): boolean {
  return host.toLowerCase() === 'localhost' || isLoopbackAddress(host.replace(/^\[(.*)\]$/, '$1'));
}

export function formatAddress({ host, port }: ListenAddress): string {
  return isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Why these settings would open the server to the network by accident, if they would. */
export function exposureProblem({ listen, tokens, noAuth }: ServerSettings): string | undefined {
  if (!listen || isLoopback(listen.host) || tokens?.length || noAuth) return undefined;
  return (
    `listening on ${formatAddress(listen)} without tokens would let anyone on the network read the fleet. ` +
    'Add auth.tokens to the configuration, or pass --no-auth if something else guards the port'
  );
}
