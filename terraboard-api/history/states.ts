// States, and the versions of one.
import { byCloseness, CLOSENESS, closeness } from '../../core/model/closeness.js';
import { ApiError } from '../../core/model/errors.js';
import type { StateList, StateSummary } from '../../core/model/history.js';
import { compareText } from '../../core/model/values.js';
import { sightingsOf } from '../journal/entries.js';
import type { StateRecord } from '../store/records.js';
import type { Db } from '../store/tables.js';
import { containing, isAnyOf, pageOf } from './filters.js';
import type { Queries } from './queries.js';
import { currentVersions, historiesOf, versionOf, type VersionRow } from './versions.js';

const ACTIVITY_LENGTH = 20;

export interface StateHistory {
  record: StateRecord;
  /** Oldest first. */
  versions: VersionRow[];
}

/** The journal remembers since when a state has not been read, and why one that is gone was first missed. */
async function troubleOf(db: Db, { record, versions }: StateHistory): Promise<Pick<StateSummary, 'reason' | 'since'>> {
  if (record.status === 'loaded' || versions.length === 0) return { reason: record.reason, since: null };
  const sightings = await sightingsOf(db, record.id);
  const absence = ([...sightings.of.values()].at(-1)?.absences ?? sightings.absentAtFirst).at(-1);
  const open = absence?.until === undefined ? absence : undefined;
  const went = record.missingSince ?? open?.since ?? versions.at(-1)?.superseded_at;
  const since = record.status === 'failed' ? sightings.failingSince : went;
  return { reason: record.reason ?? open?.reason ?? null, since: since ? new Date(since).toISOString() : null };
}

export async function summarise(db: Db, { record, versions }: StateHistory): Promise<StateSummary> {
  const { id, source, path, workspace, environment, status, held } = record;
  const last = versions.at(-1);
  const identity = { id, source, path, workspace, lineage: last?.lineage ?? null, serial: last?.serial ?? null };
  return {
    ...identity,
    environment,
    status,
    ...(await troubleOf(db, { record, versions })),
    lock: record.lock?.info ?? null,
    held,
    version: last?.current ? versionOf(last) : null,
    version_count: versions.length,
    activity: versions
      .slice(-ACTIVITY_LENGTH)
      .map(versionOf)
      .map(({ modified_at, resource_count }) => ({ modified_at, resource_count })),
  };
}

/** The current version of each state, or with `gone` the last that it had. */
async function lastVersions(db: Db, records: StateRecord[]): Promise<Map<string, VersionRow | undefined>> {
  const gone = records.filter(({ status }) => status === 'gone').map(({ id }) => id);
  return new Map([
    ...[...(await historiesOf(db, gone))].map(([id, versions]) => [id, versions.at(-1)] as const),
    ...(await currentVersions(db)).map((version) => [version.state, version] as const),
  ]);
}

export async function allRecords(db: Db): Promise<StateRecord[]> {
  const rows = await db.selectFrom('states').select('record').execute();
  return rows.map(({ record }) => JSON.parse(record) as StateRecord);
}

export async function listStates(db: Db, query: Queries['states']): Promise<StateList> {
  const records = (await allRecords(db))
    .filter(({ status }) => (query.status ? query.status.includes(status) : status !== 'gone'))
    .filter(({ source, lock }) => isAnyOf(query.source, source) && query.locked !== !lock);
  const last = await lastVersions(db, records);
  const holdsText = containing(query.q);

  function matches({ id }: StateRecord): boolean {
    const { lineage, terraform_version: terraform } = last.get(id) ?? {};
    const passes = isAnyOf(query.lineage, lineage) && isAnyOf(query.terraform_version, terraform);
    return passes && (holdsText(id) || holdsText(lineage));
  }
  function rank({ id }: StateRecord): number {
    return query.order === 'modified' ? (last.get(id)?.modified_at ?? 0) : 0;
  }

  const found = records.filter(matches).sort((a, b) => rank(b) - rank(a) || compareText(a.id, b.id));
  const text = query.q?.toLowerCase();
  const nearness = ({ id }: StateRecord): number =>
    (text ? closeness(text, id.toLowerCase()) : undefined) ?? CLOSENESS.part;
  const page = pageOf(query.order === 'modified' ? found : byCloseness(found, nearness), query);
  const histories = await historiesOf(
    db,
    page.map(({ id }) => id),
  );
  const states: StateSummary[] = [];
  for (const record of page) states.push(await summarise(db, { record, versions: histories.get(record.id) ?? [] }));
  return { total: found.length, states };
}

export async function findRecord(db: Db, id: string): Promise<StateRecord> {
  // An id may be longer than `asKey` allows, but PostgreSQL refuses a NUL even in a question.
  const query = db.selectFrom('states').select('record').where('id', '=', id);
  const row = id.includes('\0') ? undefined : await query.executeTakeFirst();
  if (!row) {
    const details = `No state has the id ${JSON.stringify(id)}. An id is <source>/<path>; /api/states lists them.`;
    throw new ApiError(404, 'No such state', details);
  }
  return JSON.parse(row.record) as StateRecord;
}

export async function findState(db: Db, id: string): Promise<StateHistory> {
  return { record: await findRecord(db, id), versions: (await historiesOf(db, [id])).get(id) ?? [] };
}

/** Without a number, the current version, or the last of a state that is gone. */
export function chooseVersion({ record, versions }: StateHistory, id: number | undefined): VersionRow {
  const version = id === undefined ? versions.at(-1) : versions.find((each) => each.id === id);
  if (version) return version;
  const details =
    id === undefined
      ? `No version of ${record.id} is stored. Its status is ${record.status}${record.reason ? `: ${record.reason}` : ''}.`
      : `${record.id} has no version ${id}, or it has expired. /api/state/versions lists those that it has.`;
  throw new ApiError(404, 'No such version', details);
}
