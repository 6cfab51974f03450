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
import { flatMapping, mapping, sorting, stepwise, type Steps } from './steps.js';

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
export const findingsOf = stepwise(function* (catalog: Catalog): Steps<readonly Finding[]> {
  yield* catalog.prepare();
  const sharedNames = catalog.sharedNames();
  const undeclared = catalog.undeclared().filter(({ machine }) => !machine.held);
  const findings = [
    ...catalog.syncFindings,
    ...(yield* flatMapping(catalog.states.values(), ({ faults }) => faults.map((fault) => fault.finding))),
    ...(yield* findingsWithNearNames(catalog.applications)),
    ...(yield* flatMapping(catalog.applications, addressFindings)),
    ...groupFindings(catalog),
    ...(yield* flatMapping(sharedNames, namesakeFindings)),
    ...duplicateFindings(yield* flatMapping(sharedNames, copiesAmong)),
    ...(yield* flatMapping(catalog.sharedIps(), sharedIpFindings)),
    ...(yield* mapping(undeclared, undeclaredFinding)),
    ...(yield* callFindings.steps(catalog)),
    ...(yield* breachesOf.steps(catalog)).map((breach) => breach.finding),
  ];
  return yield* sorting(findings, compareFindings);
});
