// The overview's list: the newest entries of all timelines.
import type { RecentChanges } from '../../core/model/history.js';
import { compareText } from '../../core/model/values.js';
import type { StateRecord } from '../store/records.js';
import type { Db } from '../store/tables.js';
import { countChanges } from './diff.js';
import { allRecords } from './states.js';
import { timelineOf } from './timeline.js';
import { historiesOf } from './versions.js';

/** Those that were last written or deleted. No other state's timeline needs to be read. */
async function latestStates(db: Db, limit: number): Promise<StateRecord[]> {
  const rows = await db
    .selectFrom('versions')
    .select(({ fn }) => ['state', fn.max('modified_at').as('written'), fn.max('superseded_at').as('replaced')])
    .groupBy('state')
    .execute();
  const times = new Map(rows.map((row) => [row.state, row]));
  function timeOf({ id, current, missingSince }: StateRecord): number {
    return missingSince ?? times.get(id)?.[current ? 'written' : 'replaced'] ?? 0;
  }
  return (await allRecords(db)).sort((a, b) => timeOf(b) - timeOf(a) || compareText(a.id, b.id)).slice(0, limit);
}

export async function recentChanges(db: Db, limit: number): Promise<RecentChanges> {
  const records = await latestStates(db, limit);
  const histories = await historiesOf(
    db,
    records.map(({ id }) => id),
  );
  const found: RecentChanges['changes'] = [];
  for (const record of records) {
    const entries = await timelineOf(db, { record, versions: histories.get(record.id) ?? [] });
    for (const entry of entries.reverse().slice(0, limit)) found.push({ ...entry, state: record.id, counts: null });
  }
  const changes = found.sort((a, b) => Date.parse(b.time) - Date.parse(a.time)).slice(0, limit);
  for (const change of changes) {
    const versions = histories.get(change.state) ?? [];
    const [from, to] = [change.previous, change.version?.id].map((id) => versions.find((each) => each.id === id));
    if (from && to) change.counts = await countChanges(db, from, to);
  }
  return { changes };
}
