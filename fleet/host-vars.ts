// A host's own variables, which each of its declarations may add to.
import type { Json, Vars } from '../core/model/declaration.js';
import { canonicalIp } from '../core/model/formats.js';
import { textMap } from '../core/model/read-fields.js';
import { compareText } from '../core/model/values.js';
import { exactKey } from './agreement.js';
import type { HostDeclaration, Member } from './catalog.js';
import { distinct, groupBy } from './collections.js';

export const NO_VARS: Vars = Object.freeze(Object.create(null) as Vars);

export function ansibleHostOf({ declaration }: Member): string | undefined {
  return declaration.fields.vars?.ansible_host as string | undefined;
}

/** Undefined for a name, and for loopback, where a forwarded port leads to another machine. */
export function machineIp(address: unknown): string | undefined {
  const ip = typeof address === 'string' ? canonicalIp(address) : undefined;
  return ip && !/^127\.|^::1$/.test(ip) ? ip : undefined;
}

/** The canonical IP address that a declaration claims, even if only its `ansible_host` gives one. */
export function declaredIp({ fields: { ip, vars } }: HostDeclaration): string | undefined {
  return ip ? canonicalIp(ip) : machineIp(vars?.ansible_host);
}

/** What some sets of variables say between them, and the names to which they give different values. */
export function mergeVars(all: readonly Vars[]): { vars: Vars; disputed: string[] } {
  if (all.length < 2) return { vars: all[0] ?? NO_VARS, disputed: [] };
  const entries = all.flatMap((vars) => Object.entries(vars)).sort(([a], [b]) => compareText(a, b));
  const agreed: [string, Json][] = [];
  const disputed: string[] = [];
  for (const [name, claims] of groupBy(entries, ([key]) => key)) {
    if (distinct(claims.map(([, value]) => exactKey(value))).length > 1) disputed.push(name);
    else agreed.push(claims[0] as [string, Json]);
  }
  return { vars: textMap(agreed) ?? NO_VARS, disputed };
}

export function declaredVars(members: readonly Member[]): Vars[] {
  return distinct(members.map(({ declaration }) => declaration.fields.vars));
}

/** Without the variables on which its declarations differ. Its `ansible_host` is no use unless it is `reachable`. */
export function hostVars({ members }: { readonly members: readonly Member[] }): Vars {
  return mergeVars(declaredVars(members)).vars;
}
