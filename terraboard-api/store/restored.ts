// A store that was restored or copied has an older fleet, and consumers would drop every host added since.
import { RESTORED_ORDER } from '../../core/model/automation-store.js';
import { addOrder } from './automation.js';
import { writeCommit } from './ledger.js';
import type { SourceRecord, StateRecord } from './records.js';
import type { Db } from './tables.js';
import { countRestore } from './webhooks.js';

function unread(record: StateRecord): StateRecord {
  return { ...record, token: null, incomplete: record.incomplete || record.status !== 'missing' };
}

/** Makes every source wait for a reading, as in a new store. Call it inside a transaction. */
export async function awaitReading(db: Db): Promise<void> {
  const records = async <Parsed>(table: 'sources' | 'states'): Promise<Parsed[]> =>
    (await db.selectFrom(table).select('record').execute()).map(({ record }) => JSON.parse(record) as Parsed);
  const states = (await records<StateRecord>('states')).filter(({ status }) => status !== 'gone');
  await writeCommit(db, {
    sources: (await records<SourceRecord>('sources')).map((source) => ({ ...source, ready: false, restored: true })),
    states: states.map((record) => ({ record: unread(record), changed: false })),
    advance: true,
  });
  await countRestore(db);
  await addOrder(db, RESTORED_ORDER);
}
