import { knownFormat, type StoreType } from './migrations.js';
import type { Db } from './tables.js';

/** Runs work that must see the store as it was at one moment. */
export type ReadSnapshot = <Result>(work: (db: Db) => Promise<Result>) => Promise<Result>;

export function snapshotsOf(db: Db, type: StoreType): ReadSnapshot {
  const transaction = type === 'postgresql' ? db.transaction().setIsolationLevel('repeatable read') : db.transaction();
  return (work) =>
    transaction.execute(async (snapshot) => {
      await knownFormat(snapshot);
      return work(snapshot);
    });
}
