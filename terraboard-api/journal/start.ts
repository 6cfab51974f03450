// A store of format 1 has no journal. Its journal starts at the upgrade, with what was published then as the baseline.
import type { StateRecord } from '../store/records.js';
import type { Db } from '../store/tables.js';
import { appendRevision, appendSources, recordText } from './append.js';

export async function startJournal(db: Db): Promise<void> {
  const last = await db.selectFrom('revisions').selectAll().orderBy('number', 'desc').limit(1).executeTakeFirst();
  if (!last) return;
  await appendRevision(db, last.number, last.nonce);
  await appendSources(db, last.number);
  await db.updateTable('head').set({ replayed: last.number }).execute();

  const common = { revision: last.number, time: Date.now(), whole: 1, baseline: 1, written: 0 };
  for (const row of await db.selectFrom('states').select(['id', 'record', 'version', 'discovery']).execute()) {
    const record = recordText(JSON.parse(row.record) as StateRecord);
    await db
      .insertInto('journal')
      .values({ ...common, state: row.id, version: row.version, record, declarations: row.discovery })
      .execute();
  }
}
