// Tells what an apply changed from what only looks different: a first listing, an upgrade, other settings.
import type { Catalog } from '../fleet/catalog.js';
import { distinct, groupBy, memoise } from '../fleet/collections.js';
import type { Filter } from '../fleet/filter.js';
import { groupsAround, type Group } from '../fleet/groups.js';
import type { Host } from '../fleet/hosts.js';
import type { Sighting } from './entry.js';
import type { StateFacts } from './sync.js';
import { standing } from './values.js';

/** What a state was when its hosts were last looked at. It is stored, and outlives the state. */
export interface Mark extends Partial<Pick<StateFacts, 'version' | 'digest' | 'rules'>> {
  /** It has been locked or unreadable since its source's first listing, so more of what existed then may yet appear. */
  readonly first?: true;
  /** An apply removed a group from it, whose variables are served until the removal is certain. */
  readonly holding?: true;
}

export interface Known {
  readonly marks: ReadonlyMap<string, Mark>;
  readonly sources: ReadonlySet<string>;
}

export interface Cause {
  readonly key: string;
  /** Its source is listed for the first time. */
  readonly first: boolean;
  readonly change: 'written' | 'reread' | undefined;
  /** The one to store. */
  readonly mark: Mark;
}

/** By state id. `previous` is undefined when the reconciler starts: then everything may have been read again. */
export function causesOf(
  states: readonly StateFacts[],
  known: Known,
  catalog: Catalog,
  previous?: Catalog,
): Map<string, Cause> {
  const incomplete = new Set(catalog.incomplete);
  return new Map(
    states.map(({ id, key, source, version, digest, rules }) => {
      const was = known.marks.get(key);
      const first = !known.sources.has(source) || was?.first === true;
      // A state that was edited by hand keeps its serial.
      const isApplied = version !== was?.version || (digest !== was?.digest && rules === was?.rules);
      const holds = catalog.states.get(id)?.groups.some(({ held }) => held);
      const written = isApplied || (was?.holding === true && !holds);
      const holding = (holds && (isApplied || was?.holding)) || undefined;
      const isOther = catalog.states.get(id) !== previous?.states.get(id);
      const mark = { ...was, ...(version && { version, digest, rules: rules ?? was?.rules }) };
      // What a new source shows was there before, also where it adds to hosts of other sources.
      const isFound = first && was?.version === undefined;
      const change = written && !isFound ? 'written' : written || isOther ? 'reread' : undefined;
      return [
        id,
        { key, first, change, mark: { ...mark, holding, first: (first && incomplete.has(id)) || undefined } },
      ];
    }),
  );
}

/** The keys of the states that an apply has changed. */
export function writtenIn(causes: ReadonlyMap<string, Cause>): Set<string> {
  return new Set([...causes.values()].flatMap(({ key, change }) => (change === 'written' ? key : [])));
}

/** Thousands of states may declare one group, and each host's entry names its causes, so one for each change is enough. */
const causesOfGroup = memoise((causes: ReadonlyMap<string, Cause>) =>
  memoise(({ declarations }: Group) => {
    const all = declarations.map(({ state }) => causes.get(state.id));
    return [...groupBy(all, (cause) => cause?.change).values()].map(([first]) => first);
  }),
);

export function causeOf(
  host: Host,
  causes: ReadonlyMap<string, Cause>,
  catalog: Catalog,
  filter: Filter,
): Omit<Sighting, 'values'> {
  const members = standing(host);
  const own = members.map(({ declaration }) => causes.get(declaration.state.id));
  const joined = members.flatMap((member) => [
    ...member.join.applications.map(({ state }) => causes.get(state.id)),
    ...groupsAround(catalog, member, filter).flatMap((group) => causesOfGroup(causes)(group)),
  ]);
  const changes = [...own, ...joined].map((cause) => cause?.change);
  const reread = changes.includes('reread') && !changes.includes('written');
  const listed = own.every((cause) => cause?.first) ? 'it existed when its source was first listed' : undefined;
  return {
    states: distinct([...own, ...joined].map((cause) => cause?.key)),
    reread,
    existed: listed ?? (reread ? 'it was declared before Kabang saw it' : undefined),
  };
}
