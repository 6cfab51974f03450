// The automations for which the fleet is watched: those of the configuration, and those that have just left it.
import type { Filter } from '../fleet/filter.js';
import { readFilter } from '../fleet/query.js';
import type { Definition, Progress } from './plan.js';
import type { Automation } from './settings.js';

export interface Watcher {
  readonly name: string;
  readonly definition: Definition;
  readonly filter: Filter;
  /** Undefined if this configuration lacks it. */
  readonly automation?: Automation;
  /** Its own name, unless it was renamed. */
  readonly formerName: string;
  /** Undefined if it is new. */
  readonly formerFilter: Filter | undefined;
}

function definitionOf({ hosts, inventory, fields, runner }: Automation): Definition {
  return { hosts, address: inventory.address, fields, runner: `${runner.type} ${runner.target}` };
}

/** A new automation that runs the same thing on the same hosts as one that goes in the same step is that one, renamed. */
export function watchersOf(automations: readonly Automation[], stored: ReadonlyMap<string, Progress>): Watcher[] {
  const gone = new Map([...stored].filter(([name]) => !automations.some((each) => each.name === name)));
  const configured = automations.map((automation): Watcher => {
    const { name, inventory } = automation;
    const definition = definitionOf(automation);
    const isSame = ({ known, absentSince }: Progress): boolean =>
      !absentSince &&
      known?.runner === definition.runner &&
      JSON.stringify(known.hosts) === JSON.stringify(definition.hosts);
    const renamed = stored.get(name)?.known ? undefined : [...gone].find(([, each]) => isSame(each));
    const formerName = renamed?.[0] ?? name;
    gone.delete(formerName);
    const hosts = stored.get(formerName)?.known?.hosts;
    const formerFilter = hosts && readFilter(hosts);
    return { name, definition, filter: inventory.filter, automation, formerName, formerFilter };
  });
  const absent = [...gone].flatMap(([name, { known }]) => {
    if (!known) return [];
    const filter = readFilter(known.hosts);
    return { name, definition: known, filter, formerName: name, formerFilter: filter };
  });
  return [...configured, ...absent];
}
