// The fleet at a past time: the same catalog, built by the same functions, from the journal's rows.
import type { Policy } from '../../core/model/policy.js';
import { revisionNumber } from '../../core/model/resources.js';
import type { Catalog } from '../../fleet/catalog.js';
import { buildCatalog, type Snapshot } from '../../fleet/snapshot.js';
import type { StateRecord } from '../store/records.js';
import type { ReadSnapshot } from '../store/snapshot.js';
import type { Db } from '../store/tables.js';
import { discoveryOf } from '../sync/discovery.js';
import { requireReady } from '../sync/readiness.js';
import { readMove, requireRevisionAt, revisionText, settingAt } from './revisions.js';
import { findRevision, statesBetween, type Move } from './revisions.js';
import { progressOf } from './steps.js';
import { updateOf } from './update.js';

interface Known {
  catalog: Snapshot;
  states: Map<string, { record: StateRecord }>;
  rewritten: number;
}

function moved(from: Known | undefined, move: Move, revision: string, policy?: Policy): Omit<Known, 'rewritten'> {
  const states = new Map(from?.states);
  for (const id of move.ids) states.delete(id);
  for (const { record } of move.states) states.set(record.id, { record });
  const sources = new Map(move.sources.map((record) => [record.name, { record }]));
  const records = { states, sources, adoptMachines: move.adoptMachines, policy };
  const heading = discoveryOf(records, { revision, full: false, states: [], removed: [] });
  return { states, catalog: buildCatalog({ ...heading, ...updateOf(move) }, from?.catalog) };
}

/** It keeps one fleet, and gets to the next time from there. Ask for one time at a time. */
export class PastFleet {
  private known: Known | undefined;

  /** The journal does not keep the policy, so the past is judged by today's. */
  constructor(
    private readonly read: ReadSnapshot,
    private readonly policy?: Policy,
  ) {}

  /** It throws the 503 that was the answer then, and a 400 for a time that the journal lacks. */
  async at(time: number): Promise<Catalog> {
    const { revision, move, rewritten } = await this.read(async (db) => {
      const wanted = await requireRevisionAt(db, time);
      requireReady((await settingAt(db, wanted.number)).sources);
      const progress = await progressOf(db);
      if (!(await this.isShortcut(db, wanted.number, progress.rewritten))) this.known = undefined;
      const start = revisionNumber(this.known?.catalog.revision ?? '0');
      return { ...progress, revision: revisionText(wanted), move: await readMove(db, start, wanted.number) };
    });
    if (this.known?.catalog.revision !== revision)
      this.known = { ...moved(this.known, move, revision, this.policy), rewritten };
    return this.known.catalog;
  }

  /**
   * The known fleet is of no use after a redaction or a restore, or once retention has removed its revision. Where much
   * of it differs, starting again is quicker, and does not hold two fleets.
   */
  private async isShortcut(db: Db, to: number, rewritten: number): Promise<boolean> {
    const { known } = this;
    const from = known?.rewritten === rewritten && (await findRevision(db, known.catalog.revision));
    return !!from && (await statesBetween(db, from.number, to)).length <= Math.max(1, known.states.size / 3);
  }
}
