// The catalog itself, and the step from one to the next.
import { hostKey } from '../core/model/declaration.js';
import { compareFindings, type Finding } from '../core/model/findings.js';
import { canonicalIp } from '../core/model/formats.js';
import type { DiscoveryUpdate } from '../core/model/resources.js';
import { compareText } from '../core/model/values.js';
import type { Application, Catalog, Member, StateMachine, DeclaredState } from './catalog.js';
import { removeStates } from './hidden.js';
import { completeIndexes, NO_INDEXES, updateIndexes, type Indexes } from './indexes.js';
import { readingState } from './read-state.js';
import { atOnce, type Steps } from './steps.js';

type Heading = Pick<DiscoveryUpdate, 'revision' | 'incomplete' | 'findings' | 'adopt_machines'>;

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
  private completing: Steps<Indexes> | undefined;

  private constructor(
    heading: Heading,
    readonly states: ReadonlyMap<string, DeclaredState>,
    private indexes: Indexes,
  ) {
    this.revision = heading.revision;
    this.incomplete = heading.incomplete.toSorted(compareText);
    this.syncFindings = heading.findings.toSorted(compareFindings);
    this.applications = indexes.applications;
    this.adopting = heading.adopt_machines;
  }

  membersNamed(hostname: string): readonly Member[] {
    return this.indexes.membersByName.get(hostKey(hostname));
  }

  membersAt(ip: string): readonly Member[] {
    return this.whole().membersByIp.get(canonicalIp(ip) ?? '');
  }

  sharedNames(): readonly (readonly Member[])[] {
    return this.indexes.membersByName.crowds();
  }

  sharedIps(): readonly (readonly Member[])[] {
    return this.whole().membersByIp.crowds();
  }

  undeclared(): readonly StateMachine[] {
    return this.adopting
      ? []
      : this.whole()
          .machines.strays.items()
          .map(({ of }) => of);
  }

  /** Builds the indexes that only findings need. Whoever needs them before that has ended finishes the same work. */
  *complete(): Steps<void> {
    while (this.indexes.partial) {
      const work = this.completing ?? completeIndexes(this.indexes, [...this.states.values()]);
      // Work that throws is not kept, so the next caller starts again and never takes empty indexes for whole ones.
      this.completing = undefined;
      const step = work.next();
      if (step.done) {
        this.indexes = step.value;
        return;
      }
      this.completing = work;
      yield;
    }
  }

  private whole(): Indexes {
    if (this.indexes.partial) atOnce(this.complete());
    return this.indexes;
  }

  /** Builds the next snapshot and leaves this one as it is. It pauses wherever a caller may let others run. */
  *advance(update: DiscoveryUpdate): Steps<Snapshot> {
    const states = new Map(update.full ? [] : this.states);
    removeStates(states, update.removed);
    for (const state of update.states) states.set(state.id, yield* readingState(state));

    const base = update.full || update.adopt_machines !== this.adopting ? Snapshot.EMPTY : this;
    yield* base.complete();
    const change = { removed: notIn(states, base.states), added: notIn(base.states, states) };
    return new Snapshot(update, states, yield* updateIndexes(base.indexes, change, update.adopt_machines));
  }
}

function notIn(others: Catalog['states'], states: Catalog['states']): DeclaredState[] {
  return [...states.values()].filter((record) => others.get(record.state.id) !== record);
}

/** The catalog after an update, in one go. */
export function buildCatalog(update: DiscoveryUpdate, previous = Snapshot.EMPTY): Snapshot {
  return atOnce(previous.advance(update));
}
