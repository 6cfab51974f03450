// A plan, laid over the live fleet.
import type { Catalog, DeclaredState } from '../../fleet/catalog.js';
import { groupBy } from '../../fleet/collections.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import type { Finding, FindingCode } from '../../core/model/findings.js';
import type { Discovery } from '../../core/model/resources.js';
import type { MachineSettings } from '../../terraboard-api/state/machines.js';
import { blindSpots } from '../absence.js';
import { allFindings } from '../findings.js';
import { groupChanges, hostChanges, targetChanges } from './differences.js';
import type { GainsAndLosses, GroupChanges, HostChanges, TargetLine } from './differences.js';
import { plannedState, type Plan, type PlannedPlace } from './planned-state.js';
import { plannedRuns, type PlannedAutomation, type PlannedRuns } from './runs.js';
import { hideStandIns, unknownsIn, type Unknown } from './unknowns.js';

export interface Preview {
  readonly state: string;
  readonly hosts: HostChanges;
  readonly targets: GainsAndLosses<TargetLine>;
  readonly groups: GroupChanges;
  readonly automations: readonly PlannedRuns[];
  /** Those that the plan brings. Only an error among these fails the check. */
  readonly findings: readonly Finding[];
  /** New too, unless the unknown values turn out well. */
  readonly uncertain: readonly Finding[];
  readonly resolved: readonly Finding[];
  readonly unknown: readonly Unknown[];
  readonly notes: readonly string[];
}

/** A declaration can have several of these, and only the message tells them apart. */
const REPEATABLE: readonly FindingCode[] = ['invalid-field', 'unknown-field', 'port-conflict', 'name-collision'];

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

/**
 * Tells the findings that an unknown value may yet make go away. An open host can change only its own join and whether
 * an application is used; an open application can change any host's.
 */
function hingesOnUnknown(
  planned: DeclaredState | undefined,
  unknown: readonly Unknown[],
): (finding: Finding) => boolean {
  const open = (names: readonly string[]): Set<string | undefined> =>
    new Set(unknown.filter(({ fields }) => fields.some((name) => names.includes(name))).map(({ address }) => address));
  const unplaced = open(['project', 'service', 'application', 'environment', 'zone']);
  const unmatched = open(['hostname', 'ip', 'instance_id']);
  const anyApplication = !!planned?.applications.some(({ address }) => unplaced.has(address));
  return ({ code, state, address }) => {
    const isOwn = state === planned?.state.id;
    if (code === 'machine-undeclared') return isOwn && unmatched.size > 0;
    if (code === 'application-unused') return unplaced.size > 0;
    if (code !== 'application-missing' && code !== 'application-ambiguous') return false;
    return anyApplication || (isOwn && unplaced.has(address));
  };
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
  const fresh = beyond(allFindings(after), allFindings(before));
  const isOpen = hingesOnUnknown(after.states.get(place.state.id), unknown);
  return withoutStandIns({
    state: place.state.id,
    hosts: hostChanges(before, afterNewIps),
    targets: targetChanges(before, after),
    groups: groupChanges(before, after),
    automations: plannedRuns({ before, after, afterNewIps, state: place.state.id, unknown }, automations),
    findings: fresh.filter((each) => !isOpen(each)),
    uncertain: [...fresh.filter(isOpen), ...beyond(allFindings(afterNewIps), allFindings(after))],
    resolved: beyond(allFindings(before), allFindings(after)),
    unknown,
    notes: [...place.notes, ...blindSpots(before)],
  });
}
