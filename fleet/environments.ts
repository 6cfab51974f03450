// Which environment a declaration has. Only its own state decides, so a change elsewhere cannot alter it.
import type { SharedFields } from '../core/model/declaration.js';
import type { ApplicationDeclaration, HostDeclaration, StateInfo } from './catalog.js';
import { distinct, groupBy, remembered } from './collections.js';
import { joiner } from './join.js';

/** An environment that the source sets is as good as declared. A workspace's name is only a guess. */
function sourceEnvironment({ environment, workspace }: StateInfo): string | undefined {
  return environment === workspace ? undefined : environment;
}

function within<Declared extends { fields: SharedFields }>(each: Declared, environment: string | undefined): Declared {
  return environment === undefined ? each : { ...each, fields: { ...each.fields, environment } };
}

/** One that names no environment takes the source's, else the one that all its hosts beside it name, else the workspace's. */
export function placeApplications(
  state: StateInfo,
  applications: readonly ApplicationDeclaration[],
  hosts: readonly HostDeclaration[],
): readonly ApplicationDeclaration[] {
  if (state.environment === undefined) return applications;
  const hostsOf = groupBy(sourceEnvironment(state) ? [] : hosts, ({ applicationId }) => applicationId);
  const namedBy = new Map(
    [...hostsOf].map(([id, own]) => [id, distinct(own.map(({ fields }) => fields.environment ?? ''))]),
  );
  return applications.map((application) => {
    if (application.fields.environment) return application;
    const [named, ...others] = namedBy.get(application.id) ?? [];
    return within(application, (others.length === 0 && named) || state.environment);
  });
}

/** A host that names no environment takes the source's, else that of its application beside it, else the workspace's. */
export function hostPlacer(
  state: StateInfo,
  applications: readonly ApplicationDeclaration[],
): (host: HostDeclaration) => HostDeclaration {
  const present = applications.filter(({ removed }) => !removed);
  const mayInherit =
    !sourceEnvironment(state) && present.some(({ fields }) => fields.environment !== state.environment);
  const byId = groupBy(mayInherit ? present : [], ({ id }) => id);
  const joiners = new Map<string, ReturnType<typeof joiner>>();

  function inherited(host: HostDeclaration): string | undefined {
    const own = byId.get(host.applicationId);
    return own && remembered(joiners, host.applicationId, () => joiner(own))(host).agreed?.environment;
  }

  return (host) => {
    if (host.fields.environment) return host;
    const environment = inherited(host) ?? state.environment;
    return within(environment === state.environment ? host : { ...host, inheritsEnvironment: true }, environment);
  };
}
