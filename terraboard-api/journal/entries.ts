// One state's timeline. The journal has a row for each publication, and several of those can be of one version.
import type { JournalEntry } from '../../core/model/journal.js';
import type { StateRecord } from '../store/records.js';
import type { Db, Tables } from '../store/tables.js';
import { whoOf } from './append.js';

type Row = Pick<Tables['journal'], 'time' | 'version' | 'backend_id' | 'modified_at'> & {
  id: number;
  record: StateRecord;
};

function timeOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

function versionEntry(row: Row, earlier: readonly JournalEntry[]): JournalEntry {
  const { lineage, serial, publishedAt } = row.record.current as NonNullable<StateRecord['current']>;
  const previous = earlier.findLast(({ version }) => version !== null);
  const isReturn = earlier.some(({ version }) => version === row.version);
  return {
    id: row.id,
    // A state that was missing keeps the time of its version when it returns.
    time: timeOf(previous?.version === row.version ? row.time : publishedAt),
    type: isReturn ? 'restored' : previous && previous.lineage !== lineage ? 'lineage' : 'version',
    version: row.version,
    backend_id: row.backend_id,
    modified_at: row.modified_at === null ? null : timeOf(row.modified_at),
    lineage,
    serial,
    settled: row.record.settled,
    who: whoOf(row.record),
  };
}

function deletionEntry({ id, time }: Row): JournalEntry {
  const nothing = { version: null, backend_id: null, modified_at: null, lineage: null, serial: null, who: null };
  return { id, time: timeOf(time), type: 'deleted', settled: true, ...nothing };
}

/** With those from before its source was renamed. */
async function rowsOf(db: Db, state: string, beforeRevision = Number.MAX_SAFE_INTEGER): Promise<Row[]> {
  const stored = await db
    .selectFrom('journal')
    .select(['id', 'revision', 'time', 'version', 'backend_id', 'modified_at', 'record', 'renamed_from'])
    .where('state', '=', state)
    .where('revision', '<', beforeRevision)
    .orderBy('id')
    .execute();
  const rows = stored.map((row) => ({ ...row, record: JSON.parse(row.record) as StateRecord }));
  const renamed = rows.findLast(({ renamed_from }) => renamed_from !== null);
  if (!renamed?.renamed_from) return rows;
  return [...(await rowsOf(db, renamed.renamed_from, renamed.revision)), ...rows.slice(rows.indexOf(renamed))];
}

/** Oldest first. */
export async function entriesOf(db: Db, state: string): Promise<JournalEntry[]> {
  const entries: JournalEntry[] = [];
  for (const row of await rowsOf(db, state)) {
    const { current, status, settled } = row.record;
    const last = entries.at(-1);
    if (!current || status === 'missing') {
      if (last && last.type !== 'deleted') entries.push(deletionEntry(row));
    } else if (last?.version === row.version) {
      last.settled ||= settled && status === 'loaded';
      last.who ??= whoOf(row.record);
    } else entries.push(versionEntry(row, entries));
  }
  return entries;
}
