// What Prometheus and Ansible would see change between two catalogs, of which one was built from the other.
import { Inventory } from '../../awx-inventory/inventory.js';
import type { Application, Catalog, Member } from '../../fleet/catalog.js';
import { distinct } from '../../fleet/collections.js';
import { findHost, type Host } from '../../fleet/hosts.js';
import { hostKey } from '../../core/model/declaration.js';
import { FIELDS } from '../../core/model/fields.js';
import { compareText } from '../../core/model/values.js';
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

export interface ChangedHost {
  readonly hostname: string;
  readonly changes: readonly {
    readonly field: string;
    readonly before: string | null;
    readonly after: string | null;
  }[];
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

const NAMES = ['project', 'service', 'application'];
const INHERITED = Object.keys(FIELDS.application).filter((name) => !NAMES.includes(name)) as (keyof Member['fields'])[];

const COMPARED: [field: string, read: (member: Member) => unknown][] = [
  ['ip', ({ ip }) => ip],
  ['status', ({ status }) => status],
  ['instance_id', ({ declaration }) => declaration.fields.instance_id],
  ['applications', ({ declaration }) => declaration.applicationId],
  ...INHERITED.map((name): (typeof COMPARED)[number] => [name, ({ fields }) => fields[name]]),
];

/** Every value that the host's members have, as one text. */
function valuesOf({ members }: Host, read: (member: Member) => unknown): string | null {
  const texts = distinct(members.flatMap(read)).map((value) =>
    typeof value === 'string' ? value : JSON.stringify(value),
  );
  return distinct(texts).sort(compareText).join(', ') || null;
}

function hostLine(host: Host): HostLine {
  const applications = distinct(host.members.map(({ declaration }) => declaration.applicationId));
  return { hostname: host.hostname, ip: valuesOf(host, ({ ip }) => ip), applications };
}

export function hostChanges(before: Catalog, after: Catalog): HostChanges {
  const touched = compare(before.applications, after.applications);
  const keys = [...touched.gained, ...touched.lost].flatMap(({ members }) =>
    members.map(({ hostname }) => hostKey(hostname)),
  );
  const result = { gained: [] as HostLine[], lost: [] as HostLine[], changed: [] as ChangedHost[] };
  for (const key of distinct(keys).sort(compareText)) {
    const [was, is] = [findHost(before, key), findHost(after, key)];
    if (is && !was) result.gained.push(hostLine(is));
    if (was && !is) result.lost.push(hostLine(was));
    if (!was || !is) continue;
    const fields = COMPARED.map(([field, read]) => ({ field, before: valuesOf(was, read), after: valuesOf(is, read) }));
    const changes = fields.filter((each) => each.before !== each.after);
    if (changes.length > 0) result.changed.push({ hostname: is.hostname, changes });
  }
  return result;
}

function targetsOf(catalog: Catalog, applications: readonly Application[]): TargetLine[] {
  return VIEW_NAMES.flatMap((view) => {
    const groupsOf = groupsByApplication(catalog, readSdQuery(view));
    return applications.flatMap((application) =>
      distinct(groupsOf(application).flatMap(({ targets }) => targets))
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
  const { gained, lost } = compare(before.applications, after.applications);
  // Only the default view lists a target once for each application. Elsewhere it stays, whoever labels it.
  const keyOf = ({ route, target, application }: TargetLine): string =>
    JSON.stringify([route, target, route === VIEW_PATHS.default && application]);
  return compare(targetsOf(before, lost), targetsOf(after, gained), keyOf);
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
