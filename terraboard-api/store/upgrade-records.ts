// Gives the records of a format 1 store the members that format 2 added.
import { tally } from '../../fleet/holding.js';
import { unpackDeclarations } from './declarations.js';
import type { SourceRecord, StateRecord } from './records.js';
import type { Db } from './tables.js';

type FirstStateRecord = StateRecord & { tainted: string[]; failedApply: boolean };

async function upgradeStates(db: Db): Promise<void> {
  const head = await db.selectFrom('head').select('adopt_machines').executeTakeFirstOrThrow();
  for (const row of await db.selectFrom('states').select(['id', 'record', 'discovery']).execute()) {
    const { tainted, failedApply, current, ...rest } = JSON.parse(row.record) as FirstStateRecord;
    const { count, held } = tally(unpackDeclarations(row.discovery), head.adopt_machines === 1);
    const record: StateRecord = {
      ...rest,
      current: current && { ...current, who: null },
      count,
      held: rest.missingSince === null ? held : count,
      leftovers: tainted,
      failures: failedApply ? tainted : [],
      killed: false,
    };
    await db
      .updateTable('states')
      .set({ record: JSON.stringify(record) })
      .where('id', '=', row.id)
      .execute();
  }
}

async function upgradeSources(db: Db): Promise<void> {
  for (const { name, record: text } of await db.selectFrom('sources').select(['name', 'record']).execute()) {
    const shown = db.selectFrom('states').select('id').where('source', '=', name).where('revision', '>', 0);
    const record: SourceRecord = {
      ...(JSON.parse(text) as SourceRecord),
      place: null,
      configured: true,
      restored: false,
      empty: (await shown.limit(1).executeTakeFirst()) === undefined,
      hasShownLock: false,
      partlyListed: false,
    };
    await db
      .updateTable('sources')
      .set({ record: JSON.stringify(record) })
      .where('name', '=', name)
      .execute();
  }
}

export async function upgradeRecords(db: Db): Promise<void> {
  await upgradeStates(db);
  await upgradeSources(db);
}
