// What becomes of a held host when another has its name or its address.
import { hostKey } from '../core/model/declaration.js';
import { canonicalIp } from '../core/model/formats.js';
import type { Verdict } from '../core/model/resources.js';
import type { HostDeclaration, StateMachine } from './catalog.js';
import { groupBy, remembered } from './collections.js';
import { declaredIp } from './host-vars.js';
import type { Lookup } from './lookup.js';
import { declares, type Machines } from './machines.js';

/** What the declared ones among some live hosts of one name say. */
interface Claims {
  readonly applications: ReadonlySet<string>;
  readonly ips: ReadonlySet<string | undefined>;
}

interface Namesakes {
  readonly all: Claims | undefined;
  readonly byEnvironment: ReadonlyMap<string | undefined, Claims | undefined>;
}

/** Who has one address. */
interface Occupants {
  readonly names: ReadonlySet<string>;
  readonly liveNames: ReadonlySet<string>;
  readonly liveIds: ReadonlySet<string | undefined>;
}

const nameOf = ({ fields }: HostDeclaration): string => hostKey(fields.hostname);

function claimsOf(hosts: readonly HostDeclaration[]): Claims | undefined {
  if (hosts.length === 0) return undefined;
  const declared = hosts.filter(({ adopted }) => !adopted);
  return {
    applications: new Set(declared.map(({ applicationId }) => applicationId)),
    ips: new Set(declared.flatMap((host) => declaredIp(host) ?? [])),
  };
}

/**
 * With another application and no other address it is one machine, of which one part is being replaced: both stay.
 * An adopted machine never replaces a declaration, which may be about to return with the machine's new id.
 */
function supersede({ applications, ips }: Claims, host: HostDeclaration): boolean {
  if (host.adopted || applications.has(host.applicationId)) return true;
  const ip = declaredIp(host);
  return ip !== undefined && ips.size > (ips.has(ip) ? 1 : 0);
}

/** Gives the verdict on a held host, if there is one. `hosts` is indexed by `keysOfHost`. */
export function heldVerdicts(
  hosts: Lookup<HostDeclaration>,
  { candidates, unaddressed }: Machines,
): (held: HostDeclaration) => Verdict | undefined {
  const byName = new Map<string, Namesakes>();
  const byIp = new Map<string, Occupants>();

  function namesakesOf(name: string): Namesakes {
    const live = hosts.get(name).filter((host) => !host.held && nameOf(host) === name);
    const groups = [...groupBy(live, ({ fields }) => fields.environment)];
    return { all: claimsOf(live), byEnvironment: new Map(groups.map(([key, some]) => [key, claimsOf(some)])) };
  }

  function occupantsOf(ip: string): Occupants {
    const all = hosts.get(ip).filter((host) => declaredIp(host) === ip && !host.addressTaken);
    const live = all.filter(({ held }) => !held);
    const liveIds = new Set(live.flatMap(({ fields }) => fields.instance_id ?? []));
    return { names: new Set(all.map(nameOf)), liveNames: new Set(live.map(nameOf)), liveIds };
  }

  return (host) => {
    const [name, ip, { environment, instance_id: id }] = [nameOf(host), declaredIp(host), host.fields];
    const { all, byEnvironment } = remembered(byName, name, () => namesakesOf(name));
    const rivals = environment === undefined ? [all] : [byEnvironment.get(environment), byEnvironment.get(undefined)];
    if (rivals.some((claims) => claims && supersede(claims, host))) return 'replaced';
    if (ip === undefined) return undefined;

    const { names, liveNames, liveIds } = remembered(byIp, ip, () => occupantsOf(ip));
    if (host.adopted && liveIds.has(id)) return 'replaced';
    if (host.addressTaken) return 'address-taken';
    if (liveNames.has(name)) return undefined;
    if (liveNames.size > 0) return 'address-taken';
    // Whoever took the address may be held in turn, and then nothing tells which of the two had it last.
    if (names.size > 1) return 'address-shared';
    // A machine that has only its address in common with the host may still be its own, so it stays monitored.
    const isNot =
      (held: HostDeclaration) =>
      (each: StateMachine): boolean =>
        each.machine.ips.some((own) => canonicalIp(own) === ip) &&
        !(held.adopted ? each.machine.ids[0] === id : declares(held, each));
    // For one that a live host declares, the address is no sign that it is the held host's.
    const byNameOrId = { ...host, fields: { ...host.fields, ip: undefined, vars: undefined } };
    const isShared = candidates.get(ip).some(isNot(host)) || unaddressed.get(ip).some(isNot(byNameOrId));
    return isShared ? 'address-shared' : undefined;
  };
}

/** A host whose state cannot be read may be gone too, if a state that can be read gives its address to another. */
export function unreadVerdicts(
  hosts: Lookup<HostDeclaration>,
  unread: ReadonlySet<string>,
): (host: HostDeclaration) => Verdict | undefined {
  const byIp = new Map<string, Set<string>>();
  const namesAt = (ip: string): Set<string> =>
    new Set(
      hosts
        .get(ip)
        .filter((host) => declaredIp(host) === ip && !host.held && !unread.has(host.state.id))
        .map(nameOf),
    );
  return (host) => {
    const ip = declaredIp(host);
    const names = ip === undefined ? undefined : remembered(byIp, ip, () => namesAt(ip));
    return names?.size && !names.has(nameOf(host)) ? 'address-shared' : undefined;
  };
}
