// Recognises the virtual machines among a state's resources.
import { z } from 'zod';
import type { TextMap } from '../../core/model/declaration.js';
import { canonicalIp, REDACTED } from '../../core/model/formats.js';
import type { Machine, Resource } from '../../core/model/resources.js';
import { namesSetting } from '../../core/model/settings.js';
import { PathReader, textOf } from './attribute-paths.js';
import { isJsonObject } from './json.js';
import { MACHINE_TYPES, type MachineType } from './machine-types.js';

const path = z
  .string()
  .regex(
    /^(?!.*\.\d+(?:[.>]|$))[^\s.>[\]*]+(?:[.>][^\s.>[\]*]+)*>?$/,
    'must be a path without list positions, such as nics.ip',
  );
const paths = namesSetting.pipe(z.array(path)).optional();

export const machineSettings = z.strictObject({
  /** Which kind of address comes first. */
  prefer: z.enum(['private', 'public']).default('private'),
  /** New resource types, or keys that replace those of a built-in type. */
  types: z
    .record(
      z.string().regex(/^[\w-]+$/, 'must be a resource type'),
      z.strictObject({
        name: paths,
        ids: paths,
        private: paths,
        public: paths,
        tags: paths,
        power: paths,
        template: paths,
      }),
    )
    .default({}),
  /** Resource types that are not machines here. */
  ignore: namesSetting.default([]),
});

export type MachineSettings = z.output<typeof machineSettings>;

const STOPPED =
  /^(?:false|off|powered_?off|stopp(?:ed|ing)|shut.*|terminated|suspend.*|paused|shelved.*|archive|deallocated)$/i;

/** Loopback, link-local and unspecified addresses: guest agents report them, but they reach no machine. */
const UNREACHABLE = /^(?:127\.|169\.254\.|0\.|::1?$|fe[89ab][0-9a-f]:)/;

/** Docker's and libvirt's default bridges: every machine that runs either reports the same address. */
const BRIDGES = new Set(['172.17.0.1', '192.168.122.1']);

function textIn(value: unknown): string | undefined {
  const text = textOf(value)?.trim();
  return text && text !== REDACTED ? text : undefined;
}

function texts(values: readonly unknown[]): string[] {
  return values.map(textIn).filter((text) => text !== undefined);
}

/** Takes an address, a CIDR, and Proxmox's `ip=10.0.0.5/24,gw=10.0.0.1`. */
function addressIn(text: string): string | undefined {
  const ip = canonicalIp(/(?:^|,)ip=([^,/]*)/.exec(text)?.[1] ?? text.replace(/\/\d+$/, ''));
  return ip && !UNREACHABLE.test(ip) && !BRIDGES.has(ip) ? ip : undefined;
}

/** IPv4 comes first. A value may be a map of addresses by device. */
function addressesIn(values: readonly unknown[]): string[] {
  const written = values.some(isJsonObject)
    ? values.flatMap((value) => (isJsonObject(value) ? Object.values(value) : value))
    : values;
  const ips = texts(written)
    .map(addressIn)
    .filter((ip) => ip !== undefined);
  return [...ips.filter((ip) => !ip.includes(':')), ...ips.filter((ip) => ip.includes(':'))];
}

/** Takes maps, name and value pairs, and bare tags, which get the value `true` unless they hold `:` or `=`. */
function eachTag(value: unknown, add: (name: unknown, value: unknown) => void): void {
  if (isJsonObject(value)) {
    // A category that is a resource of its own has more members than the pair.
    const isPair = 'value' in value && ('id' in value || Object.keys(value).length === 2);
    const name = isPair ? (value.key ?? value.name) : undefined;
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

function machineOf(
  resource: Resource,
  type: MachineType,
  reader: PathReader,
  prefer: MachineSettings['prefer'],
): Machine {
  const read = (from?: readonly string[]): unknown[] => reader.read(resource.attributes, from);
  const [first, second] = prefer === 'private' ? [type.private, type.public] : [type.public, type.private];
  const isStopped = STOPPED.test(texts(read(type.power))[0] ?? '');
  return {
    address: resource.address,
    module: resource.module,
    type: resource.type,
    resource_name: resource.name,
    name: texts(read(type.name ?? ['name']))[0] ?? null,
    ids: [...new Set(texts(read(['id', ...(type.ids ?? [])])))],
    ips: [...new Set([...addressesIn(read(first)), ...addressesIn(read(second))])],
    tags: tagsIn(read(type.tags)),
    running: !isStopped && !texts(read(type.template)).includes('true'),
  };
}

export function findMachines(resources: readonly Resource[], settings: MachineSettings): Machine[] {
  const reader = new PathReader(resources);
  const machines: Machine[] = [];
  for (const resource of resources) {
    const type = typeOf(resource, settings);
    if (type) machines.push(machineOf(resource, type, reader, settings.prefer));
  }
  return machines;
}
