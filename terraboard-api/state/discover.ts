// The part of a state that a catalog is built from.
import { carriedBy, withPlainVars, type Carrier } from '../../core/model/carriers.js';
import type { Machine, Resource } from '../../core/model/resources.js';
import { memoise } from '../../fleet/collections.js';
import { ansibleDeclarations, isAnsibleResource } from './ansible-resources.js';
import { ExactNumber, isJsonObject, type JsonObject } from './json.js';
import { machineAttributes } from './machine-attributes.js';
import { findMachines, machineSettings, type MachineSettings } from './machines.js';

export interface Discovered {
  /** Declarations, as plain JSON that shares nothing with the input. */
  resources: Resource[];
  machines: Machine[];
}

const DEFAULT_SETTINGS = machineSettings.parse({});

/** In `vars` a number stays one, as it would in any inventory. Elsewhere it is read as text, so its digits count. */
function plainValue(value: unknown, inVars: boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => plainValue(item, inVars));
  if (isJsonObject(value)) return plainObject(value, inVars);
  if (!(value instanceof ExactNumber)) return value;
  return inVars && Number.isFinite(Number(value.digits)) ? Number(value.digits) : value.digits;
}

function plainObject(object: JsonObject, inVars = false): JsonObject {
  const copy = { ...object };
  for (const key in copy)
    if (typeof copy[key] === 'object') copy[key] = plainValue(copy[key], inVars || key === 'vars');
  return copy;
}

/** The random `id` of the other carriers is left out, so that replacing one changes nothing. */
function attributesOf(carrier: Carrier, fields: JsonObject): JsonObject {
  if (carrier === 'provider') return withPlainVars(fields);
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
    this.trimmed.push(
      isAnsibleResource(resource)
        ? { ...resource, attributes: plainObject(resource.attributes) }
        : trimmerFor(this.settings)(resource),
    );
  }

  finish(): Discovered {
    const rest = this.trimmed.splice(0);
    const machines = findMachines(rest, this.settings);
    return { resources: this.declarations.concat(ansibleDeclarations(rest, machines, this.settings.ignore)), machines };
  }
}

export function discover(resources: Iterable<Resource>, settings: MachineSettings = DEFAULT_SETTINGS): Discovered {
  const discoverer = new Discoverer(settings);
  for (const resource of resources) discoverer.add(resource);
  return discoverer.finish();
}
