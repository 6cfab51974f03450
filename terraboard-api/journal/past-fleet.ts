// The fleet at a past time: the same catalog, built by the same functions, from the journal's rows.
import type { Catalog } from '../../fleet/catalog.js';
import { buildCatalog, type Snapshot } from '../../fleet/snapshot.js';
import type { StoredState } from '../store/ledger.js';
import type { ReadSnapshot } from '../store/snapshot.js';
import type { Db } from '../store/tables.js';
import { discoveryOf } from '../sync/discovery.js';
import { requireReady } from '../sync/readiness.js';
import { readMove, requireRevisionAt, revisionNumber, revisionNumbered, revisionText } from './revisions.js';
import { settingAt } from './revisions.js';
import { updateOf } from './update.js';

interface Known {
  catalog: Snapshot;
  states: Map<string, StoredState>;
  rewritten: number;
}

/** It keeps one fleet, and gets to the next time from there. Ask for one time at a time. */
export class PastFleet {
  private known: Known | undefined;

  constructor(private readonly read: ReadSnapshot) {}

  /** It throws the 503 that was the answer then, and a 400 for a time that the journal lacks. */
  async at(time: number): Promise<Catalog> {
    const { revision, move, from, rewritten } = await this.read(async (db) => {
      const wanted = await requireRevisionAt(db, time);
      requireReady((await settingAt(db, wanted.number)).sources);
      const head = await db.selectFrom('head').select('rewritten').executeTakeFirstOrThrow();
      if (!(await this.canContinue(db, head.rewritten))) this.known = undefined;
      const start = this.known ? revisionNumber(this.known.catalog.revision) : 0;
      return {
        ...head,
        revision: revisionText(wanted),
        from: this.known,
        move: await readMove(db, start, wanted.number),
      };
    });
    if (from?.catalog.revision === revision) return from.catalog;

    const states = new Map(from?.states);
    for (const id of move.ids) states.delete(id);
    for (const { record } of move.states)
      states.set(record.id, { record, version: null, discovery: null, revision: 0 });
    const sources = new Map(move.sources.map((record) => [record.name, { record, requested: 0 }]));
    const records = { states, sources, adoptMachines: move.adoptMachines };
    const heading = discoveryOf(records, { revision, full: false, states: [], removed: [] });
    const catalog = buildCatalog({ ...heading, ...updateOf(move) }, from?.catalog);
    this.known = { catalog, states, rewritten };
    return catalog;
  }

  /** Not after a redaction, a restore, or once retention has removed its revision. */
  private async canContinue(db: Db, rewritten: number): Promise<boolean> {
    if (this.known?.rewritten !== rewritten) return false;
    const { revision } = this.known.catalog;
    const stored = await revisionNumbered(db, revisionNumber(revision));
    return stored !== undefined && revisionText(stored) === revision;
  }
}
