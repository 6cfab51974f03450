// What a token with `only` may see of one state.
import type { Only } from '../core/model/access.js';
import { finding, type Finding } from '../core/model/findings.js';
import { ownerOf } from './adopt.js';
import type { ApplicationDeclaration, HostDeclaration, StateMachine, DeclaredState } from './catalog.js';
import { distinct, groupBy } from './collections.js';
import { joinApplication } from './join.js';
import { Lookup } from './lookup.js';
import { declares, hostClues, machineClues } from './machines.js';
import { atOnce } from './steps.js';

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

/** An application without an environment belongs to all of them: their hosts join it. */
export function allowsApplication(only: Only, { fields }: ApplicationDeclaration): boolean {
  return allows(fields.environment === undefined ? { project: only.project } : only, fields);
}

/** A host inherits an environment only within its own state, so the state alone decides. */
function allowedHosts(only: Only, { applications, hosts }: DeclaredState): HostDeclaration[] {
  const certain = hosts.filter(({ fields }) => allows(only, fields));
  if (!only.environment) return certain;
  const declared = groupBy(applications, ({ id }) => id);
  const unplaced = hosts.filter(({ fields }) => fields.environment === undefined);
  const inheriting = [...groupBy(unplaced, ({ applicationId }) => applicationId)]
    .flatMap(([id, named]) => joinApplication(id, declared.get(id) ?? [], named).members)
    .filter(({ fields }) => allows(only, fields));
  return [...certain, ...inheriting.map(({ declaration }) => declaration)];
}

/** A machine belongs to whoever would adopt it, unless somebody else's host beside it declares it. */
function allowedMachines(only: Only, record: DeclaredState, shown: ReadonlySet<HostDeclaration>): StateMachine[] {
  const owned = record.machines.filter((each) => allows(only, ownerOf(each)));
  if (owned.length === 0) return owned;
  const added = record.hosts.filter((host) => !shown.has(host));
  const others = atOnce(new Lookup<HostDeclaration>(({ fields }) => hostClues(fields)).with({ removed: [], added }));
  return owned.filter(
    ({ machine }) =>
      !machineClues(machine).some((clue) => others.get(clue).some(({ fields }) => declares(fields, machine))),
  );
}

/** Undefined if nothing of the state is left. */
export function confineRecord(only: Only, record: DeclaredState): DeclaredState | undefined {
  const applications = record.applications.filter((each) => allowsApplication(only, each));
  const hosts = allowedHosts(only, record);
  const machines = allowedMachines(only, record, new Set(hosts));
  const read = new Set(
    [...record.applications, ...record.hosts].filter(({ held }) => !held).map(({ address }) => address),
  );
  const shown = new Set([...applications, ...hosts].filter(({ held }) => !held).map(({ address }) => address));
  const faults = record.faults.filter((fault) => {
    const { address = '' } = fault.finding;
    return read.has(address) ? shown.has(address) : allows(only, fault);
  });
  const isEmpty = [applications, hosts, machines, faults].every((items) => items.length === 0);
  return isEmpty ? undefined : { state: record.state, applications, hosts, machines, faults };
}

type Shown = (id: string) => DeclaredState | undefined;

export function confineSyncFindings(findings: readonly Finding[], shown: Shown): Finding[] {
  return distinct(
    findings.map((each) => {
      if (each.state === undefined) return each.code === 'source-unreachable' ? SOME_SOURCE_UNREACHABLE : undefined;
      const record = shown(each.state);
      if (!record || each.address === undefined) return record && each;
      return [...record.applications, ...record.hosts].some(({ address }) => address === each.address)
        ? each
        : undefined;
    }),
  );
}

export function confineIncomplete(ids: readonly string[], shown: Shown): string[] {
  const named = ids.filter((id) => shown(id));
  return named.length < ids.length ? [...named, OTHER_STATES] : named;
}
