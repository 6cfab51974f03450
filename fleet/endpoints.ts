// Who gets a port on a host.
import type { Scrape } from '../core/model/declaration.js';
import { canonicalIp, metricLabel } from '../core/model/formats.js';
import { sameValue } from './agreement.js';
import type { Member } from './catalog.js';
import { addressOf, type Address } from './filter.js';

/** One entry of a member's `metrics`. */
export interface Claim {
  readonly member: Member;
  readonly key: string;
  readonly port: number;
  readonly scrape: Scrape | undefined;
}

/** A port at an address, labelled by the first claim on it. */
export interface Endpoint extends Claim {
  /** As `addressOf` gives it. */
  readonly address: string;
  /** The later claims with another key or `scrape`: each is a `port-conflict`. */
  readonly rivals: readonly Claim[];
}

/**
 * Each address and port of one host, once. `members` are the host's, in their order. `wanted` keeps only some
 * `metrics` keys, before ports are given out.
 */
export function endpointsOf(members: readonly Member[], by: Address, wanted?: (key: string) => boolean): Endpoint[] {
  const endpoints = new Map<string, Endpoint & { rivals: Claim[] }>();
  for (const member of members) {
    const address = addressOf(member, by);
    if (address === undefined) continue;
    const machine = (by === 'ip' && canonicalIp(address)) || address.toLowerCase();
    for (const [key, port] of Object.entries(member.fields.metrics ?? {})) {
      if (wanted && !wanted(key)) continue;
      const scrape = member.fields.scrape?.[key];
      const first = endpoints.get(`${port} ${machine}`);
      if (!first) {
        endpoints.set(`${port} ${machine}`, { member, key, port, scrape, address, rivals: [] });
      } else if (metricLabel(first.key) !== metricLabel(key) || !sameValue(first.scrape, scrape)) {
        first.rivals.push({ member, key, port, scrape });
      }
    }
  }
  return [...endpoints.values()];
}
