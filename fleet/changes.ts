// The hosts and applications that differ between two fleets, field by field.
import {
  applicationId,
  hostKey,
  type ApplicationFields,
  type HostFields,
  type Vars,
} from '../core/model/declaration.js';
import { FIELDS } from '../core/model/fields.js';
import type { FieldChange, FieldValue } from '../core/model/journal.js';
import { compareText } from '../core/model/values.js';
import { exactKey, fieldsKey, sameValue } from './agreement.js';
import type { Application, ApplicationDeclaration, Catalog, Member } from './catalog.js';
import { distinct, gathered, groupBy, memoise } from './collections.js';
import type { Filter } from './filter.js';
import { reachOfGroupChanges } from './group-changes.js';
import { groupsOf } from './group-fields.js';
import { findHost } from './hosts.js';
import { gathering, grouping, isPause, mapping, stepwise, type Steps } from './steps.js';
import { groupFactsOf, groupNamesIn, variablesIn, type GroupFacts } from './variable-changes.js';

/** All that one application's declaration says, or one of a host's after its join. It is plain JSON. */
export type Facts = ApplicationFields &
  Partial<HostFields> & { readonly own_vars?: Vars; readonly declared_groups?: readonly GroupFacts[] };

/** The declarations of one host or application. One side is empty if it came or went. */
export interface Difference<Item> {
  readonly before: readonly Item[];
  readonly after: readonly Item[];
}

export function factsOf(member: Member, catalog: Catalog, filter?: Filter): Facts {
  const { fields, hostname, ip, status, declaration } = member;
  const { instance_id, vars: own_vars } = declaration.fields;
  const declared_groups = groupFactsOf(catalog, member, filter);
  const facts = { hostname, ip, status, instance_id, own_vars, declared_groups, ...fields };
  return declaration.fields.groups ? { ...facts, groups: groupsOf(member) } : facts;
}

const NAMES = ['project', 'service', 'application'];
const INHERITED = Object.keys(FIELDS.application).filter((name) => !NAMES.includes(name));

/** The fields that a change can name, in the order in which it lists them. */
export const COMPARED_FIELDS: readonly string[] = ['ip', 'status', 'instance_id', 'applications', ...INHERITED];

const DERIVED: Readonly<Record<string, (facts: Facts) => unknown>> = {
  applications: (facts) => facts.hostname && [applicationId(facts)],
  vars: variablesIn,
  groups: groupNamesIn,
};

/** What some declarations say of a field between them. `FieldValue` gives the rule. */
export function valueOf(declarations: readonly Facts[], field: string): FieldValue {
  const given = declarations.map((facts): unknown =>
    DERIVED[field] ? DERIVED[field](facts) : facts[field as keyof Facts],
  );
  const byKey = groupBy(distinct(given.flat()), (value) => (typeof value === 'string' ? value : exactKey(value)));
  const values = [...byKey.keys()].sort(compareText).map((key) => byKey.get(key)?.[0]);
  if (values.length === 0) return null;
  return (values.length > 1 || given.some(Array.isArray) ? values : values[0]) as FieldValue;
}

export function fieldChanges({ before, after }: Difference<Facts>): FieldChange[] {
  return COMPARED_FIELDS.map((field) => ({
    field,
    before: valueOf(before, field),
    after: valueOf(after, field),
  })).filter((change) => exactKey(change.before) !== exactKey(change.after));
}

/**
 * The applications that are not the very same in both, or whose hosts a changed group reaches. The rest of this file
 * does work only for those, so it is quick for catalogs of which one was built from the other.
 */
export function touchedApplications(before: Catalog, after: Catalog): Difference<Application> {
  return touchedSince(before)(after);
}

const touchedSince = memoise((before: Catalog) => stepwise((after: Catalog) => findingTouched(before, after)));

/** The keys of their hosts. */
export function* touchedHosts(before: Catalog, after: Catalog): Steps<Set<string>> {
  const touched = yield* touchedSince(before).steps(after);
  return yield* hostKeysIn(touched.before.concat(touched.after));
}

export function hostKeysIn(applications: readonly Application[]): Steps<Set<string>> {
  return gathering(applications, ({ members }) => members.map(({ hostname }) => hostKey(hostname)));
}

function* findingTouched(before: Catalog, after: Catalog): Steps<Difference<Application>> {
  const touched = { before: [] as Application[], after: [] as Application[] };
  const isReached = reachOfGroupChanges(before, after);
  // Both lists are sorted by id.
  for (let old = 0, fresh = 0, count = 0; ; count++) {
    const was = before.applications[old];
    const is = after.applications[fresh];
    if (!was && !is) return touched;
    const order = was === is ? 0 : was && is ? compareText(was.id, is.id) : was ? -1 : 1;
    const differs = was !== is || (isReached && was?.members.some(isReached));
    if (differs && order <= 0) touched.before.push(was as Application);
    if (differs && order >= 0) touched.after.push(is as Application);
    if (order <= 0) old++;
    if (order >= 0) fresh++;
    if (isPause(count)) yield;
  }
}

function sayings(members: readonly Member[], catalog: Catalog): string[] {
  return distinct(
    members.map((member) => {
      const { instance_id, vars, groups } = member.declaration.fields;
      const own = [member.ip, member.status, instance_id, vars, groups, groupFactsOf(catalog, member)];
      return JSON.stringify(own) + fieldsKey(member.fields);
    }),
  );
}

/**
 * By hostname. Where a host is declared, and whether it is held, makes no difference. A host is here even if a value
 * only moved between two of its applications, since a confined token may see just one of them.
 */
export function* differingHosts(before: Catalog, after: Catalog): Steps<Difference<Member>[]> {
  const differences = new Map<string, Difference<Member>>();
  for (const name of yield* touchedHosts(before, after)) {
    const sides = { before: findHost(before, name)?.members ?? [], after: findHost(after, name)?.members ?? [] };
    if (!sameValue(sayings(sides.before, before), sayings(sides.after, after))) differences.set(name, sides);
    yield;
  }
  return [...differences.keys()].sort().map((name) => differences.get(name) as Difference<Member>);
}

/** By id, then by environment: an application in another environment is another one. */
export function* differingApplications(before: Catalog, after: Catalog): Steps<Difference<ApplicationDeclaration>[]> {
  const touched = yield* touchedSince(before).steps(after);
  const bySite = (applications: readonly Application[]): Steps<Map<string, ApplicationDeclaration[]>> =>
    grouping(
      gathered(applications, ({ declarations }) => declarations),
      ({ id, fields }) => `${id}\0${fields.environment ?? ''}`,
    );
  function* said(all: readonly ApplicationDeclaration[]): Steps<string[]> {
    return distinct(yield* mapping(all, ({ fields }) => fieldsKey(fields)));
  }
  const [were, are] = [yield* bySite(touched.before), yield* bySite(touched.after)];
  const differences: Difference<ApplicationDeclaration>[] = [];
  for (const site of distinct([...were.keys(), ...are.keys()]).sort()) {
    const sides = { before: were.get(site) ?? [], after: are.get(site) ?? [] };
    if (!sameValue(yield* said(sides.before), yield* said(sides.after))) differences.push(sides);
    yield;
  }
  return differences;
}
