// Which environment a declaration has. Only its own state decides, so a change elsewhere cannot alter it.
import type { SharedFields } from '../core/model/declaration.js';
import type { ApplicationDeclaration, HostDeclaration, StateInfo } from './catalog.js';
import { distinct, groupBy, remembered } from './collections.js';
import { joiner } from './join.js';

/** An environment that the source sets is as good as declared. A workspace's name is only a guess. */
function sourceEnvironment({ environment, workspace }: StateInfo): string | undefined {
  return environment === workspace ? undefined : environment;
}

/** In place: a declaration is placed as it is read, before anybody sees it, and copies cost 30 MB at 100,000 hosts. */
function fillIn({ fields }: { fields: SharedFields }, environment: string | undefined): void {
  if (environment !== undefined) Object.assign(fields, { environment });
}

/** One that names no environment takes the source's, else the one that all its hosts beside it name, else the workspace's. */
export function placeApplications(
  state: StateInfo,
  applications: readonly ApplicationDeclaration[],
  hosts: readonly HostDeclaration[],
): void {
  if (state.environment === undefined) return;
  const hostsOf = groupBy(sourceEnvironment(state) ? [] : hosts, ({ applicationId }) => applicationId);
  const namedBy = new Map(
    [...hostsOf].map(([id, own]) => [id, distinct(own.map(({ fields }) => fields.environment ?? ''))]),
  );
  for (const application of applications.filter(({ fields }) => !fields.environment)) {
    const [named, ...others] = namedBy.get(application.id) ?? [];
    fillIn(application, (others.length === 0 && named) || state.environment);
  }
}

/** A host that names no environment takes the source's, else that of its application beside it, else the workspace's. */
export function placeHosts(
  state: StateInfo,
  applications: readonly ApplicationDeclaration[],
  hosts: readonly HostDeclaration[],
): void {
  const present = applications.filter(({ removed }) => !removed);
  const mayInherit =
    !sourceEnvironment(state) && present.some(({ fields }) => fields.environment !== state.environment);
  const byId = groupBy(mayInherit ? present : [], ({ id }) => id);
  const joiners = new Map<string, ReturnType<typeof joiner>>();

  function inherited(host: HostDeclaration): string | undefined {
    const own = byId.get(host.applicationId);
    return own && remembered(joiners, host.applicationId, () => joiner(own))(host).agreed?.environment;
  }

  for (const host of hosts) {
    if (host.fields.environment) continue;
    const environment = inherited(host) ?? state.environment;
    fillIn(host, environment);
    if (environment !== state.environment) Object.assign(host, { inheritsEnvironment: true });
  }
}
