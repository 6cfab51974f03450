// Recognises the virtual machines among a state's resources.
import { z } from 'zod';
import { carriedBy } from '../../core/model/carriers.js';
import type { TextMap } from '../../core/model/declaration.js';
import { REDACTED } from '../../core/model/formats.js';
import type { Machine, Resource } from '../../core/model/resources.js';
import { namesSetting } from '../../core/model/settings.js';
import { isAnsibleResource } from './ansible-resources.js';
import { PathReader, textOf } from './attribute-paths.js';
import { isJsonObject } from './json.js';
import { addressesIn, ElasticAddresses } from './machine-addresses.js';
import { MACHINE_TYPES } from './machine-types.js';
import type { MachineType } from './platforms/machine-type.js';

const path = z
  .string()
  .regex(
    /^(?!.*\.\d+(?:[.>]|$))[^\s.>[\]*]+(?:[.>][^\s.>[\]*]+)*>?$/,
    'must be a path without list positions, such as nics.ip',
  );
const paths = namesSetting.pipe(z.array(path)).optional();

export const machineSettings = z.strictObject({
  prefer: z.enum(['private', 'public']).default('private').describe('Which kind of address comes first.'),
  types: z
    .record(
      z.string().regex(/^[\w-]+$/, 'must be a resource type'),
      z.strictObject({
        name: paths.meta({ description: "The machine's name.", default: 'name' }),
        ids: paths.describe("What a host's `instance_id` may hold, besides `id`."),
        private: paths.describe('Private IP addresses.'),
        public: paths.describe('Public IP addresses.'),
        elastic: paths.describe(
          'Public addresses that replace those in `public`. If two machines lead to one, the earlier path wins.',
        ),
        tags: paths.describe('Tags: a map, name and value pairs, or words.'),
        power: paths.describe('A word such as `stopped` or `off`, or a boolean that is false when the machine is off.'),
        started: paths.describe('A value that is null, false or empty if the machine was never started.'),
        template: paths.describe('A boolean that is true for a template.'),
      }),
    )
    .default({})
    .describe(
      'New resource types, or keys that replace those of a built-in type. Each key takes attribute paths, such as `nics.ip`, which are tried in order.',
    ),
  ignore: namesSetting
    .default([])
    .describe(
      "Resource types that are not machines here. `ansible_host` leaves out the hosts and groups of Ansible's providers.",
    ),
});

export type MachineSettings = z.output<typeof machineSettings>;

const STOPPED =
  /^(?:false|off(?:line)?|powered.?off|stopp.*|shut.*|halted|terminat.*|suspend.*|paused|shelved.*|archive|deallocated|standby|inactive)$/i;

function textIn(value: unknown): string | undefined {
  const text = textOf(value)?.trim();
  return text && text !== REDACTED ? text : undefined;
}

function texts(values: readonly unknown[]): string[] {
  return values.map(textIn).filter((text) => text !== undefined);
}

/** Takes maps, name and value pairs, and bare tags, which get the value `true` unless they hold `:` or `=`. */
function eachTag(value: unknown, add: (name: unknown, value: unknown) => void): void {
  if (isJsonObject(value)) {
    // A category that is a resource of its own has more members than the pair.
    const isPair = 'value' in value && ('id' in value || 'key' in value || Object.keys(value).length === 2);
    const name = isPair ? (value.key ?? value.name ?? value.label) : undefined;
    if (name !== undefined) add(name, value.value);
    else for (const key in value) add(key, value[key]);
    return;
  }
  for (const tag of textIn(value)?.split(/[,;]/) ?? []) {
    const [, name = tag, text = 'true'] = /^([^:=]+)[:=](.+)$/.exec(tag) ?? [];
    add(name, text);
  }
}

/** The first value of a name wins. */
function tagsIn(values: readonly unknown[]): TextMap<string> {
  const tags = new Map<string, string>();
  const add = (key: unknown, value: unknown): void => {
    const name = textIn(key);
    const text = textOf(value);
    if (name && text !== undefined && text !== REDACTED && !tags.has(name)) tags.set(name, text);
  };
  for (const value of values) eachTag(value, add);
  return Object.fromEntries(tags);
}

function typeOf({ mode, type }: Resource, settings: MachineSettings): MachineType | undefined {
  const builtIn = Object.hasOwn(MACHINE_TYPES, type) ? MACHINE_TYPES[type] : undefined;
  const own = Object.hasOwn(settings.types, type) ? settings.types[type] : undefined;
  if (mode !== 'managed' || settings.ignore.includes(type)) return undefined;
  return own ? { ...builtIn, ...own } : builtIn;
}

function isRunning(type: MachineType, read: (paths?: readonly string[]) => unknown[]): boolean {
  return (
    !STOPPED.test(texts(read(type.power))[0] ?? '') &&
    !read(type.started).some((value) => value === null || value === '' || textOf(value) === 'false') &&
    !texts(read(type.template)).includes('true')
  );
}

export function findMachines(resources: readonly Resource[], settings: MachineSettings): Machine[] {
  const reader = new PathReader(resources);
  const elastic = new ElasticAddresses();
  const found = resources.flatMap((resource) => {
    const type = typeOf(resource, settings);
    if (!type) return [];
    const byPath = (type.elastic ?? []).map((each) => addressesIn(reader.read(resource.attributes, [each])));
    byPath.forEach((ips, rank) => ips.forEach((ip) => elastic.claim(resource, ip, rank)));
    return { resource, type, claimed: byPath.flat() };
  });

  return found.map(({ resource, type, claimed }) => {
    const read = (from?: readonly string[]): unknown[] => reader.read(resource.attributes, from);
    const inside = addressesIn(read(type.private));
    const outside = elastic.publicOf(resource, claimed, addressesIn(read(type.public)));
    return {
      address: resource.address,
      module: resource.module,
      type: resource.type,
      resource_name: resource.name,
      name: texts(read(type.name ?? ['name']))[0] ?? null,
      ids: [...new Set(texts(read(['id', ...(type.ids ?? [])])))],
      ips: [...new Set(settings.prefer === 'private' ? [...inside, ...outside] : [...outside, ...inside])],
      tags: tagsIn(read(type.tags)),
      running: isRunning(type, read),
    };
  });
}

const MACHINE_LIKE = /_(?:instance|server|vm|machine|droplet|device|guest|node|host|container|domain)(?:_v\d+)?$/;
/** A managed service has an address too, but nobody logs in to it. */
const SERVICE =
  /_(?:db|rdb|rds|[a-z]*sql|database|redis|[a-z]*cache|mongodb|kafka|dns|lb|vpn|nat|filestore|virtual_server)(?:_|$)/;

/** Of a type that is not known, but named like a machine and with an IP address: adoption may be missing a host. */
export function looksLikeMachine(resource: Resource, settings: MachineSettings): boolean {
  const { mode, type, attributes } = resource;
  if (mode !== 'managed' || !MACHINE_LIKE.test(type) || SERVICE.test(type)) return false;
  if (isAnsibleResource(resource) || carriedBy(resource)) return false;
  return !typeOf(resource, settings) && !settings.ignore.includes(type) && hasAddress(attributes);
}

function hasAddress(value: unknown): boolean {
  if (typeof value === 'string') return addressesIn([value]).length > 0;
  return (Array.isArray(value) || isJsonObject(value)) && Object.values(value).some(hasAddress);
}
