// An answer of `view=discovery` as a token with `only` sees it.
import type { Only } from '../core/model/access.js';
import { ApiError } from '../core/model/errors.js';
import type { Discovery, DiscoveryState, DiscoveryUpdate, HostVerdict, Verdict } from '../core/model/resources.js';
import type { Application, Catalog, DeclaredState, HostDeclaration } from './catalog.js';
import { gathered, memoise, remembered } from './collections.js';
import { confining, keyOfOnly } from './confine.js';
import { hiddenId } from './hidden.js';
import { candidatesIn } from './machines.js';
import { placeText } from './phrases.js';
import { confinePolicy } from './policy.js';
import { readingState } from './read-state.js';
import type { Steps } from './steps.js';
import { confineIncomplete, confineRecord, confineSyncFindings, declarationsIn } from './visibility.js';

/** For each `only`, the ids of the states that this process has let it see. */
const everShown = new Map<string, Set<string>>();

function reduceState(state: DiscoveryState, record: DeclaredState): DiscoveryState {
  const key = (address: string | undefined, held: boolean | undefined): string =>
    `${held ? 'held' : 'live'} ${address}`;
  const shown = new Set([
    ...declarationsIn(record).map(({ address, held }) => key(address, held)),
    ...record.faults.map(({ finding }) => key(finding.address, false)),
  ]);
  const resources = state.resources.filter(({ address, held }) => shown.has(key(address, held)));
  return { ...state, resources, machines: [...record.machines()] };
}

function told({ applicationId, state, address, held }: HostDeclaration, verdict: Verdict): HostVerdict {
  return { application: applicationId, state: state.id, address, held, verdict };
}

/** Only held and adopted hosts can give way. */
const mayGiveWay = ({ held, adopted }: HostDeclaration): boolean => held || adopted;
const keyOf = (host: HostDeclaration): string => `${host.held} ${placeText(host)}`;

const judgedIn = memoise(({ members }: Application) =>
  members.filter(({ verdict, declaration }) => verdict || mayGiveWay(declaration)),
);
const heldIn = memoise(({ hosts }: DeclaredState) => hosts.filter(mayGiveWay));

/** The reader joins only what it sees, so it is told what the whole fleet means for its hosts, and not why. */
function verdictsIn({ applications, states }: Catalog, adopting: boolean): HostVerdict[] {
  const records = [...states.values()];
  const judged = gathered(applications, judgedIn);
  const served = new Set(judged.map(({ declaration }) => keyOf(declaration)));
  const adoptable = adopting ? gathered(records, candidatesIn).map(({ host }) => host) : [];
  const replaced = [...gathered(records, heldIn), ...adoptable].filter((host) => !served.has(keyOf(host)));
  return [
    ...judged.flatMap(({ declaration, verdict }) => (verdict ? [told(declaration, verdict)] : [])),
    ...replaced.map((host) => told(host, 'replaced')),
  ];
}

/**
 * `catalog` is the server's own, unconfined. It gives the verdicts, and tells which of the states outside
 * an incremental answer may be named.
 *
 * A state that is gone, or has nothing left to show, must leave the reader's copy even if an earlier process showed
 * it. So one that is not known to have been shown is removed under its `hiddenId`, which names nothing.
 */
export function* confiningDiscovery(update: DiscoveryUpdate, only: Only, catalog: Catalog): Steps<Discovery> {
  if (catalog.revision !== update.revision)
    throw new ApiError(503, 'Not ready', 'The fleet is being joined. Ask again.');
  const confined = yield* confining(catalog, only);
  const known = update.full ? [] : confined.states;
  const records = new Map<string, DeclaredState | undefined>(known);
  const named = remembered(everShown, keyOfOnly(only), () => new Set<string>());
  for (const id of records.keys()) named.add(id);

  const states: DiscoveryState[] = [];
  const gone = [...update.removed];
  for (const state of update.states) {
    const record = confineRecord(only, yield* readingState(state));
    records.set(state.id, record);
    yield;
    if (record) {
      named.add(state.id);
      states.push(reduceState(state, record));
    } else if (!update.full) {
      gone.push(state.id);
    }
  }
  const shown = (id: string): DeclaredState | undefined => records.get(id);
  return {
    revision: update.revision,
    full: update.full,
    removed: gone.map((id) => (named.has(id) ? id : hiddenId(id))),
    states,
    findings: confineSyncFindings(update.findings, shown),
    incomplete: confineIncomplete(update.incomplete, shown),
    adopt_machines: update.adopt_machines,
    policy: update.policy && confinePolicy(update.policy, only),
    verdicts: verdictsIn(confined, update.adopt_machines),
  };
}
