// The catalog itself, and the step from one to the next.
import { hostKey } from '../core/model/declaration.js';
import { compareFindings, type Finding } from '../core/model/findings.js';
import { canonicalIp } from '../core/model/formats.js';
import { NO_POLICY, type Policy } from '../core/model/policy.js';
import type { CatalogState, DiscoveryUpdate } from '../core/model/resources.js';
import { compareText } from '../core/model/values.js';
import type { Application, Catalog, Member, StateMachine, DeclaredState } from './catalog.js';
import { removeStates } from './hidden.js';
import { NO_INDEXES, updateIndexes, type Indexes } from './indexes.js';
import { readingState } from './read-state.js';
import { atOnce, type Steps } from './steps.js';

type Heading = Pick<DiscoveryUpdate, 'revision' | 'incomplete' | 'findings' | 'adopt_machines' | 'policy'>;

export class Snapshot implements Catalog {
  static readonly EMPTY = new Snapshot(
    { revision: '', incomplete: [], findings: [], adopt_machines: false },
    new Map(),
    NO_INDEXES,
  );

  readonly revision: string;
  readonly incomplete: readonly string[];
  readonly syncFindings: readonly Finding[];
  readonly applications: readonly Application[];
  readonly adopting: boolean;
  readonly policy: Policy;

  private constructor(
    heading: Heading,
    readonly states: ReadonlyMap<string, DeclaredState>,
    private readonly indexes: Indexes,
  ) {
    this.revision = heading.revision;
    this.incomplete = heading.incomplete.toSorted(compareText);
    this.syncFindings = heading.findings.toSorted(compareFindings);
    this.applications = indexes.applications;
    this.adopting = heading.adopt_machines;
    this.policy = heading.policy ?? NO_POLICY;
  }

  membersNamed(hostname: string): readonly Member[] {
    return this.indexes.membersByName.get(hostKey(hostname));
  }

  membersAt(ip: string): readonly Member[] {
    return this.indexes.membersByIp.get().get(canonicalIp(ip) ?? '');
  }

  sharedNames(): readonly (readonly Member[])[] {
    return this.indexes.membersByName.shared();
  }

  sharedIps(): readonly (readonly Member[])[] {
    return this.indexes.membersByIp.get().shared();
  }

  undeclared(): readonly StateMachine[] {
    return this.adopting ? [] : this.indexes.matches.get().machines.undeclared.items();
  }

  *prepare(): Steps<void> {
    yield* this.indexes.matches.steps();
    yield* this.indexes.membersByIp.steps();
  }

  /** Builds the next snapshot and leaves this one as it is. It pauses wherever a caller may let others run. */
  *advance(update: DiscoveryUpdate<CatalogState>): Steps<Snapshot> {
    const states = new Map(update.full ? [] : this.states);
    removeStates(states, update.removed);
    for (const state of update.states) states.set(state.id, yield* readingState(state));

    const base = update.full || update.adopt_machines !== this.adopting ? Snapshot.EMPTY : this;
    const change = { removed: notIn(states, base.states), added: notIn(base.states, states) };
    return new Snapshot(update, states, yield* updateIndexes(base.indexes, change, update));
  }
}

function notIn(others: Catalog['states'], states: Catalog['states']): DeclaredState[] {
  return [...states.values()].filter((record) => others.get(record.state.id) !== record);
}

/** The catalog after an update, in one go. */
export function buildCatalog(update: DiscoveryUpdate<CatalogState>, previous = Snapshot.EMPTY): Snapshot {
  return atOnce(previous.advance(update));
}
