// The part of a state that a catalog is built from.
import { carriedBy, type Carrier } from '../../core/model/carriers.js';
import type { Machine, Resource } from '../../core/model/resources.js';
import { memoise } from '../../fleet/collections.js';
import { ExactNumber, isJsonObject, type JsonObject } from './json.js';
import { machineAttributes } from './machine-attributes.js';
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

const trimmerFor = memoise(machineAttributes);

/** Takes the resources of a state one at a time, and keeps little of those that declare nothing. */
export class Discoverer {
  private readonly declarations: Resource[] = [];
  private readonly trimmed: Resource[] = [];

  constructor(private readonly settings: MachineSettings) {}

  add(resource: Resource): void {
    const carried = carriedBy(resource);
    if (carried)
      this.declarations.push({ ...resource, attributes: attributesOf(carried.carrier, plainObject(carried.values)) });
    this.trimmed.push(trimmerFor(this.settings)(resource));
  }

  finish(): Discovered {
    return { resources: this.declarations, machines: findMachines(this.trimmed.splice(0), this.settings) };
  }
}

export function discover(resources: Iterable<Resource>, settings: MachineSettings = DEFAULT_SETTINGS): Discovered {
  const discoverer = new Discoverer(settings);
  for (const resource of resources) discoverer.add(resource);
  return discoverer.finish();
}
