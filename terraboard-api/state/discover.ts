// The part of a state that a catalog is built from.
import { carriedBy, type Carrier } from '../../core/model/carriers.js';
import type { Machine, Resource } from '../../core/model/resources.js';
import { ExactNumber, isJsonObject, type JsonObject } from './json.js';
import { findMachines, machineSettings, type MachineSettings } from './machines.js';

export interface Discovered {
  /** Declarations, as plain JSON that shares nothing with the input. */
  resources: Resource[];
  machines: Machine[];
}

const DEFAULT_SETTINGS = machineSettings.parse({});

function plainValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plainValue);
  if (isJsonObject(value)) return plainObject(value);
  return value instanceof ExactNumber ? value.digits : value;
}

function plainObject(object: JsonObject): JsonObject {
  const copy = { ...object };
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = plainValue(copy[key]);
  return copy;
}

/** The random `id` of the other carriers is left out, so that replacing one changes nothing. */
function attributesOf(carrier: Carrier, fields: JsonObject): JsonObject {
  if (carrier === 'provider') return fields;
  return carrier === 'null_resource' ? { triggers: fields } : { input: fields };
}

export function discover(resources: readonly Resource[], settings: MachineSettings = DEFAULT_SETTINGS): Discovered {
  const declarations = resources.flatMap((resource) => {
    const carried = carriedBy(resource);
    return carried ? [{ ...resource, attributes: attributesOf(carried.carrier, plainObject(carried.values)) }] : [];
  });
  return { resources: declarations, machines: findMachines(resources, settings) };
}
