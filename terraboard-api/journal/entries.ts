// What the journal tells of one state's versions. It has a row for each publication, and several can be of one version.
import type { StateRecord } from '../store/records.js';
import type { Db, Tables } from '../store/tables.js';

export interface Absence {
  /** Null if the state went without being missed first, as when its source left the configuration. */
  since: number | null;
  reason: string | null;
  /** When the same version was read again. */
  until?: number;
}

/** What was seen from a version's publication to that of the next. */
export interface Sighting {
  /** Null if the journal has no read of it, because it was failing or missing when the journal began. */
  settled: boolean | null;
  who: string | null;
  absences: Absence[];
}

type Row = Pick<Tables['journal'], 'time' | 'version' | 'record'>;

/** With those from before its source was renamed. */
async function rowsOf(db: Db, state: string, beforeRevision = Number.MAX_SAFE_INTEGER): Promise<Row[]> {
  const rows = await db
    .selectFrom('journal')
    .select(['revision', 'time', 'version', 'record', 'renamed_from'])
    .where('state', '=', state)
    .where('revision', '<', beforeRevision)
    .orderBy('id')
    .execute();
  const renamed = rows.findLast(({ renamed_from }) => renamed_from !== null);
  if (!renamed?.renamed_from) return rows;
  return [...(await rowsOf(db, renamed.renamed_from, renamed.revision)), ...rows.slice(rows.indexOf(renamed))];
}

export interface Sightings {
  /** By the version's id. One that was replaced before the journal began, or was never published, has none. */
  of: Map<number, Sighting>;
  /** One if the state was not there when the journal began, or else none. */
  absentAtFirst: Absence[];
  /** The first of the failed reads that the journal ends with. */
  failingSince: number | undefined;
}

export async function sightingsOf(db: Db, state: string): Promise<Sightings> {
  const sightings = new Map<number, Sighting>();
  const beginning: Sighting = { settled: null, who: null, absences: [] };
  let sighting = beginning;
  let failingSince: number | undefined;
  for (const { time, version, record } of await rowsOf(db, state)) {
    const { current, status, reason, settled, missingSince } = JSON.parse(record) as StateRecord;
    failingSince = status === 'failed' ? (failingSince ?? time) : undefined;
    if (version !== null && !sightings.has(version)) {
      sighting = { settled: null, who: current?.who ?? null, absences: [] };
      sightings.set(version, sighting);
    }
    const absence = sighting.absences.find(({ until }) => until === undefined);
    if (version === null || status === 'missing') {
      if (!absence) sighting.absences.push({ since: missingSince, reason: status === 'missing' ? reason : null });
    } else if (status === 'loaded') {
      sighting.settled ||= settled;
      if (absence) absence.until = time;
    }
  }
  return { of: sightings, absentAtFirst: beginning.absences, failingSince };
}
