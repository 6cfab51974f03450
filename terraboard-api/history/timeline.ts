// A state's life as people think of it: whole applies, rollbacks, new lineages and deletions.
// An entry follows from what came before it alone, so nothing that happens later changes it.
import type { MarkedVersion, TimelineEntry } from '../../core/model/history.js';
import { sightingsOf, type Absence, type Sighting } from '../journal/entries.js';
import type { Db } from '../store/tables.js';
import type { StateHistory } from './states.js';
import { versionOf, type VersionRow } from './versions.js';

/** An entry in the making, with `folded` oldest first. */
type Step = Omit<TimelineEntry, 'authors'>;

function marked(row: VersionRow, sighting: Sighting | undefined): MarkedVersion {
  return { ...versionOf(row), settled: sighting?.settled ?? null, who: sighting?.who ?? row.author };
}

/** Oldest first. */
export async function markedVersions(db: Db, { record, versions }: StateHistory): Promise<MarkedVersion[]> {
  const sightings = await sightingsOf(db, record.id);
  return versions.map((row) => marked(row, sightings.of.get(row.id)));
}

function typeOf(row: VersionRow, before: VersionRow | undefined, digests: ReadonlySet<string>): TimelineEntry['type'] {
  if (digests.has(row.digest)) return 'restored';
  if (!before) return 'version';
  if (row.lineage !== before.lineage) return 'lineage';
  return (row.serial ?? Infinity) < (before.serial ?? 0) ? 'restored' : 'version';
}

function absenceSteps(version: MarkedVersion, { since, reason, until }: Absence, row: VersionRow): Step[] {
  const common = { previous: version.id, folded: [] };
  const went = new Date(since ?? row.superseded_at ?? row.modified_at).toISOString();
  const deleted = { type: 'deleted', time: went, version: null, ...common, reason } as const;
  if (until === undefined) return [deleted];
  return [deleted, { type: 'restored', time: new Date(until).toISOString(), version, ...common, reason: null }];
}

/** A rollback is not part of an apply, and neither does it or another lineage finish one. */
function isFinishedBy(step: Step, next: Step['type']): boolean {
  return step.version?.settled === false && step.type !== 'restored' && next === 'version';
}

function entryOf(step: Step): TimelineEntry {
  const folded = step.folded.toReversed();
  // Whoever wrote a version is not known to have put it back.
  const written = step.version?.id === step.previous ? [] : [step.version, ...folded];
  return { ...step, folded, authors: [...new Set(written.flatMap((version) => version?.who ?? []))] };
}

/** Oldest first. */
export async function timelineOf(db: Db, { record, versions }: StateHistory): Promise<TimelineEntry[]> {
  const sightings = await sightingsOf(db, record.id);
  const lastBeforeJournal = versions.findLast((row) => row.published_at !== null && !sightings.of.has(row.id));
  const steps: Step[] = [];
  const digests = new Set<string>();
  let before: VersionRow | undefined;
  let missed: MarkedVersion[] = [];

  for (const row of versions) {
    const sighting = sightings.of.get(row.id);
    const version = marked(row, sighting);
    // Written between two reads, and fetched later. As an entry of its own, it would change the diff of the next.
    if (row.published_at === null && before && sightings.of.has(before.id)) {
      missed.push(version);
      continue;
    }
    const [last, type, time] = [steps.at(-1), typeOf(row, before, digests), version.modified_at];
    if (last?.version && isFinishedBy(last, type)) {
      last.folded.push(last.version, ...missed);
      [last.version, last.time] = [version, time];
    } else steps.push({ type, time, version, previous: before?.id ?? null, folded: missed, reason: null });

    const absences = row === lastBeforeJournal ? sightings.absentAtFirst : sighting?.absences;
    steps.push(...(absences ?? []).flatMap((absence) => absenceSteps(version, absence, row)));
    digests.add(row.digest);
    [before, missed] = [row, []];
  }
  return steps.map(entryOf);
}

/** The version that the entry with this version started from. The oldest entry has none. */
export async function startOfApply(db: Db, state: StateHistory, id: number): Promise<number | undefined> {
  const entries = await timelineOf(db, state);
  return (
    entries.find(({ version, folded }) => [version, ...folded].some((each) => each?.id === id))?.previous ?? undefined
  );
}
