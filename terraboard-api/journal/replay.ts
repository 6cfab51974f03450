// Works out the events, by replaying the journal a step at a time. The live catalog skips revisions, so it is only where
// the replay starts: a fleet that is built from it shares all that did not change, and a second whole one would double
// the memory. Every replica does this, and the first to finish a step stores it.
import { revisionNumber } from '../../core/model/resources.js';
import type { Catalog } from '../../fleet/catalog.js';
import { Snapshot } from '../../fleet/snapshot.js';
import { inTurns } from '../../fleet/steps.js';
import type { Store } from '../store/store.js';
import type { Remote } from '../threads.js';
import { eventRows } from './happenings.js';
import type { Move } from './revisions.js';
import type { EventRow, Step } from './steps.js';
import { updateOf } from './update.js';

/** A change of every host must keep neither this thread nor the store's commits waiting. */
const ROWS_PER_PART = 1000;

export class Replay {
  /** The fleet at which the last step ended. */
  private known: Snapshot | undefined;
  private rewritten: number | undefined;

  constructor(
    private readonly store: Remote<Store>,
    private readonly signal?: AbortSignal,
  ) {}

  /** Resolves once the store has the events up to this catalog's revision. Call it once at a time. */
  async catchUp(live: Snapshot): Promise<void> {
    for (let step = await this.store.nextStep(live.revision); step; step = await this.store.nextStep(live.revision)) {
      this.signal?.throwIfAborted();
      if (step.rewritten !== this.rewritten) this.known = undefined;
      this.rewritten = step.rewritten;
      await this.save(step, await this.eventsOf(step, live));
    }
    this.known = live;
  }

  private async save({ replayed, rewritten, to }: Step, events: readonly EventRow[]): Promise<void> {
    for (let position = 0, isLast = false; !isLast; position += ROWS_PER_PART) {
      const rows = events.slice(position, position + ROWS_PER_PART);
      isLast = position + ROWS_PER_PART >= events.length;
      await this.store.storeStep({ replayed, rewritten, to, rows, position, isLast });
    }
  }

  private async eventsOf(step: Step, live: Snapshot): Promise<EventRow[]> {
    const reuse = this.known?.revision === step.from ? this.known : undefined;
    const before = step.from === '' ? Snapshot.EMPTY : (reuse ?? (await this.fleetAt(step.from, live)));
    const after = step.to === live.revision ? live : await this.fleetAt(step.to, step.from === '' ? live : before);
    this.known = after;

    const { toBaseline } = step;
    const middle = toBaseline ? await this.moved(after, toBaseline, '') : before;
    // A first fleet has nothing that its baseline could change.
    const ofBaseline = before.states.size > 0 ? await this.between(before, middle, step, true) : [];
    return ofBaseline.concat(await this.between(middle, after, step, false));
  }

  private async between(before: Catalog, after: Catalog, step: Step, isBaseline: boolean): Promise<EventRow[]> {
    return before === after ? [] : inTurns(eventRows({ before, after }, step, isBaseline), this.signal);
  }

  private async fleetAt(revision: string, from: Snapshot): Promise<Snapshot> {
    const move = await this.store.readMove(revisionNumber(from.revision), revisionNumber(revision));
    return this.moved(from, move, revision);
  }

  /** Events depend on neither findings nor incomplete states. */
  private async moved(from: Snapshot, move: Move, revision: string): Promise<Snapshot> {
    if (revision === '' && move.ids.length === 0) return from;
    return inTurns(from.advance({ ...updateOf(move), revision, findings: [], incomplete: [] }), this.signal);
  }
}
