import { carriedBy, readDeclaration, type Declaration } from '../core/model/carriers.js';
import { applicationId, type ApplicationName, type SharedFields } from '../core/model/declaration.js';
import { finding } from '../core/model/findings.js';
import { formatPath, type Accepted, type Problem } from '../core/model/read-fields.js';
import type { DiscoveryState, Machine, Resource } from '../core/model/resources.js';
import type {
  ApplicationDeclaration,
  FieldFault,
  HostDeclaration,
  StateInfo,
  StateMachine,
  DeclaredState,
} from './catalog.js';
import { remembered } from './collections.js';
import { atOnce, isPause, type Steps } from './steps.js';

/**
 * A feed may give machines through a getter that decodes them. Taking the getter, not its result, keeps them out of
 * memory; either way, nothing else of the input is kept.
 */
function machinesOnDemand(input: DiscoveryState, state: StateInfo): () => readonly StateMachine[] {
  const property: TypedPropertyDescriptor<Machine[]> = Object.getOwnPropertyDescriptor(input, 'machines') ?? {};
  return () => (property.get?.() ?? property.value ?? []).map((machine) => ({ state, machine }));
}

function recordOf(parts: Omit<DeclaredState, 'machines'>, machines: () => readonly StateMachine[]): DeclaredState {
  return {
    ...parts,
    get machines() {
      return machines();
    },
  };
}

/** The hosts of an application share one copy of its id. They mostly follow each other. */
function sharedIds(): (name: ApplicationName) => string {
  const ids = new Map<string, string>();
  let last: (ApplicationName & { id: string }) | undefined;
  return (name) => {
    const { project, service, application } = name;
    if (last?.application !== application || last.service !== service || last.project !== project) {
      const id = applicationId(name);
      last = { project, service, application, id: remembered(ids, id, () => id) };
    }
    return last.id;
  };
}

export function readState(input: DiscoveryState): DeclaredState {
  return atOnce(readingState(input));
}

export function* readingState(input: DiscoveryState): Steps<DeclaredState> {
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
  const faults: FieldFault[] = [];
  const accepted: Accepted = new Map();
  const idOf = sharedIds();

  let count = 0;
  for (const resource of input.resources) {
    if (count === 0 || isPause(count)) yield;
    count++;
    const declaration = readDeclaration(resource, accepted);
    if (!declaration) continue;
    const { address, module } = resource;
    const held = resource.held === true;
    // What is on its way out cannot be fixed any more.
    if (!held) for (const problem of declaration.problems) faults.push(faultOf(problem, declaration, resource, state));
    if (!declaration.fields) continue;
    const sharedId = idOf(declaration.fields);
    if (declaration.kind === 'application') {
      applications.push({ state, address, module, held, id: sharedId, fields: placed(declaration.fields, state) });
    } else {
      const fields = placed(declaration.fields, state);
      hosts.push({ state, address, module, held, applicationId: sharedId, fields, adopted: false });
    }
  }
  return recordOf({ state, applications, hosts, faults }, machinesOnDemand(input, state));
}

/** Fills in the state's environment. The fields are fresh from the reader, so nobody sees them change. */
function placed<Fields extends SharedFields>(fields: Fields, { environment }: StateInfo): Fields {
  return fields.environment || !environment ? fields : Object.assign(fields, { environment });
}

function faultOf(problem: Problem, declaration: Declaration, resource: Resource, state: StateInfo): FieldFault {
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
