// What the readers of each format share. A malformed part fails the whole document: leaving one resource out would
// look like its removal.
import type { Deposed, Resource } from '../../core/model/resources.js';
import { formatAddress } from './address.js';
import type { StateHead } from './document.js';
import { isJsonObject, type JsonObject } from './json.js';
import { Unparsed } from './outline.js';
import { Unreadable } from './unreadable.js';

/** Attribute names, map keys and list positions, down to a value that Terraform marked as sensitive. */
export type Mark = readonly (string | number)[];

export interface Instance {
  resource: Resource | Deposed;
  marks: readonly Mark[];
}

/** A state that still holds its secrets. */
export interface Draft extends StateHead {
  /** Reads them as they are asked for. From an outline, each call gives new ones. */
  instances: () => Iterable<Instance>;
}

export function isDeposed(resource: Resource): resource is Deposed {
  return 'deposed' in resource;
}

/** The resource itself, unless the file gives it the key of a deposed object. */
export function deposedAs(key: unknown, resource: Resource): Resource | Deposed {
  return key ? { ...resource, deposed: typeof key === 'string' ? key : 'unknown' } : resource;
}

export function resourcesOf(draft: Draft): Resource[] {
  return [...draft.instances()].flatMap(({ resource }) => (isDeposed(resource) ? [] : [resource]));
}

export function malformed(place: string, expected: string): never {
  throw new Unreadable(`${place} must be ${expected}`);
}

/** Null and absence count as empty, here and in `listAt`. */
export function objectAt(value: unknown, place: string): JsonObject {
  if (value === null || value === undefined) return {};
  if (value instanceof Unparsed) return value.parse() as JsonObject;
  return isJsonObject(value) ? value : malformed(place, 'an object');
}

export function listAt(value: unknown, place: string): unknown[] {
  if (value === null || value === undefined) return [];
  return Array.isArray(value) ? value : malformed(place, 'a list');
}

/** The objects of a list, each with its own place. */
export function* objectsAt(value: unknown, place: string): Generator<[JsonObject, string]> {
  for (const [position, item] of listAt(value, place).entries()) {
    const at = `${place}[${position}]`;
    yield [item === null ? malformed(at, 'an object') : objectAt(item, at), at];
  }
}

export function textAt(value: unknown, place: string): string {
  return typeof value === 'string' ? value : malformed(place, 'a string');
}

export function indexAt(value: unknown, place: string): Resource['index'] {
  if (value === null || value === undefined) return null;
  if (typeof value === 'string' || (typeof value === 'number' && Number.isSafeInteger(value))) return value;
  return malformed(place, 'a string or a whole number');
}

export type Block = Pick<Resource, 'module' | 'mode' | 'type' | 'name'>;

export function blockAt({ mode, type, name }: JsonObject, module: string, place: string): Block {
  if (mode !== 'managed' && mode !== 'data') malformed(`${place}.mode`, '"managed" or "data"');
  return { module, mode, type: textAt(type, `${place}.type`), name: textAt(name, `${place}.name`) };
}

export function instanceOf(block: Block, index: Resource['index'], tainted: boolean, attributes: JsonObject): Resource {
  const { module, mode, type, name } = block;
  const resource = { address: '', module, mode, type, name, index, tainted, attributes };
  resource.address = formatAddress(resource);
  return resource;
}

export function startDraft(file: JsonObject, instances: Draft['instances']): Draft {
  const { lineage, serial, terraform_version: version } = file;
  return {
    lineage: typeof lineage === 'string' && lineage ? lineage : null,
    serial: typeof serial === 'number' && Number.isSafeInteger(serial) ? serial : null,
    terraformVersion: typeof version === 'string' && version ? version : null,
    outputs: [],
    instances,
  };
}

export function addOutputs(draft: Draft, outputs: unknown, module: string, place: string): void {
  for (const [name, output] of Object.entries(objectAt(outputs, place))) {
    // Format 1 has bare strings.
    const { value = null, sensitive } = isJsonObject(output) ? output : { value: output, sensitive: false };
    draft.outputs.push({ name, module, sensitive: Boolean(sensitive), value });
  }
}
