// The one interface to the store for a process that publishes. Questions about history open their own connection.
import type { AutomationWrite, KeptRecord, KeptRun, RunQuery } from '../../core/model/automation-store.js';
import { cutJournal, cutState } from '../journal/expire.js';
import { readMove, type Move } from '../journal/revisions.js';
import { nextStep, storeStep, type Step, type StepPart } from '../journal/steps.js';
import type { StoredWebhook, WebhookRecord } from '../../core/model/webhooks.js';
import type { ReadingRules } from '../state/rules.js';
import * as automation from './automation.js';
import { openDatabase, type StoreLocation } from './database.js';
import type { Database } from './driver.js';
import { readChanges, writeCommit, type Changes, type Commit, type Position } from './ledger.js';
import { knownFormat } from './migrations.js';
import { addPlan, removePlans, type NewPlan } from './plans.js';
import { awaitReading } from './restored.js';
import { expireVersions, statesWithExpiredVersions } from './retention.js';
import { snapshotsOf, type ReadSnapshot } from './snapshot.js';
import { asKey, type Db } from './tables.js';
import { addPastVersion, noteBackendVersion, readAgainAmong, type PastVersion } from './versions.js';
import { keepOnlyWebhooks, readWebhooks, writeWebhook } from './webhooks.js';

export async function openStore(location: StoreLocation): Promise<Store> {
  return new Store(await openDatabase(location, 'write'), location.type === 'postgresql');
}

async function keepOrBeginTerm(db: Db, term: number | undefined): Promise<number> {
  const head = await db.selectFrom('head').select('term').executeTakeFirstOrThrow();
  if (head.term === term) return term;
  const update = db.updateTable('head').set((column) => ({ term: column('term', '+', 1) }));
  return (await update.returning('term').executeTakeFirstOrThrow()).term;
}

class Overtaken extends Error {}

/** Methods that take a `term` are for the process that syncs. They fail once another has taken over. */
export class Store {
  private readonly read: ReadSnapshot;
  /** Those of the process that syncs, which alone stores versions. */
  private rules: ReadingRules | undefined;

  constructor(
    private readonly database: Database,
    private readonly shared: boolean,
  ) {
    this.read = snapshotsOf(database.db, shared ? 'postgresql' : 'sqlite');
  }

  /** The term in which this process syncs, or undefined while another does. Given a term that still runs, it keeps it. */
  async lead(term: number | undefined): Promise<number | undefined> {
    if (!(await this.database.holdLock())) return undefined;
    try {
      return await this.transact((db) => keepOrBeginTerm(db, term));
    } catch (error) {
      // Another replica may be able to write where this one cannot: a newer release, during an upgrade.
      await this.database.releaseLock().catch(() => {});
      throw error;
    }
  }

  async changes(since: Position): Promise<Changes> {
    const changes = await this.read((db) => readChanges(db, since));
    // A reader that can continue from where it was has proof that the store did not go back.
    if (!changes.full || (await this.read((db) => this.isOriginal(db)))) return changes;
    await this.marking(undefined, async (db) => (await this.isOriginal(db)) || awaitReading(db));
    return this.read((db) => readChanges(db, since));
  }

  /**
   * Writes a commit that was decided at `sequence`. It gives false, and writes nothing, if another has come since.
   * Without a term, any replica may.
   */
  async commit(term: number | undefined, commit: Commit, sequence: number): Promise<boolean> {
    let removedSecrets = false;
    try {
      await this.marking(term, async (db) => {
        const head = await db.selectFrom('head').select('sequence').executeTakeFirstOrThrow();
        if (head.sequence !== sequence) throw new Overtaken();
        await writeCommit(db, commit);
        removedSecrets = await this.redactCopies(db, commit);
      });
    } catch (error) {
      if (error instanceof Overtaken) return false;
      throw error;
    }
    if (removedSecrets) await this.database.scrub();
    return true;
  }

  /** Brings everything stored under these redaction rules, whose fingerprint is given. */
  async applyRules(term: number, fingerprint: string, rules: ReadingRules): Promise<void> {
    this.rules = rules;
    const { db } = this.database;
    const { redaction, redacting } = await db
      .selectFrom('head')
      .select(['redaction', 'redacting'])
      .executeTakeFirstOrThrow();
    const plan = await db.selectFrom('plans').select('id').where('redaction', '!=', fingerprint).limit(1).execute();
    if (redaction === fingerprint && redacting === null && plan.length === 0) return;
    if (redaction !== '' || plan.length > 0) {
      const { redactAgain } = await import('./redact-again.js');
      await redactAgain(db, (work) => this.transactIn(term, work), rules);
      await this.database.scrub();
    }
    await this.transactIn(term, (transaction) =>
      transaction.updateTable('head').set({ redaction: fingerprint, redacting: null }).execute(),
    );
  }

  /** Asks whichever process syncs for a cycle of these sources, and gives the number of each request. */
  requestSync(sources: string[]): Promise<{ name: string; requested: number }[]> {
    return this.transact((db) =>
      db
        .updateTable('sources')
        .set((column) => ({ requested: column('requested', '+', 1) }))
        .where('name', 'in', sources)
        .returning(['name', 'requested'])
        .execute(),
    );
  }

  /** The states of a source whose backend has not been asked for `limit` versions since they last changed. */
  awaitingBackfill(source: string, limit: number): Promise<{ id: string; path: string; version: number }[]> {
    return this.database.db
      .selectFrom('states')
      .select(['id', 'path', 'version'])
      .where('source', '=', source)
      .where('version', 'is not', null)
      .where('backfilled', '<', limit)
      .$narrowType<{ version: number }>()
      .execute();
  }

  async untriedVersions(state: string, names: string[]): Promise<string[]> {
    const rows = await this.database.db
      .selectFrom('backend_versions')
      .select('name')
      .where('state', '=', state)
      .execute();
    const tried = new Set(rows.map(({ name }) => name));
    return names.filter((name) => !tried.has(asKey(name)));
  }

  /** Without a `version`, it only notes that the backend's version of that name was tried. */
  addPastVersion(term: number, state: string, name: string, version: PastVersion | undefined): Promise<void> {
    return this.transactIn(term, async (db) => {
      await noteBackendVersion(db, state, name, version ? await addPastVersion(db, state, version) : null);
    });
  }

  /** It has no effect if the state's current version is no longer `version`. */
  async markBackfilled(term: number, state: string, version: number, limit: number): Promise<void> {
    await this.transactIn(term, (db) =>
      db
        .updateTable('states')
        .set({ backfilled: limit })
        .where('id', '=', state)
        .where('version', '=', version)
        .execute(),
    );
  }

  nextStep(served: string): Promise<Step | undefined> {
    return this.read((db) => nextStep(db, served));
  }

  readMove(from: number, to: number): Promise<Move> {
    return this.read((db) => readMove(db, from, to));
  }

  /** Any replica may: all work out the same events. */
  storeStep(part: StepPart): Promise<void> {
    return this.transactIn(undefined, (db) => storeStep(db, part));
  }

  /** Removes what was superseded before a time, a state at a time so that commits can come between. */
  async expire(term: number, before: number): Promise<void> {
    const cut = await this.transactIn(term, (db) => cutJournal(db, before));
    for (const state of cut.states) {
      await this.transactIn(term, (db) => cutState(db, state, cut.revision));
      await new Promise(setImmediate);
    }
    for (const state of await statesWithExpiredVersions(this.database.db, before)) {
      await this.transactIn(term, (db) => expireVersions(db, state, before));
      await new Promise(setImmediate);
    }
  }

  webhooks(): Promise<StoredWebhook[]> {
    return this.read(readWebhooks);
  }

  /** Forgets every other webhook, and gives those that are new this record. */
  keepOnlyWebhooks(term: number, names: string[], fresh: WebhookRecord): Promise<void> {
    return this.transactIn(term, (db) => keepOnlyWebhooks(db, names, fresh));
  }

  saveWebhook(term: number, name: string, record: WebhookRecord): Promise<void> {
    return this.transactIn(term, (db) => writeWebhook(db, name, record));
  }

  addPlan(plan: NewPlan): Promise<number> {
    return this.transact((db) => addPlan(db, plan));
  }

  /** Gives whether there was one. */
  async deletePlan(id: number): Promise<boolean> {
    return (await this.transact((db) => removePlans(db, { id }))) > 0;
  }

  async expirePlans(term: number, before: number): Promise<void> {
    await this.transactIn(term, (db) => removePlans(db, { before }));
  }

  // These nine make it an `AutomationStore`.
  automationRecords(kind: KeptRecord['kind']): Promise<{ name: string; record: string }[]> {
    return automation.records(this.database.db, kind);
  }

  automationHostNames(): Promise<string[]> {
    return automation.hostNames(this.database.db);
  }

  automationHosts(which: string[] | 'open'): Promise<{ host: string; record: string }[]> {
    return automation.hosts(this.database.db, which);
  }

  runs(query: RunQuery): Promise<KeptRun[]> {
    return automation.runs(this.database.db, query);
  }

  runOutput(id: number): Promise<string> {
    return automation.output(this.database.db, id);
  }

  automationOrders(): Promise<{ id: number; record: string }[]> {
    return automation.orders(this.database.db);
  }

  addAutomationOrder(record: string): Promise<number> {
    return this.transact((db) => automation.addOrder(db, record));
  }

  writeAutomation(term: number, write: AutomationWrite): Promise<void> {
    return this.transactIn(term, (db) => automation.write(db, write));
  }

  expireAutomation(term: number, endedBefore: number, keep: number): Promise<void> {
    return this.transactIn(term, (db) => automation.expire(db, endedBefore, keep));
  }

  close(): Promise<void> {
    return this.database.close();
  }

  private async redactCopies(db: Db, { states }: Commit): Promise<boolean> {
    // A settled state with a token was read too, and gave the content that it had.
    const read = states.flatMap(({ record, version }) =>
      version || (record.status === 'loaded' && record.settled && record.token) ? record.id : [],
    );
    let found = false;
    for (const state of await readAgainAmong(db, read)) {
      const { redactCopies } = await import('./redact-again.js');
      if (this.rules && (await redactCopies(db, state, this.rules))) found = true;
    }
    return found;
  }

  private async isOriginal(db: Db): Promise<boolean> {
    const { mark } = await db.selectFrom('head').select('mark').executeTakeFirstOrThrow();
    return mark === '' || this.database.hasMark(db, mark);
  }

  /** A transaction that ends by marking this store as the original. */
  private async marking(term: number | undefined, work: (db: Db) => Promise<unknown>): Promise<void> {
    const { stored } = await this.transactIn(term, async (db) => {
      await work(db);
      const mark = await this.database.newMark(db);
      await db.updateTable('head').set({ mark: mark.value }).execute();
      return mark;
    });
    stored?.();
  }

  private transact<Result>(work: (db: Db) => Promise<Result>): Promise<Result> {
    return this.database.db.transaction().execute(async (db) => {
      await knownFormat(db);
      return work(db);
    });
  }

  /** The row lock makes a takeover wait for a write under way, so that no write lands after one. */
  private transactIn<Result>(term: number | undefined, work: (db: Db) => Promise<Result>): Promise<Result> {
    return this.transact(async (db) => {
      const query = db.selectFrom('head').select('term');
      const head = await (this.shared ? query.forUpdate() : query).executeTakeFirstOrThrow();
      if (term !== undefined && head.term !== term) throw new Error('another replica has taken over the sync');
      return work(db);
    });
  }
}
