// One application for each set of hosts that share metrics and groups.
import { hash } from 'node:crypto';
import { distinct, groupBy } from '../../fleet/collections.js';
import { labelKeyOf } from '../../fleet/filter.js';
import type { ApplicationFields, HostFields, TextMap } from '../../core/model/declaration.js';
import { FIELDS } from '../../core/model/fields.js';
import { defaultJob } from '../../core/model/formats.js';
import { textMap } from '../../core/model/read-fields.js';
import { compareText } from '../../core/model/values.js';
import { UsageError } from '../../core/model/errors.js';
import { bundlesOf, type Bundle } from './exporters.js';
import type { Addressing, Machine } from './machines.js';
import type { Notes } from './notes.js';
import { variableLabels } from './variables.js';

/** Each is a flag, and is otherwise taken from a target's label of that name. */
export const PLACE_FIELDS = ['project', 'service', 'environment', 'zone'] as const;

export type Choices = Partial<Record<(typeof PLACE_FIELDS)[number] | 'job', string>>;

type OwnFields = Pick<HostFields, 'hostname' | 'ip' | 'environment' | 'zone' | 'labels'>;

export interface ImportedApplication {
  /** Of both its Terraform resources. */
  readonly resource: string;
  readonly fields: ApplicationFields;
  /** Without what they inherit. */
  readonly hosts: readonly OwnFields[];
}

/** A machine in one application. */
interface Membership {
  readonly shared: Pick<ApplicationFields, 'project' | 'service' | 'accounts' | 'metrics' | 'scrape'>;
  readonly own: OwnFields;
  /** Equal for the members of one application. */
  readonly signature: string;
  readonly ownGroups: readonly string[];
}

const SUFFIX_LENGTH = 4;
const MAX_STEM_LENGTH = 40;

function sortedMap<Value>(entries: Iterable<readonly [string, Value]>): TextMap<Value> | undefined {
  return textMap([...entries].sort(([a], [b]) => compareText(a, b)));
}

/** Takes out of `labels` those that the fields then say. */
function takePlace(labels: Map<string, string>, choices: Choices): Choices {
  const place: Choices = {};
  for (const name of PLACE_FIELDS) {
    const label = labels.get(name);
    place[name] = choices[name] ?? (label?.trim() && !FIELDS.host.project.rule(label) ? label : undefined);
    if (label === place[name]) labels.delete(name);
  }
  return place;
}

/** Groups go in `accounts`: it is the one list whose items are groups by default. */
function accountsOf({ host }: Machine, notes: Notes): string[] | undefined {
  const accounts = (host?.groups ?? []).filter((group) => {
    const complaint = FIELDS.application.accounts.rule(group);
    if (complaint) notes.add('A group is left out: its name holds a comma', group);
    return !complaint;
  });
  return accounts.length > 0 ? accounts : undefined;
}

function membershipsOf(machine: Machine, addressing: Addressing, choices: Choices, notes: Notes): Membership[] {
  const { hostname, ip, host, sshAddress } = machine;
  const variables = host ? variableLabels(host, notes) : new Map<string, string>();
  const addressLabel = labelKeyOf(addressing.inventory);
  if (addressLabel && sshAddress) variables.set(addressLabel, sshAddress);
  const accounts = accountsOf(machine, notes);
  const bundles: Bundle[] = bundlesOf(machine, { address: addressing.sd, job: choices.job }, notes);
  if (bundles.length === 0) bundles.push({ labels: new Map(), exporters: new Map() });

  const repeats = new Map<string, number>();
  return bundles.map((bundle) => {
    const labels = new Map(bundle.labels);
    const { project, service = project, environment, zone } = takePlace(labels, choices);
    if (!project || !service)
      throw new UsageError(`the files do not say which project ${hostname} is in; give --project NAME`);
    for (const [name, value] of variables) {
      if ((bundle.labels.get(name) ?? value) === value) labels.set(name, value);
      else notes.add(`The variable ${name} is left out: a target's label of that name has another value`, hostname);
    }
    const exporters = [...bundle.exporters.values()];
    const metrics = sortedMap(exporters.map(({ key, port }) => [key, port]));
    const scrape = sortedMap(exporters.flatMap((each) => (each.scrape ? [[each.key, each.scrape] as const] : [])));
    const shared = { project, service, accounts, metrics, scrape };
    // A host is in an application once, so a second listing with other labels needs another.
    const text = JSON.stringify(shared);
    repeats.set(text, (repeats.get(text) ?? 0) + 1);
    const own = { hostname, ip, environment, zone, labels: sortedMap(labels) };
    return { shared, own, signature: `${text}${repeats.get(text)}`, ownGroups: host?.ownGroups ?? [] };
  });
}

/** What every host has goes on the application. */
function hoist(hosts: readonly OwnFields[]): { common: Omit<OwnFields, 'hostname' | 'ip'>; hosts: OwnFields[] } {
  const [first] = hosts;
  const agreed = (name: 'environment' | 'zone'): string | undefined =>
    hosts.every((host) => host[name] === first?.[name]) ? first?.[name] : undefined;
  const entries = Object.entries(first?.labels ?? {});
  const labels = textMap(entries.filter(([name, value]) => hosts.every((host) => host.labels?.[name] === value)));
  const common = { environment: agreed('environment'), zone: agreed('zone'), labels };
  return {
    common,
    hosts: hosts.map((host) => ({
      ...host,
      environment: common.environment ? undefined : host.environment,
      zone: common.zone ? undefined : host.zone,
      labels: textMap(Object.entries(host.labels ?? {}).filter(([name]) => labels?.[name] === undefined)),
    })),
  };
}

function stemOf({ shared, ownGroups }: Membership, label: string | undefined): string {
  const jobs = distinct(Object.keys(shared.metrics ?? {}).map(defaultJob));
  const stems = [[label ?? ''], ownGroups, jobs].map((words) =>
    words
      .slice(0, 2)
      .join('-')
      .match(/[\p{L}\p{N}]+/gu),
  );
  const stem = stems.find(Boolean)?.join('-') ?? 'hosts';
  return Array.from(stem).slice(0, MAX_STEM_LENGTH).join('');
}

function resourceName(application: string): string {
  const words = application.match(/[A-Za-z0-9]+/g) ?? [];
  return (words.length > 1 && /^[a-z]/i.test(words[0] ?? '') ? words : ['app', ...words]).join('_');
}

/**
 * A name ends in a hash of the content. So it differs from those of any other import, and from every group: under
 * `group_names=both` an application called `nginx` would add its hosts to that group.
 */
function applicationOf(members: readonly Membership[], taken: Set<string>): ImportedApplication {
  const first = members[0] as Membership;
  const { common, hosts } = hoist(members.map(({ own }) => own));
  const digest = hash('sha256', JSON.stringify([first.signature, common, hosts]));
  const stem = stemOf(first, common.labels?.application);
  for (let length = SUFFIX_LENGTH; ; length++) {
    const application = `${stem}-${digest.slice(0, length)}`;
    const resource = resourceName(application);
    if (taken.has(resource)) continue;
    taken.add(resource);
    const { project, service, ...rest } = first.shared;
    return { resource, fields: { project, service, application, ...common, ...rest }, hosts };
  }
}

export function gatherApplications(
  machines: readonly Machine[],
  addressing: Addressing,
  choices: Choices,
  notes: Notes,
): ImportedApplication[] {
  const memberships = machines.flatMap((machine) => membershipsOf(machine, addressing, choices, notes));
  const taken = new Set<string>();
  return [...groupBy(memberships, ({ signature }) => signature).values()]
    .map((members) => applicationOf(members, taken))
    .sort((a, b) => compareText(a.resource, b.resource));
}
