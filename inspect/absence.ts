// Why the fleet has no host of some name or IP address.
import { withHosts } from '../fleet/adopt.js';
import type { Catalog, StateMachine } from '../fleet/catalog.js';
import { distinct } from '../fleet/collections.js';
import { hostKeysOf } from '../fleet/hosts.js';
import { declares } from '../fleet/machines.js';
import { incompleteText, placeText } from '../fleet/phrases.js';
import { atOnce, flatMapping, type Steps } from '../fleet/steps.js';
import { hostKey } from '../core/model/declaration.js';
import { canonicalIp } from '../core/model/formats.js';
import type { Machine } from '../core/model/resources.js';
import { compareText } from '../core/model/values.js';
import { faultsOfHost } from './findings.js';
import { nearNames } from '../fleet/near.js';

const MOST_REASONS = 10;

export interface Absence {
  /** Sentences, the most telling first. */
  readonly reasons: readonly string[];
  /** Hostnames that may have been meant. */
  readonly near: readonly string[];
}

function machineReason(catalog: Catalog, each: StateMachine): string {
  const { state, machine } = each;
  const subject = `It is the machine ${placeText({ state, address: machine.address })}`;
  for (const { members } of catalog.applications) {
    const member = members.find(({ declaration: host }) =>
      host.adopted ? host.state === state && host.address === machine.address : declares(host, each),
    );
    if (member) return `${subject}, which is published as the host ${member.hostname}.`;
  }
  if (!machine.running) return `${subject}, which is not running and which no host declares.`;
  return `${subject}, which no host declares. Declare one, or serve with --adopt-machines.`;
}

function* machinesCalled(catalog: Catalog, nameOrIp: string): Steps<StateMachine[]> {
  const ip = canonicalIp(nameOrIp);
  const key = hostKey(nameOrIp);
  const isCalled = ({ ips, name }: Machine): boolean =>
    ip ? ips.some((each) => canonicalIp(each) === ip) : name?.toLowerCase() === key;
  const called = yield* flatMapping(catalog.states.values(), (record) =>
    withHosts(record, [...record.machines()].filter(isCalled)),
  );
  return called.sort((a, b) => compareText(a.state.id, b.state.id));
}

/** What keeps Kabang from seeing the whole fleet as it is now. */
export function blindSpots({ syncFindings, incomplete }: Catalog): string[] {
  const unread = incomplete.length > 0 ? [`Hosts may be missing: ${incompleteText(incomplete)}.`] : [];
  return [...syncFindings.filter(({ severity }) => severity === 'error').map(({ message }) => message), ...unread];
}

/** What the states themselves say of a name that is not a host. */
export function* findingTraces(catalog: Catalog, nameOrIp: string): Steps<string[]> {
  const refused = faultsOfHost(catalog, nameOrIp)
    .filter(({ code }) => code === 'invalid-field')
    .map(({ address, state, message }) => `${address} in ${state} declares it, but is invalid: ${message}.`);
  const machines = (yield* machinesCalled(catalog, nameOrIp)).slice(0, MOST_REASONS);
  return [...refused, ...machines.map((each) => machineReason(catalog, each))].slice(0, MOST_REASONS);
}

export function nearHosts(catalog: Catalog, nameOrIp: string): string[] {
  const keys = canonicalIp(nameOrIp) ? [] : nearNames(nameOrIp, hostKeysOf(catalog));
  return distinct(
    keys.map(
      (key) =>
        catalog
          .membersNamed(key)
          .map(({ hostname }) => hostname)
          .sort(compareText)[0],
    ),
  );
}

export function explainAbsence(catalog: Catalog, nameOrIp: string): Absence {
  return atOnce(explainingAbsence(catalog, nameOrIp));
}

export function* explainingAbsence(catalog: Catalog, nameOrIp: string): Steps<Absence> {
  yield* hostKeysOf.steps(catalog);
  const traces = [
    ...(yield* findingTraces(catalog, nameOrIp)),
    ...catalog.applications
      .filter(({ id }) => id.endsWith(`/${nameOrIp}`))
      .map(({ id }) => `It is the name of an application: ask for ${id}.`),
  ];
  const nowhere = `No state that Kabang reads declares it (${catalog.states.size} read).`;
  return {
    reasons: (traces.length > 0 ? traces : [nowhere, ...blindSpots(catalog)]).slice(0, MOST_REASONS),
    near: nearHosts(catalog, nameOrIp),
  };
}
