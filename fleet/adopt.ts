// A virtual machine as a host declaration. Its hostname follows from its own resource, so no other can rename it.
import { createHash } from 'node:crypto';
import { applicationId, hostKey, type SharedFields } from '../core/model/declaration.js';
import { FIELDS } from '../core/model/fields.js';
import { REDACTED } from '../core/model/formats.js';
import { readFields } from '../core/model/read-fields.js';
import type { Machine } from '../core/model/resources.js';
import type { DeclaredState, HostDeclaration, StateInfo, StateMachine } from './catalog.js';
import { groupBy, remembered } from './collections.js';
import { placeHosts } from './environments.js';
import { atOnce, gathering, mapping, visiting, type Steps } from './steps.js';

/** Leaves room for the suffix of `uniqueHostname`. */
const LONGEST_NAME = 240;
const INSTANCE_KEYS = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;

function madeValid(text: string): string | undefined {
  const name = text
    .slice(0, LONGEST_NAME)
    .replace(/[^\w.-]+/g, '-')
    .replace(/^-+|-+$/g, '')
    .replace(/-+\./g, '.');
  return name === '' || FIELDS.host.hostname.rule(name) ? undefined : name;
}

export function nameAsHostname({ name }: Machine): string | undefined {
  if (!name || name === REDACTED) return undefined;
  return name.length <= LONGEST_NAME && !FIELDS.host.hostname.rule(name) ? name : madeValid(name);
}

function addressAsHostname({ address }: Machine): string {
  return madeValid(address) ?? 'machine';
}

/** The suffix follows from the machine's place, so it outlives a rebuild. */
function uniqueHostname({ state, machine }: StateMachine): string {
  const suffix = createHash('sha256').update(`${state.id}\0${machine.address}`).digest('hex').slice(0, 10);
  return `${addressAsHostname(machine)}-${suffix}`;
}

/** Tags are often capitalised, as in `Project`; the exact name wins. */
export function tagOf({ tags }: Pick<Machine, 'tags'>, name: string): string | undefined {
  const key = Object.hasOwn(tags, name) ? name : Object.keys(tags).find((each) => each.toLowerCase() === name);
  const value = key === undefined ? undefined : tags[key]?.trim().normalize('NFC');
  return value && value !== REDACTED ? value : undefined;
}

export type StatePlace = Pick<StateInfo, 'source' | 'path'>;

/** Whose a machine is: from its tags, else from where it is. */
export function ownerOf(state: StatePlace, machine: Pick<Machine, 'tags' | 'resource_name'>): SharedFields {
  const name = (field: string, fallback: string): string =>
    (tagOf(machine, field) ?? (fallback.trim() || field)).replaceAll('/', '-');
  return {
    project: name('project', state.source),
    service: name('service', state.path.replace(/(?:\/terraform)?\.tfstate$/, '')),
    application: name('application', machine.resource_name),
    environment: tagOf(machine, 'environment'),
  };
}

/** Some machines of a state, each with the host that it would be under its own name. */
export function withHosts(record: DeclaredState, machines: Iterable<Machine>): StateMachine[] {
  return atOnce(addingHosts(record, machines));
}

export function* addingHosts(
  { state, applications }: DeclaredState,
  machines: Iterable<Machine>,
): Steps<StateMachine[]> {
  const all = yield* mapping(machines, (machine) => {
    const { address, module, held = false, address_taken: addressTaken } = machine;
    const fields = { ...ownerOf(state, machine), hostname: nameAsHostname(machine) ?? addressAsHostname(machine) };
    return {
      state,
      machine,
      host: { state, address, module, held, addressTaken, applicationId: applicationId(fields), fields, adopted: true },
    };
  });
  placeHosts(
    state,
    applications,
    all.map(({ host }) => host),
  );
  return all;
}

function renamed(each: StateMachine, hostname: string): StateMachine {
  return { ...each, host: { ...each.host, fields: { ...each.host.fields, hostname } } };
}

/** Under `count` it is there before the others and after them. A key of `for_each` tells nothing of the kind. */
function isFirstInstance({ address }: Machine): boolean {
  return (address.match(INSTANCE_KEYS) ?? []).every((key) => key === '[0]');
}

/** Equal for instances of one resource that would have the same hostname. */
function namesakeKey(address: string, environment: string | undefined, hostname = ''): string {
  return JSON.stringify([address.replace(INSTANCE_KEYS, ''), environment, hostKey(hostname)]);
}

/** Marks the machines that had their names before a newcomer took them too. The state alone cannot tell. */
export function withSeniority(previous: readonly Machine[], next: Machine[]): Machine[] {
  const keyOf = (each: Machine): string => namesakeKey(each.address, tagOf(each, 'environment'), nameAsHostname(each));
  if (next.every(isFirstInstance) || previous.length === 0) return next;
  const [before, after] = [groupBy(previous, keyOf), groupBy(next, keyOf)];
  const seniors = new Set(
    [...after].flatMap(([key, all]) => {
      const earlier = all.length > 1 ? (before.get(key) ?? []) : [];
      const senior = earlier.length === 1 ? earlier[0] : earlier.find((each) => each.named_first);
      return all.filter(({ address }) => address === senior?.address);
    }),
  );
  return next.map((each) => (seniors.has(each) ? { ...each, named_first: true } : each));
}

function* renameRepeats(
  machines: readonly StateMachine[],
  nameOf: (each: StateMachine) => string,
): Steps<StateMachine[]> {
  const namesakes = new Map<string, StateMachine[]>();
  yield* visiting(machines, (each) => {
    const { address, fields } = each.host;
    remembered(namesakes, namesakeKey(address, fields.environment, fields.hostname), () => []).push(each);
  });
  const keepers = yield* gathering(namesakes.values(), (all) => {
    if (all.length === 1) return all;
    const keeper =
      all.find(({ machine }) => machine.named_first) ?? all.find(({ machine }) => isFirstInstance(machine));
    return keeper ? [keeper] : [];
  });
  return yield* mapping([...namesakes.values()].flat(), (each) =>
    keepers.has(each) ? each : renamed(each, nameOf(each)),
  );
}

/** Instances of one resource that share a name are told apart by their addresses, but the first keeps the name. */
export function* namedApart(machines: readonly StateMachine[]): Steps<StateMachine[]> {
  const byAddress = yield* renameRepeats(machines, ({ machine }) => addressAsHostname(machine));
  return yield* renameRepeats(byAddress, uniqueHostname);
}

export function adopt({ machine, host }: StateMachine): HostDeclaration {
  // The reader drops what a declaration could not hold, such as a redacted tag.
  const values = { ...host.fields, ip: machine.ips[0], instance_id: machine.ids[0], labels: machine.tags };
  return { ...host, fields: readFields('host', values).fields ?? host.fields };
}
