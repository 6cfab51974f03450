// Machines are found once a whole state has been read, since their addresses may be in any other resource. Until then,
// each resource is kept with only the attributes that will be asked for.
import type { Resource } from '../../core/model/resources.js';
import { DNS_ATTRIBUTES } from './ansible-resources.js';
import type { JsonObject } from './json.js';
import { MACHINE_TYPES } from './machine-types.js';
import type { MachineSettings } from './machines.js';

/** What is read of any resource without a path that names it. */
const ALWAYS = ['id', 'name', 'key', 'value', ...DNS_ATTRIBUTES];

/** A flat attribute such as `tags.Name` goes by its first step. */
function firstStep(path: string): string {
  const dot = path.indexOf('.');
  return dot < 0 ? path : path.slice(0, dot);
}

export function machineAttributes(settings: MachineSettings): (resource: Resource) => Resource {
  const linked = new Set(ALWAYS);
  const own = new Map<string, Set<string>>();
  for (const [type, facts] of [...Object.entries(MACHINE_TYPES), ...Object.entries(settings.types)]) {
    for (const path of Object.values(facts).flat()) {
      if (typeof path !== 'string') continue;
      const [first = '', ...others] = path.split('>').map((hop) => firstStep(hop.slice(hop.indexOf(':') + 1)));
      own.set(type, (own.get(type) ?? new Set<string>()).add(first));
      for (const name of others) linked.add(name);
    }
  }
  return (resource) => {
    const names = own.get(resource.type);
    const attributes: JsonObject = {};
    for (const key in resource.attributes) {
      const name = firstStep(key);
      if (linked.has(name) || names?.has(name)) attributes[key] = resource.attributes[key];
    }
    return { ...resource, attributes };
  };
}
