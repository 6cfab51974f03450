// A plan, laid over the live fleet.
import type { Catalog } from '../../fleet/catalog.js';
import { groupBy } from '../../fleet/collections.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import { compareFindings, type Finding, type FindingCode } from '../../core/model/findings.js';
import type { Discovery } from '../../core/model/resources.js';
import type { MachineSettings } from '../../terraboard-api/state/machines.js';
import { blindSpots } from '../absence.js';
import { allFindings } from '../findings.js';
import { groupChanges, hostChanges, targetChanges } from './differences.js';
import type { GainsAndLosses, GroupChanges, HostChanges, TargetLine } from './differences.js';
import { hingesOnUnknown } from './doubts.js';
import { harmsOf } from './harms.js';
import { plannedState, type Plan, type PlannedPlace } from './planned-state.js';
import { plannedRuns, type PlannedAutomation, type PlannedRuns } from './runs.js';
import { hideStandIns, unknownsIn, type Unknown } from './unknowns.js';

export interface Preview {
  readonly state: string;
  readonly hosts: HostChanges;
  readonly targets: GainsAndLosses<TargetLine>;
  readonly groups: GroupChanges;
  readonly automations: readonly PlannedRuns[];
  /** Those that the plan brings. */
  readonly findings: readonly Finding[];
  /** New too, unless the unknown values turn out well. */
  readonly uncertain: readonly Finding[];
  readonly resolved: readonly Finding[];
  readonly unknown: readonly Unknown[];
  readonly notes: readonly string[];
}

/** A declaration can have several of these, and only the message tells them apart. */
const REPEATABLE: readonly FindingCode[] = [
  'invalid-field',
  'unknown-field',
  'port-conflict',
  'name-collision',
  'policy-breach',
  'policy-warning',
  'call-crosses-production',
  'port-undeclared',
];

function byPlace({ code, state, address, message }: Finding): string {
  return JSON.stringify([code, state, address, (REPEATABLE.includes(code) || address === undefined) && message]);
}

function byWords({ code, state, message }: Finding): string {
  return JSON.stringify([code, state, message]);
}

/** The findings that are not among `known`. One stays the same if only its wording changes, or its resource moves. */
function beyond(findings: readonly Finding[], known: readonly Finding[]): Finding[] {
  const [places, knownPlaces] = [new Set(findings.map(byPlace)), new Set(known.map(byPlace))];
  const moved = groupBy(
    known.filter((each) => !places.has(byPlace(each))),
    byWords,
  );
  return findings.filter((each) => !knownPlaces.has(byPlace(each)) && !moved.get(byWords(each))?.pop());
}

function withoutStandIns(preview: Preview): Preview {
  return JSON.parse(hideStandIns(JSON.stringify(preview))) as Preview;
}

export function previewPlan(
  fleet: Discovery,
  plan: Plan,
  place: PlannedPlace,
  machineSettings?: MachineSettings,
  automations: readonly PlannedAutomation[] = [],
): Preview {
  const before = buildCatalog(fleet);
  const overlay = (ipsChange: boolean): Catalog => {
    const states = [plannedState(place.state, plan, { machineSettings, ipsChange })];
    return buildCatalog({ ...fleet, full: false, states }, before);
  };
  const after = overlay(false);
  const afterNewIps = overlay(true);

  const unknown = unknownsIn(plan.after);
  const harms = harmsOf(before, after);
  const fresh = [...beyond(allFindings(after), allFindings(before)), ...harms.map(({ finding }) => finding)].sort(
    compareFindings,
  );
  const isOpen = hingesOnUnknown({ before, after }, place.state.id, unknown, harms);
  return withoutStandIns({
    state: place.state.id,
    hosts: hostChanges(before, afterNewIps),
    targets: targetChanges(before, after),
    groups: groupChanges(before, after),
    automations: plannedRuns({ before, after, afterNewIps, state: place.state.id, unknown }, automations),
    findings: fresh.filter((each) => !isOpen(each)),
    uncertain: [
      ...fresh.filter(isOpen),
      ...beyond(allFindings(afterNewIps), allFindings(after)),
      ...harmsOf(after, afterNewIps).map(({ finding }) => finding),
    ],
    resolved: beyond(allFindings(before), allFindings(after)),
    unknown,
    notes: [...place.notes, ...blindSpots(before)],
  });
}
