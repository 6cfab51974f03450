// Each machine's place in applications: one, unless its exporters have different labels.
import { distinct, groupBy } from '../../fleet/collections.js';
import type { ApplicationFields, HostFields, TextMap } from '../../core/model/declaration.js';
import { UsageError } from '../../core/model/errors.js';
import { defaultJob } from '../../core/model/formats.js';
import { textMap } from '../../core/model/read-fields.js';
import { compareText } from '../../core/model/values.js';
import type { SecretTest } from '../files/secrets.js';
import { checkSources, mappedPlace, takePlace, type Choices, type Place } from './choices.js';
import { bundlesOf, type Bundle } from './exporters.js';
import { scrapeAddress, type Machine } from './machines.js';
import { roleOf } from './names.js';
import type { Notes } from './notes.js';

export type OwnFields = Pick<HostFields, 'hostname' | 'ip' | 'environment' | 'zone' | 'labels' | 'groups' | 'vars'>;

/** A machine in one application. */
export interface Membership {
  /** `application` is the name that it would like. */
  readonly shared: Pick<ApplicationFields, 'project' | 'service' | 'application' | 'metrics' | 'scrape'>;
  readonly own: OwnFields;
  /** Equal for the members of one application. */
  readonly signature: string;
  readonly jobs: readonly string[];
  /** Whether this is the declaration that carries the machine's groups and variables. */
  readonly isMain: boolean;
}

export interface Surroundings {
  readonly choices: Choices;
  readonly isSecret: SecretTest;
  /** Whether Kabang can serve a group of this name. */
  readonly isServed: (group: string) => boolean;
  readonly notes: Notes;
}

function sortedMap<Value>(entries: Iterable<readonly [string, Value]>): TextMap<Value> | undefined {
  return textMap([...entries].sort(([a], [b]) => compareText(a, b)));
}

function jobsOf({ exporters }: Bundle): string[] {
  return distinct([...exporters.values()].map(({ key, scrape }) => scrape?.job ?? defaultJob(key)));
}

function counter(items: readonly string[]): (item: string | undefined) => number {
  const same = groupBy(items, (item) => item);
  return (item) => same.get(item ?? '')?.length ?? items.length + 1;
}

export function gatherMemberships(machines: readonly Machine[], surroundings: Surroundings): Membership[] {
  const { choices, isSecret, isServed, notes } = surroundings;
  checkSources(machines, choices);
  const settings = { address: scrapeAddress(machines), job: choices.job };
  const bundled = machines.map((machine) => ({ machine, bundles: bundlesOf(machine, settings, notes) }));
  const withJob = counter(bundled.flatMap(({ bundles }) => bundles.flatMap(jobsOf)));
  const inGroup = counter(machines.flatMap(({ host }) => host?.ownGroups ?? []));
  const hostCount = machines.filter(({ host }) => host).length;

  return bundled.flatMap(({ machine, bundles }) => {
    const { hostname, ip, host } = machine;
    const mapped = mappedPlace(machine, choices, isSecret);
    const parts = (bundles.length > 0 ? bundles : [{ labels: new Map(), exporters: new Map() }])
      .map((bundle: Bundle) => ({
        bundle,
        jobs: jobsOf(bundle).sort((a, b) => withJob(a) - withJob(b) || compareText(a, b)),
      }))
      .sort((a, b) => withJob(a.jobs[0]) - withJob(b.jobs[0]));

    const repeats = new Map<string, number>();
    return parts.map(({ bundle, jobs }, at): Membership => {
      const labels = new Map(bundle.labels);
      const place = takePlace(labels, mapped, choices);
      const { project, service = project, environment, zone, application } = place;
      for (const [field, value] of Object.entries(mapped)) {
        if (value && value !== place[field as keyof Place])
          notes.add(`--map finds several values for ${field}, and each target's own label wins`, hostname);
      }
      if (!project || !service)
        throw new UsageError(`the files do not say which project ${hostname} is in; give --project NAME`);
      const groups = at === 0 ? (host?.ownGroups.filter(isServed) ?? []) : [];
      const isVague = (group: string): boolean => inGroup(group) === hostCount || [environment, zone].includes(group);
      const exporters = [...bundle.exporters.values()];
      const shared = {
        project,
        service,
        application: application ?? roleOf({ groups, jobs, isVague }),
        metrics: sortedMap(exporters.map(({ key, port }) => [key, port])),
        scrape: sortedMap(exporters.flatMap((each) => (each.scrape ? [[each.key, each.scrape] as const] : []))),
      };
      // A host is in an application once, so a second listing with other labels needs another.
      const text = JSON.stringify(shared);
      repeats.set(text, (repeats.get(text) ?? 0) + 1);
      const own = { hostname, ip, environment, zone, labels: sortedMap(labels), groups };
      return { shared, own, signature: `${text}${repeats.get(text)}`, jobs, isMain: at === 0 };
    });
  });
}
