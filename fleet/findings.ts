import { compareFindings, finding, type Finding } from '../core/model/findings.js';
import { callFindings } from './calls/findings.js';
import type { Catalog, StateMachine } from './catalog.js';
import { memoise } from './collections.js';
import { groupFindings } from './group-findings.js';
import {
  addressFindings,
  copiesAmong,
  duplicateFindings,
  namesakeFindings,
  sharedIpFindings,
} from './host-findings.js';
import { findingsWithNearNames } from './misspelt.js';
import { breachesOf } from './policy.js';

const undeclaredFinding = memoise(({ state, machine }: StateMachine): Finding => {
  const called = [machine.name, machine.ips[0]].filter(Boolean).join(', ');
  return finding('machine-undeclared', {
    message: `No host declares the running machine ${machine.address}${called && ` (${called})`}, so nobody monitors it.`,
    fix: 'Declare a host with its instance_id, name or IP address, or serve with --adopt-machines.',
    state: state.id,
    address: machine.address,
  });
});

/**
 * The sync's findings and those that follow from the catalog, errors first. Each part is remembered with the object
 * that it is about, so after a change only that object is looked at again.
 */
export const findingsOf = memoise((catalog: Catalog): readonly Finding[] => {
  const sharedNames = catalog.sharedNames();
  const undeclared = catalog.undeclared().filter(({ machine }) => !machine.held);
  return [
    ...catalog.syncFindings,
    ...[...catalog.states.values()].flatMap(({ faults }) => faults.map((fault) => fault.finding)),
    ...findingsWithNearNames(catalog.applications),
    ...catalog.applications.flatMap(addressFindings),
    ...groupFindings(catalog),
    ...sharedNames.flatMap(namesakeFindings),
    ...duplicateFindings(sharedNames.flatMap(copiesAmong)),
    ...catalog.sharedIps().flatMap(sharedIpFindings),
    ...undeclared.map(undeclaredFinding),
    ...callFindings(catalog),
    ...breachesOf(catalog).map((breach) => breach.finding),
  ].sort(compareFindings);
});
