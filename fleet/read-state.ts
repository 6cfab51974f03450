// One state of the discovery view, as declarations.
import { carriedBy } from '../core/model/carriers.js';
import { applicationId } from '../core/model/declaration.js';
import { finding } from '../core/model/findings.js';
import { formatPath, type Accepted, type Problem } from '../core/model/read-fields.js';
import type { CatalogState, Machine, Resource } from '../core/model/resources.js';
import { isImplied, readPublished, withNamesakes, withOwners } from './ansible-declarations.js';
import type {
  ApplicationDeclaration,
  DeclaredState,
  FieldFault,
  GroupDeclaration,
  HostDeclaration,
  StateInfo,
} from './catalog.js';
import { remembered } from './collections.js';
import { placeApplications, placeHosts } from './environments.js';
import { redactionCause } from './redacted-fields.js';
import { atOnce, isPause, type Steps } from './steps.js';

function onDemand(machines: CatalogState['machines']): () => Iterable<Machine> {
  return Array.isArray(machines) ? () => machines : machines;
}

export function readState(input: CatalogState): DeclaredState {
  return atOnce(readingState(input));
}

export function* readingState(input: CatalogState): Steps<DeclaredState> {
  const { id, source, path, workspace, lineage, serial } = input;
  const state = { id, source, path, workspace, lineage, serial, environment: input.environment ?? undefined };
  const applications: ApplicationDeclaration[] = [];
  const hosts: HostDeclaration[] = [];
  const groups: GroupDeclaration[] = [];
  const problems: { resource: Resource; problem: Problem; isValid: boolean }[] = [];
  const heldAddresses = new Set<string>();
  const accepted: Accepted = new Map();
  // The hosts of an application share one copy of its id.
  const ids = new Map<string, string>();

  let count = 0;
  for (const resource of input.resources) {
    if (count === 0 || isPause(count)) yield;
    count++;
    const declaration = readPublished(resource, state, accepted);
    if (!declaration) continue;
    const { address, module } = resource;
    const [held, removed] = [resource.held === true, resource.removed === true];
    // What is on its way out cannot be fixed any more.
    if (!held)
      for (const problem of declaration.problems) problems.push({ resource, problem, isValid: !!declaration.fields });
    if (!declaration.fields) continue;
    if (held && !removed) heldAddresses.add(address);
    if (declaration.kind === 'group') {
      const { environment = state.environment } = declaration.fields;
      groups.push({
        state,
        address,
        module,
        held,
        ...(isImplied(resource) && { implied: true }),
        fields: { ...declaration.fields, ...(environment && { environment }) },
      });
      continue;
    }
    const ownId = applicationId(declaration.fields);
    const sharedId = remembered(ids, ownId, () => ownId);
    if (declaration.kind === 'application') {
      applications.push({ state, address, module, held, removed, id: sharedId, fields: declaration.fields });
    } else {
      const host = {
        state,
        address,
        module,
        held,
        applicationId: sharedId,
        fields: declaration.fields,
        adopted: false,
      };
      if (isImplied(resource)) Object.assign(host, { implied: true });
      hosts.push(resource.address_taken ? { ...host, addressTaken: true } : host);
    }
  }

  const faults = problems.map(({ resource, problem, isValid }) => {
    const whole = heldAddresses.has(resource.address)
      ? 'its last valid form is served'
      : 'the whole declaration is ignored';
    return faultOf(problem, resource, state, isValid ? 'that value is ignored' : whole);
  });
  placeApplications(state, applications, hosts);
  placeHosts(state, applications, hosts);
  const placed = withNamesakes(hosts);
  return {
    state,
    applications,
    hosts: placed,
    groups: withOwners(groups, placed),
    machines: onDemand(input.machines),
    faults,
  };
}

function faultOf(problem: Problem, resource: Resource, state: StateInfo, cost: string): FieldFault {
  const field = formatPath(problem.path);
  const isVariable = problem.path[0] === 'vars' && problem.path.length > 1;
  const other = isVariable ? `Correct ${field}, or move it to group_vars/ or host_vars/` : `Correct ${field}`;
  const correction = problem.code === 'unknown-field' ? `Correct the name of ${field}, or remove it` : other;
  const { message, remedy } = redactionCause(problem) ?? { message: problem.message, remedy: correction };
  const written = (name: 'project' | 'environment' | 'hostname' | 'ip'): string | undefined => {
    const value = carriedBy(resource)?.values[name];
    return (typeof value === 'string' && value.trim().normalize('NFC')) || undefined;
  };
  return {
    finding: finding(problem.code, {
      message: `${field}: ${message}`,
      fix: `${remedy}, and apply. Until then ${cost}.`,
      state: state.id,
      address: resource.address,
    }),
    hostname: written('hostname'),
    ip: written('ip'),
    project: written('project'),
    environment: written('environment') ?? state.environment,
  };
}
