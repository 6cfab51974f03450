// When a live host takes the place of a held one.
import { hostKey } from '../core/model/declaration.js';
import { canonicalIp } from '../core/model/formats.js';
import type { ApplicationDeclaration, HostDeclaration } from './catalog.js';
import { groupBy, remembered } from './collections.js';
import { joiner } from './join.js';
import type { Lookup } from './lookup.js';

/** What some live declarations of one hostname say. */
interface Claims {
  readonly applications: ReadonlySet<string>;
  readonly ips: ReadonlySet<string | undefined>;
}

interface Namesakes {
  readonly all: Claims;
  readonly byEnvironment: ReadonlyMap<string | undefined, Claims>;
}

function claimsOf(hosts: readonly HostDeclaration[]): Claims {
  return {
    applications: new Set(hosts.map(({ applicationId }) => applicationId)),
    ips: new Set(hosts.flatMap(({ fields: { ip } }) => (ip ? [canonicalIp(ip)] : []))),
  };
}

/** With another application and no other address it is one machine, of which one part is being replaced: both stay. */
function supersede({ applications, ips }: Claims, { applicationId, fields: { ip } }: HostDeclaration): boolean {
  if (applications.has(applicationId)) return true;
  return ip !== undefined && ips.size > (ips.has(canonicalIp(ip)) ? 1 : 0);
}

/** Tells whether a host is served: it is live, or no live one of its environment has taken its place. */
export function standingAmong(
  hostsByClue: Lookup<HostDeclaration>,
  applications: Lookup<ApplicationDeclaration>,
): (host: HostDeclaration) => boolean {
  const joiners = new Map<string, ReturnType<typeof joiner>>();
  const known = new Map<string, Namesakes>();

  /** It is inherited only within the host's own state, so a change elsewhere cannot alter it. */
  function environmentOf(host: HostDeclaration): string | undefined {
    if (host.fields.environment) return host.fields.environment;
    const join = remembered(joiners, host.applicationId, () => joiner(applications.get(host.applicationId)));
    return join(host).agreed?.environment;
  }

  function namesakesOf(key: string): Namesakes {
    const live = hostsByClue.get(key).filter(({ held, fields }) => !held && hostKey(fields.hostname) === key);
    const groups = [...groupBy(live, environmentOf)];
    return { all: claimsOf(live), byEnvironment: new Map(groups.map(([name, hosts]) => [name, claimsOf(hosts)])) };
  }

  return (host) => {
    if (!host.held) return true;
    const key = hostKey(host.fields.hostname);
    const { all, byEnvironment } = remembered(known, key, () => namesakesOf(key));
    const environment = environmentOf(host);
    const rivals = environment === undefined ? [all] : [byEnvironment.get(environment), byEnvironment.get(undefined)];
    return !rivals.some((claims) => claims && supersede(claims, host));
  };
}
