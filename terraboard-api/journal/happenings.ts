// What is stored for an event: the declarations of one host or application, before and after. The event itself is made
// of these for each reader, since a confined token sees only some of them.
import { hostKey, type GroupFields } from '../../core/model/declaration.js';
import { canonicalIp } from '../../core/model/formats.js';
import { valueKey } from '../../fleet/agreement.js';
import type {
  Application,
  ApplicationDeclaration,
  Catalog,
  GroupDeclaration,
  HostDeclaration,
  Member,
  StateInfo,
} from '../../fleet/catalog.js';
import { differingApplications, differingHosts, factsOf, type Difference, type Facts } from '../../fleet/changes.js';
import { distinct, groupBy, memoise, remembered } from '../../fleet/collections.js';
import { groupsAround } from '../../fleet/groups.js';
import { findApplication } from '../../fleet/indexes.js';
import { gathering, grouping, mapping, type Steps } from '../../fleet/steps.js';
import { compress, decompress, shortHash } from '../store/packing.js';
import { soleAuthor } from './author.js';
import type { Cause, EventRow, Step, StepCause } from './steps.js';

export interface Declared {
  facts: Facts;
  state: Pick<StateInfo, 'id' | 'source' | 'workspace'>;
  /** Absent if nothing that it is made from was published in this step. A declared group may be another team's. */
  cause?: Cause & { readonly group?: Pick<GroupFields, 'project' | 'environment'> };
  /** For an application without an environment: those of the hosts that join it. */
  joinedIn?: string[];
}

export type Happening = Difference<Declared>;

type Declaration = ApplicationDeclaration | HostDeclaration | GroupDeclaration;

const TAG_DIGITS = 12;

const keyOf = memoise((fields: Declaration['fields']) => valueKey(fields));

export function unpackHappening(data: Uint8Array): Happening {
  return JSON.parse(decompress(data)) as Happening;
}

/** It names the state of the first, and an author only if all of them have the same. */
function causeOf(changed: readonly Declaration[], causes: ReadonlyMap<string, StepCause>): Declared['cause'] {
  const all = changed.map(({ state, held }) => {
    const { who, remover, serial } = causes.get(state.id) as StepCause;
    return { state: state.id, serial, who: held ? remover : who };
  });
  const fields = changed[0]?.fields;
  const group = fields && 'name' in fields ? { project: fields.project, environment: fields.environment } : undefined;
  return all[0] && { ...all[0], who: soleAuthor(all.map(({ who }) => who)), group };
}

/** `partsOf` gives the declarations that an item is made from, its own first. One that the other side lacks is a cause. */
function* describing<Item>(
  sides: Difference<Item>,
  causes: ReadonlyMap<string, StepCause>,
  partsOf: (item: Item, side: keyof Happening) => readonly Declaration[],
  rest: (item: Item, side: keyof Happening) => Pick<Declared, 'facts' | 'joinedIn'>,
): Steps<Happening> {
  function* describingSide(side: keyof Happening, otherSide: keyof Happening): Steps<Declared[]> {
    const others = sides[otherSide];
    const unchanged = yield* gathering(others, (item) => partsOf(item, otherSide).map(({ fields }) => keyOf(fields)));
    const all = yield* mapping(sides[side], (item) => {
      const parts = partsOf(item, side);
      const { id, source, workspace } = (parts[0] as Declaration).state;
      // A host that comes or goes brings its application along, which need not have changed.
      const suspects = others.length === 0 ? parts.slice(0, 1) : parts;
      const changed = suspects.filter(({ fields, state }) => causes.has(state.id) && !unchanged.has(keyOf(fields)));
      return { ...rest(item, side), state: { id, source, workspace }, cause: causeOf(changed, causes) };
    });
    return yield* withoutRepeats(all);
  }
  return { before: yield* describingSide('before', 'after'), after: yield* describingSide('after', 'before') };
}

const environmentsJoining = memoise(({ members }: Application) => {
  const found = new Map<ApplicationDeclaration, Set<string | undefined>>();
  for (const [join, joined] of groupBy(members, (member) => member.join)) {
    const environments = distinct(joined.map(({ fields }) => fields.environment));
    for (const declaration of join.applications) {
      for (const environment of environments) remembered(found, declaration, () => new Set()).add(environment);
    }
  }
  return found;
});

function joinedIn(catalog: Catalog, declaration: ApplicationDeclaration): string[] | undefined {
  const application = declaration.fields.environment
    ? undefined
    : findApplication(catalog.applications, declaration.id);
  return application && distinct(environmentsJoining(application).get(declaration) ?? []).sort();
}

/** A module can declare one application in thousands of states. Those that no reader could tell apart are one. */
function* withoutRepeats(all: Declared[]): Steps<Declared[]> {
  if (all.length < 2) return all;
  const alike = yield* grouping(all, (each) => JSON.stringify({ ...each, state: { ...each.state, id: undefined } }));
  return [...alike.values()].map(([first]) => first as Declared);
}

function rowOf(happening: Happening, identity: readonly unknown[], host: string | null): EventRow {
  const ips = distinct([...happening.before, ...happening.after].map(({ facts: { ip } }) => ip && canonicalIp(ip)));
  return {
    tag: shortHash(JSON.stringify(identity)).slice(0, TAG_DIGITS),
    host,
    addresses: ` ${ips.join(' ')} `,
    data: compress(JSON.stringify(happening)),
  };
}

/** Applications first, then hosts. Where the change is a source's baseline, what it adds is left out. */
export function* eventRows(
  fleets: Record<keyof Happening, Catalog>,
  step: Step,
  isBaseline: boolean,
): Steps<EventRow[]> {
  const causes = new Map(step.causes.map((cause) => [cause.state, cause]));
  const isNews = ({ before }: Difference<unknown>): boolean => !isBaseline || before.length > 0;
  const rows: EventRow[] = [];

  for (const sides of (yield* differingApplications(fleets.before, fleets.after)).filter(isNews)) {
    const { id, fields } = (sides.after[0] ?? sides.before[0]) as ApplicationDeclaration;
    const happening = yield* describing(
      sides,
      causes,
      (declaration) => [declaration],
      (declaration, side) => ({ facts: declaration.fields, joinedIn: joinedIn(fleets[side], declaration) }),
    );
    rows.push(rowOf(happening, [step.to, isBaseline, id, fields.environment], null));
    yield;
  }
  for (const sides of (yield* differingHosts(fleets.before, fleets.after)).filter(isNews)) {
    const name = hostKey(((sides.after[0] ?? sides.before[0]) as Member).hostname);
    const happening = yield* describing(
      sides,
      causes,
      (member, side) => [
        member.declaration,
        ...member.join.applications,
        ...groupsAround(fleets[side], member).flatMap(({ declarations }) => declarations),
      ],
      (member, side) => ({ facts: factsOf(member, fleets[side]) }),
    );
    rows.push(rowOf(happening, [step.to, isBaseline, name], name));
    yield;
  }
  return rows;
}
