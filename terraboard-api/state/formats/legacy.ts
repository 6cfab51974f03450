// Formats 1 to 3, written until Terraform 0.11.
import type { Resource } from '../../../core/model/resources.js';
import type { JsonObject } from '../json.js';
import {
  addOutputs,
  instanceOf,
  listAt,
  malformed,
  objectAt,
  objectsAt,
  startDraft,
  textAt,
  type Draft,
  type Instance,
} from '../shape.js';
import { nestDeclaration } from './flatmap.js';

const RESOURCE_KEY = /^(data\.(?=[^.]+\.[^.]+))?([^.]+)\.([^.]+)(?:\.(\d{1,15}))?$/;

function readResource(key: string, entry: JsonObject, module: string, place: string): Resource | undefined {
  const [, data, type, name, index] = RESOURCE_KEY.exec(key) ?? [];
  if (!type || !name) malformed(`the key of ${place}`, 'TYPE.NAME or TYPE.NAME.INDEX');
  // Format 1 moves a tainted object out of `primary`, into a list.
  const object = entry.primary ?? (Array.isArray(entry.tainted) ? (entry.tainted[0] as unknown) : undefined);
  if (object === undefined || object === null) return undefined;
  const { id, attributes, tainted } = objectAt(object, `${place}.primary`);
  const flat = { ...(id ? { id } : {}), ...objectAt(attributes, `${place}.primary.attributes`) };
  return instanceOf(
    { module, mode: data ? 'data' : 'managed', type, name },
    index === undefined ? null : Number(index),
    tainted === true || object !== entry.primary,
    nestDeclaration(type, flat),
  );
}

function* modulesOf(file: JsonObject): Generator<[entry: JsonObject, module: string, place: string]> {
  for (const [entry, place] of objectsAt(file.modules, 'modules')) {
    const names = listAt(entry.path, `${place}.path`).slice(1);
    yield [entry, names.map((name) => `module.${textAt(name, `each step of ${place}.path`)}`).join('.'), place];
  }
}

function* instancesOf(file: JsonObject): Generator<Instance> {
  for (const [entry, module, place] of modulesOf(file)) {
    for (const [position, [key, value]] of Object.entries(objectAt(entry.resources, `${place}.resources`)).entries()) {
      const at = `${place}.resources[${position}]`;
      const resource = readResource(key, objectAt(value, at), module, at);
      if (resource) yield { resource, marks: [] };
    }
  }
}

export function readLegacy(file: JsonObject): Draft {
  const draft = startDraft(file, () => instancesOf(file));
  for (const [entry, module, place] of modulesOf(file)) addOutputs(draft, entry.outputs, module, `${place}.outputs`);
  return draft;
}
