// Turns outcomes into a commit: it drops what is no change, and decides what makes a new revision.
import { isDeepStrictEqual } from 'node:util';
import type { Commit, StateWrite, StoredState } from '../store/ledger.js';
import type { SourceRecord, StateRecord } from '../store/records.js';
import { sourceFindings, stateFindings } from './findings.js';
import type { Published } from './published.js';
import type { Outcome } from './settle.js';

function differ<Subject>(
  a: Subject | undefined,
  b: Subject,
  view: (subject: Subject) => unknown,
  absent: unknown,
): boolean {
  return !isDeepStrictEqual(a === undefined ? absent : view(a), view(b));
}

function contentOf({ current, workspace, environment, missingSince }: StateRecord): unknown {
  return current && [current.digest, workspace, environment, missingSince === null];
}

function toWrite(outcome: Outcome, stored: StoredState | undefined): StateWrite | undefined {
  const { record, version, renamedFrom } = outcome;
  if (record === stored?.record && !version && !outcome.discovery) return undefined;
  const same = outcome.discovery && stored?.discovery && Buffer.compare(outcome.discovery, stored.discovery) === 0;
  const discovery = same ? undefined : outcome.discovery;
  const changed = discovery !== undefined || differ(stored?.record, record, contentOf, null);
  if (!changed && !version && JSON.stringify(record) === JSON.stringify(stored?.record)) return undefined;
  return { record, version, discovery, renamedFrom, changed };
}

export function toCommit(published: Published, outcomes: Outcome[], sources: SourceRecord[] = []): Commit {
  const states = outcomes.flatMap((outcome) => toWrite(outcome, published.states.get(outcome.record.id)) ?? []);
  const stateNews = ({ record, changed }: StateWrite): boolean =>
    changed ||
    differ(published.states.get(record.id)?.record, record, (each) => [each.incomplete, stateFindings(each)], [
      false,
      [],
    ]);
  const sourceNews = (record: SourceRecord): boolean =>
    differ(
      published.sources.get(record.name)?.record,
      record,
      (each) => [each.ready, each.empty, sourceFindings(each)],
      undefined,
    );
  return { states, sources, advance: states.some(stateNews) || sources.some(sourceNews) };
}

export type LogLine = [level: 'debug' | 'info' | 'warn', text: string];

/** What an operator should see of a write. A first load is not news: a fleet has thousands of states. */
export function describeWrite({ record, changed }: StateWrite, before: StateRecord | undefined): LogLine[] {
  const known = new Set(before ? stateFindings(before).map(({ message }) => message) : []);
  const lines = stateFindings(record).flatMap(({ message }): LogLine[] =>
    known.has(message) ? [] : [['warn', message]],
  );
  if (!changed) return lines;
  if (!record.current) return [...lines, ['info', `${record.id} is gone, and its declarations with it`]];
  if (record.missingSince !== null) return lines;
  const held = record.held > 0 && !record.settled ? `, holding ${record.held} whose removal is not yet certain` : '';
  return [...lines, [before ? 'info' : 'debug', `published ${record.id} at serial ${record.current.serial}${held}`]];
}
