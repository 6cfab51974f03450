// What a token with `only` may see of one state.
import type { Only } from '../core/model/access.js';
import { finding, type Finding } from '../core/model/findings.js';
import type { Machine } from '../core/model/resources.js';
import { withHosts } from './adopt.js';
import type { DeclaredState, Place } from './catalog.js';
import { distinct } from './collections.js';
import { declaredAmong } from './machines.js';

/** Stands for the incomplete states that the reader may not see. They could hold its hosts, so they still count. */
const OTHER_STATES = '(a state that this token cannot see)';

const SOME_SOURCE_UNREACHABLE = finding('source-unreachable', {
  message: 'A source cannot be listed, so what it declares may be out of date.',
  fix: 'Ask whoever runs Kabang: this token may not see which source it is.',
});

interface Owner {
  readonly project?: string | undefined;
  readonly environment?: string | undefined;
}

export function allows(only: Only, { project, environment }: Owner): boolean {
  const within = (allowed: readonly string[] | undefined, value: string | undefined): boolean =>
    !allowed || (value !== undefined && allowed.some((each) => each.normalize('NFC') === value));
  return within(only.project, project) && within(only.environment, environment);
}

/** An application or a group without an environment belongs to all of them: their hosts join it. */
export function allowsApplication(only: Only, { fields }: { readonly fields: Owner }): boolean {
  return allows(fields.environment === undefined ? { project: only.project } : only, fields);
}

/** A machine belongs to whoever would adopt it, unless somebody else's host beside it declares it. */
function allowedMachines(only: Only, record: DeclaredState): Machine[] {
  const owned = withHosts(record, record.machines()).filter(({ host }) => allows(only, host.fields));
  if (owned.length === 0) return [];
  const isOthers = declaredAmong(record.hosts.filter(({ fields }) => !allows(only, fields)));
  return owned.map(({ machine }) => machine).filter((machine) => !isOthers(machine));
}

export function declarationsIn(record: Pick<DeclaredState, 'applications' | 'hosts' | 'groups'>): Place[] {
  return [...record.applications, ...record.hosts, ...record.groups];
}

/** Undefined if nothing of the state is left. */
export function confineRecord(only: Only, record: DeclaredState): DeclaredState | undefined {
  const applications = record.applications.filter((each) => allowsApplication(only, each));
  const hosts = record.hosts.filter(({ fields }) => allows(only, fields));
  const groups = record.groups.filter((each) => allowsApplication(only, each));
  const machines = allowedMachines(only, record);
  const read = new Set(
    declarationsIn(record)
      .filter(({ held }) => !held)
      .map(({ address }) => address),
  );
  const shown = new Set(
    declarationsIn({ applications, hosts, groups })
      .filter(({ held }) => !held)
      .map(({ address }) => address),
  );
  const faults = record.faults.filter((fault) => {
    const { address = '' } = fault.finding;
    return read.has(address) ? shown.has(address) : allows(only, fault);
  });
  const isEmpty = [applications, hosts, groups, machines, faults].every((items) => items.length === 0);
  return isEmpty ? undefined : { state: record.state, applications, hosts, groups, machines: () => machines, faults };
}

type Shown = (id: string) => DeclaredState | undefined;

export function confineSyncFindings(findings: readonly Finding[], shown: Shown): Finding[] {
  return distinct(
    findings.map((each) => {
      if (each.state === undefined) return each.code === 'source-unreachable' ? SOME_SOURCE_UNREACHABLE : undefined;
      const record = shown(each.state);
      if (!record || each.address === undefined) return record && each;
      return declarationsIn(record).some(({ address }) => address === each.address) ? each : undefined;
    }),
  );
}

export function confineIncomplete(ids: readonly string[], shown: Shown): string[] {
  const named = ids.filter((id) => shown(id));
  return named.length < ids.length ? [...named, OTHER_STATES] : named;
}
