// The hosts and applications that differ between two fleets, field by field.
import { applicationId, hostKey, type ApplicationFields, type HostFields } from '../core/model/declaration.js';
import { FIELDS } from '../core/model/fields.js';
import type { FieldChange, FieldValue } from '../core/model/journal.js';
import { compareText } from '../core/model/values.js';
import { fieldsKey, sameValue, valueKey } from './agreement.js';
import type { Application, ApplicationDeclaration, Catalog, Member } from './catalog.js';
import { distinct, groupBy } from './collections.js';
import { findHost } from './hosts.js';
import { gathering, isPause, type Steps } from './steps.js';

/** All that one application's declaration says, or one of a host's after its join. It is plain JSON. */
export type Facts = ApplicationFields & Partial<HostFields>;

/** The declarations of one host or application. One side is empty if it came or went. */
export interface Difference<Item> {
  readonly before: readonly Item[];
  readonly after: readonly Item[];
}

export function factsOf({ fields, hostname, ip, status, declaration }: Member): Facts {
  return { hostname, ip, status, instance_id: declaration.fields.instance_id, ...fields };
}

const NAMES = ['project', 'service', 'application'];
const INHERITED = Object.keys(FIELDS.application).filter((name) => !NAMES.includes(name));

/** The fields that a change can name, in the order in which it lists them. */
export const COMPARED_FIELDS: readonly string[] = ['ip', 'status', 'instance_id', 'applications', ...INHERITED];

/** What some declarations say of a field between them. `FieldValue` gives the rule. */
export function valueOf(declarations: readonly Facts[], field: string): FieldValue {
  const given = declarations.map((facts): unknown =>
    field === 'applications' ? facts.hostname && [applicationId(facts)] : facts[field as keyof Facts],
  );
  const byKey = groupBy(distinct(given.flat()), (value) => (typeof value === 'string' ? value : valueKey(value)));
  const values = [...byKey.keys()].sort(compareText).map((key) => byKey.get(key)?.[0]);
  if (values.length === 0) return null;
  return (values.length > 1 || given.some(Array.isArray) ? values : values[0]) as FieldValue;
}

export function fieldChanges({ before, after }: Difference<Facts>): FieldChange[] {
  return COMPARED_FIELDS.map((field) => ({
    field,
    before: valueOf(before, field),
    after: valueOf(after, field),
  })).filter((change) => valueKey(change.before) !== valueKey(change.after));
}

/**
 * The applications that are not the very same in both. The rest of this file does work only for those, so it is quick
 * for catalogs of which one was built from the other.
 */
export function touchedApplications(before: Catalog, after: Catalog): Difference<Application> {
  const touched = { before: [] as Application[], after: [] as Application[] };
  // Both lists are sorted by id.
  for (let old = 0, fresh = 0; ;) {
    const was = before.applications[old];
    const is = after.applications[fresh];
    if (!was && !is) return touched;
    const order = was === is ? 0 : was && is ? compareText(was.id, is.id) : was ? -1 : 1;
    if (was !== is && order <= 0) touched.before.push(was as Application);
    if (was !== is && order >= 0) touched.after.push(is as Application);
    if (order <= 0) old++;
    if (order >= 0) fresh++;
  }
}

function sayings(members: readonly Member[]): string[] {
  return distinct(
    members.map(
      ({ fields, ip, status, declaration }) =>
        JSON.stringify([ip, status, declaration.fields.instance_id]) + fieldsKey(fields),
    ),
  );
}

/**
 * By hostname. Where a host is declared, and whether it is held, makes no difference. A host is here even if a value
 * only moved between two of its applications, since a confined token may see just one of them.
 */
export function* differingHosts(before: Catalog, after: Catalog): Steps<Difference<Member>[]> {
  const touched = touchedApplications(before, after);
  const names = yield* gathering(touched.before.concat(touched.after), ({ members }) =>
    members.map(({ hostname }) => hostKey(hostname)),
  );
  const differences = new Map<string, Difference<Member>>();
  for (const [count, name] of [...names].entries()) {
    const sides = { before: findHost(before, name)?.members ?? [], after: findHost(after, name)?.members ?? [] };
    if (!sameValue(sayings(sides.before), sayings(sides.after))) differences.set(name, sides);
    if (isPause(count)) yield;
  }
  return [...differences.keys()].sort().map((name) => differences.get(name) as Difference<Member>);
}

/** By id, then by environment: an application in another environment is another one. */
export function* differingApplications(before: Catalog, after: Catalog): Steps<Difference<ApplicationDeclaration>[]> {
  const touched = touchedApplications(before, after);
  const bySite = (applications: readonly Application[]): Map<string, ApplicationDeclaration[]> =>
    groupBy(
      applications.flatMap(({ declarations }) => declarations),
      ({ id, fields }) => `${id}\0${fields.environment ?? ''}`,
    );
  const said = (all: readonly ApplicationDeclaration[]): string[] =>
    distinct(all.map(({ fields }) => fieldsKey(fields)));
  const [were, are] = [bySite(touched.before), bySite(touched.after)];
  const differences: Difference<ApplicationDeclaration>[] = [];
  for (const [count, site] of distinct([...were.keys(), ...are.keys()])
    .sort()
    .entries()) {
    const sides = { before: were.get(site) ?? [], after: are.get(site) ?? [] };
    if (!sameValue(said(sides.before), said(sides.after))) differences.push(sides);
    if (isPause(count)) yield;
  }
  return differences;
}
