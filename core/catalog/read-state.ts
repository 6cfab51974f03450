import { carriedBy, readDeclaration, type Declaration } from '../model/carriers.js';
import { applicationId, type SharedFields } from '../model/declaration.js';
import { finding } from '../model/findings.js';
import { formatPath, type Problem } from '../model/read-fields.js';
import type { DiscoveryState, Resource } from '../model/resources.js';
import type { ApplicationDeclaration, Flaw, HostDeclaration, StateInfo, StateRecord } from './catalog.js';
import { remembered } from './collections.js';

export function readState(input: DiscoveryState): StateRecord {
  const { id, source, path, workspace, lineage, serial } = input;
  const state: StateInfo = {
    id,
    source,
    path,
    workspace,
    lineage,
    serial,
    environment: input.environment ?? undefined,
  };
  const applications: ApplicationDeclaration[] = [];
  const hosts: HostDeclaration[] = [];
  const flaws: Flaw[] = [];
  // The hosts of an application share one copy of its id.
  const ids = new Map<string, string>();

  for (const resource of input.resources) {
    const declaration = readDeclaration(resource);
    if (!declaration) continue;
    const { address, module } = resource;
    const held = resource.held === true;
    // What is on its way out cannot be fixed any more.
    if (!held) flaws.push(...declaration.problems.map((problem) => flawOf(problem, declaration, resource, state)));
    if (!declaration.fields) continue;
    const name = applicationId(declaration.fields);
    const sharedId = remembered(ids, name, () => name);
    if (declaration.kind === 'application') {
      applications.push({ state, address, module, held, id: sharedId, fields: placed(declaration.fields, state) });
    } else {
      const fields = placed(declaration.fields, state);
      hosts.push({ state, address, module, held, applicationId: sharedId, fields, adopted: false });
    }
  }
  return { state, applications, hosts, flaws, machines: input.machines.map((machine) => ({ state, machine })) };
}

/** Fills in the state's environment. The fields are fresh from the reader, so nobody sees them change. */
function placed<Fields extends SharedFields>(fields: Fields, { environment }: StateInfo): Fields {
  return fields.environment || !environment ? fields : Object.assign(fields, { environment });
}

function flawOf(problem: Problem, declaration: Declaration, resource: Resource, state: StateInfo): Flaw {
  const field = formatPath(problem.path);
  const cost = declaration.fields ? 'that value is ignored' : 'the whole declaration is ignored';
  const remedy = problem.code === 'unknown-field' ? `Correct the name of ${field}, or remove it` : `Correct ${field}`;
  const written = (name: 'project' | 'environment' | 'hostname'): string | undefined => {
    const value = carriedBy(resource)?.values[name];
    return (typeof value === 'string' && value.trim().normalize('NFC')) || undefined;
  };
  return {
    finding: finding(problem.code, {
      message: `${field}: ${problem.message}`,
      fix: `${remedy}, and apply. Until then ${cost}.`,
      state: state.id,
      address: resource.address,
    }),
    hostname: written('hostname'),
    project: written('project'),
    environment: written('environment') ?? state.environment,
  };
}
