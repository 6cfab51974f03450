// An operator's word that what Kabang is holding may go.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ApiError } from '../../core/model/errors.js';
import type { Forgotten } from '../../core/model/status.js';
import type { Place } from '../../fleet/catalog.js';
import { distinct } from '../../fleet/collections.js';
import { stillInUse } from '../../fleet/holding.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import type { Commit, StoredState } from '../store/ledger.js';
import { toCommit } from './commits.js';
import { discoveryOf, storedState } from './discovery.js';
import { publishable } from './ingest.js';
import type { Published } from './published.js';
import { gone, type Outcome } from './settle.js';
import { whyUnseen } from './status.js';

export type Subject = { state: string } | { source: string };

function statesOf(published: Published, subject: Subject): StoredState[] {
  const [kind, name] = 'state' in subject ? ['state', subject.state] : ['source', subject.source];
  const named = [...published.states.values()].filter(
    ({ record }) => record.status !== 'gone' && ('state' in subject ? record.id : record.source) === name,
  );
  if (named.length === 0 && !(kind === 'source' && published.sources.has(name))) {
    throw new ApiError(404, `No such ${kind}`, `There is no ${kind} ${JSON.stringify(name)}. /api/status lists them.`);
  }
  const kept = named.filter((state) => whyUnseen(published, state.record) !== null || state.record.held > 0);
  if (kept.length > 0) return kept;
  const fix = "To remove hosts that are declared, destroy them, or name their state in the source's exclude.";
  throw new ApiError(
    409,
    'Nothing to forget',
    `The ${kind} ${name} has nothing that is held or cannot be read. ${fix}`,
  );
}

function outcomeOf(published: Published, state: StoredState): Outcome {
  if (whyUnseen(published, state.record) !== null) return { record: gone(state.record) };
  const { discovery, count, held } = publishable(stillInUse(storedState(state), [], true), published.adoptMachines);
  return { record: { ...state.record, count, held, failures: [], killed: false }, discovery };
}

/** The hosts and applications that each state publishes. */
export async function namesIn(
  published: Published,
  states: readonly StoredState[],
  onlyHeld: (state: StoredState) => boolean = () => false,
): Promise<Forgotten[]> {
  const heading = discoveryOf(published, { revision: '', full: true, states: [], removed: [] });
  const names: Forgotten[] = [];
  for (const state of states) {
    const { id } = state.record;
    const { applications } = buildCatalog({ ...heading, states: [storedState(state)] });
    const goes = ({ held }: Place): boolean => held || !onlyHeld(state);
    const members = applications.flatMap((each) => each.members).filter(({ declaration }) => goes(declaration));
    names.push({
      id,
      hosts: distinct(members.map(({ hostname }) => hostname)).sort(),
      applications: applications.filter(({ declarations }) => declarations.some(goes)).map((each) => each.id),
    });
    await nextTurn();
  }
  return names;
}

/** Gives what went. It works on any replica, and before the server is ready. */
export async function forget(published: Published, subject: Subject, dryRun: boolean): Promise<Forgotten[]> {
  let states: StoredState[] = [];
  let inSight = new Set<StoredState>();
  function decide(): Commit {
    states = statesOf(published, subject);
    inSight = new Set(states.filter((state) => whyUnseen(published, state.record) === null));
    const commit = toCommit(
      published,
      states.map((state) => outcomeOf(published, state)),
    );
    const hasLeft = 'source' in subject && published.sources.get(subject.source)?.record.configured === false;
    return hasLeft ? { ...commit, removedSources: [subject.source], advance: true } : commit;
  }
  await published.refresh();
  if (dryRun) decide();
  else await published.commit(undefined, decide);
  return namesIn(published, states, (state) => inSight.has(state));
}
