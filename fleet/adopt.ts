// A virtual machine as a host declaration.
import { createHash } from 'node:crypto';
import { applicationId, type HostFields, type SharedFields } from '../core/model/declaration.js';
import { FIELDS } from '../core/model/fields.js';
import { REDACTED } from '../core/model/formats.js';
import { readFields } from '../core/model/read-fields.js';
import type { Machine } from '../core/model/resources.js';
import type { HostDeclaration, StateMachine } from './catalog.js';

/** Leaves room for the suffix of `uniqueHostname`. */
const LONGEST_NAME = 240;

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

export function addressAsHostname({ address }: Machine): string {
  return madeValid(address) ?? 'machine';
}

/** For a name that several want. The suffix follows from the machine's place, so it outlives a rebuild. */
export function uniqueHostname(wanted: string, { state, machine }: StateMachine): string {
  const suffix = createHash('sha256').update(`${state.id}\0${machine.address}`).digest('hex').slice(0, 10);
  return `${wanted}-${suffix}`;
}

/** Tags are often capitalised, as in `Project`; the exact name wins. */
function tag({ tags }: Machine, name: string): string | undefined {
  const key = Object.hasOwn(tags, name) ? name : Object.keys(tags).find((each) => each.toLowerCase() === name);
  const value = key === undefined ? undefined : tags[key]?.trim().normalize('NFC');
  return value && value !== REDACTED ? value : undefined;
}

/** Whose a machine is: from its tags, else from where it is. */
export function ownerOf({ state, machine }: StateMachine): SharedFields {
  const name = (field: string, fallback: string): string =>
    (tag(machine, field) ?? (fallback.trim() || field)).replaceAll('/', '-');
  return {
    project: name('project', state.source),
    service: name('service', state.path.replace(/(?:\/terraform)?\.tfstate$/, '')),
    application: name('application', machine.resource_name),
    environment: tag(machine, 'environment') ?? state.environment,
  };
}

export function adopt(each: StateMachine, hostname: string): HostDeclaration {
  const { state, machine } = each;
  const owner = ownerOf(each);
  // The reader drops what a declaration could not hold, such as a redacted tag.
  const values = { ...owner, hostname, ip: machine.ips[0], instance_id: machine.ids[0], labels: machine.tags };
  const fields: HostFields = readFields('host', values).fields ?? { ...owner, hostname };
  const { address, module } = machine;
  return {
    state,
    address,
    module,
    held: machine.held === true,
    applicationId: applicationId(fields),
    fields,
    adopted: true,
  };
}
