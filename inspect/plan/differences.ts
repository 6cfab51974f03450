// What Prometheus and Ansible would see change between two catalogs, of which one was built from the other.
import { Inventory } from '../../awx-inventory/inventory.js';
import type { Application, Catalog, Member } from '../../fleet/catalog.js';
import { distinct, groupBy } from '../../fleet/collections.js';
import {
  differingHosts,
  factsOf,
  fieldChanges,
  touchedApplications,
  valueOf,
  type Facts,
} from '../../fleet/changes.js';
import { atOnce } from '../../fleet/steps.js';
import { applicationId } from '../../core/model/declaration.js';
import type { FieldValue } from '../../core/model/journal.js';
import { compareText, isObject } from '../../core/model/values.js';
import { readSdQuery, VIEW_NAMES, VIEW_PATHS } from '../../http-sd/query.js';
import { groupsByApplication } from '../../http-sd/targets.js';

export interface GainsAndLosses<Item> {
  readonly gained: readonly Item[];
  readonly lost: readonly Item[];
}

export interface HostLine {
  readonly hostname: string;
  readonly ip: string | null;
  readonly applications: readonly string[];
}

interface Sides {
  readonly before: string | null;
  readonly after: string | null;
}

type KeyChange = Sides & { readonly key: string };

export interface ChangedHost {
  readonly hostname: string;
  /** A map also has the `keys` that differ. */
  readonly changes: readonly (Sides & { readonly field: string; readonly keys?: readonly KeyChange[] })[];
}

export interface HostChanges extends GainsAndLosses<HostLine> {
  readonly changed: readonly ChangedHost[];
}

export interface TargetLine {
  readonly route: string;
  readonly target: string;
  readonly application: string;
}

export interface GroupChanges extends GainsAndLosses<string> {
  /** Of every group whose hosts change, new and lost groups included. */
  readonly members: readonly (GainsAndLosses<string> & { readonly group: string })[];
}

function compare<Item>(
  before: readonly Item[],
  after: readonly Item[],
  keyOf: (item: Item) => unknown = (item) => item,
): GainsAndLosses<Item> {
  const [had, has] = [new Set(before.map(keyOf)), new Set(after.map(keyOf))];
  return {
    gained: after.filter((item) => !had.has(keyOf(item))),
    lost: before.filter((item) => !has.has(keyOf(item))),
  };
}

/** Every value, as one text. */
function textOf(value: FieldValue): string | null {
  const texts = [value ?? []].flat().map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
  return texts.sort(compareText).join(', ') || null;
}

/** A host with several applications has a map from each. Undefined if no key tells the two sides apart. */
function changedKeys(before: FieldValue, after: FieldValue): KeyChange[] | undefined {
  const byKey = (value: unknown): Map<string, [string, unknown][]> =>
    groupBy(
      [value]
        .flat()
        .filter(isObject)
        .flatMap((map) => Object.entries(map)),
      ([key]) => key,
    );
  const text = (entries: [string, unknown][] | undefined): string | null =>
    entries
      ? distinct(entries.map(([, item]) => (typeof item === 'string' && item) || JSON.stringify(item)))
          .sort(compareText)
          .join(', ')
      : null;
  const [were, are] = [byKey(before), byKey(after)];
  const changes = distinct([...were.keys(), ...are.keys()])
    .sort(compareText)
    .map((key) => ({ key, before: text(were.get(key)), after: text(are.get(key)) }))
    .filter((change) => change.before !== change.after);
  return changes.length > 0 ? changes : undefined;
}

function hostLine(facts: readonly Facts[], hostname: string): HostLine {
  return { hostname, ip: textOf(valueOf(facts, 'ip')), applications: distinct(facts.map(applicationId)) };
}

export function hostChanges(before: Catalog, after: Catalog): HostChanges {
  const result = { gained: [] as HostLine[], lost: [] as HostLine[], changed: [] as ChangedHost[] };
  for (const members of atOnce(differingHosts(before, after))) {
    const [was, is] = [
      members.before.map((each) => factsOf(each, before)),
      members.after.map((each) => factsOf(each, after)),
    ];
    const { hostname } = (members.after[0] ?? members.before[0]) as Member;
    const changes = fieldChanges({ before: was, after: is }).map(({ field, ...values }) => ({
      field,
      before: textOf(values.before),
      after: textOf(values.after),
      keys: changedKeys(values.before, values.after),
    }));
    if (was.length === 0) result.gained.push(hostLine(is, hostname));
    else if (is.length === 0) result.lost.push(hostLine(was, hostname));
    else if (changes.length > 0) result.changed.push({ hostname, changes });
  }
  return result;
}

function targetsOf(applications: readonly Application[]): TargetLine[] {
  return VIEW_NAMES.flatMap((view) => {
    const groupsOf = groupsByApplication(readSdQuery(view));
    return applications.flatMap((application) =>
      distinct(atOnce(groupsOf(application)).flatMap(({ targets }) => targets))
        .sort(compareText)
        .map((target) => ({
          route: VIEW_PATHS[view],
          target,
          application: application.id,
        })),
    );
  });
}

export function targetChanges(before: Catalog, after: Catalog): GainsAndLosses<TargetLine> {
  const touched = touchedApplications(before, after);
  // Only the default view lists a target once for each application. Elsewhere it stays, whoever labels it.
  const keyOf = ({ route, target, application }: TargetLine): string =>
    JSON.stringify([route, target, route === VIEW_PATHS.default && application]);
  return compare(targetsOf(touched.before), targetsOf(touched.after), keyOf);
}

function groupsOf(catalog: Catalog): Map<string, readonly string[]> {
  return new Map([...new Inventory(catalog).groups()].map(({ name, hosts }) => [name, hosts]));
}

export function groupChanges(before: Catalog, after: Catalog): GroupChanges {
  const [were, are] = [groupsOf(before), groupsOf(after)];
  const members = distinct([...were.keys(), ...are.keys()])
    .sort(compareText)
    .map((group) => ({ group, ...compare(were.get(group) ?? [], are.get(group) ?? []) }))
    .filter(({ gained, lost }) => gained.length + lost.length > 0);
  return { ...compare([...were.keys()], [...are.keys()]), members };
}
