// Gives the records of a format 1 store the members that format 2 added.
import type { SourceRecord, StateRecord } from './records.js';
import type { Db } from './tables.js';

function upgradeState(record: StateRecord): StateRecord {
  return record;
}

function upgradeSource(record: SourceRecord): SourceRecord {
  return { ...record, restored: false };
}

export async function upgradeRecords(db: Db): Promise<void> {
  for (const row of await db.selectFrom('states').select(['id', 'record']).execute()) {
    const record = JSON.stringify(upgradeState(JSON.parse(row.record) as StateRecord));
    await db.updateTable('states').set({ record }).where('id', '=', row.id).execute();
  }
  for (const row of await db.selectFrom('sources').select(['name', 'record']).execute()) {
    const record = JSON.stringify(upgradeSource(JSON.parse(row.record) as SourceRecord));
    await db.updateTable('sources').set({ record }).where('name', '=', row.name).execute();
  }
}
