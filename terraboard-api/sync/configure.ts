// Brings the store in line with the configuration, when a process begins to sync.
import { UsageError } from '../../core/model/errors.js';
import { counted } from '../../fleet/phrases.js';
import { createRedactor } from '../state/redact.js';
import type { Commit, StoredState } from '../store/ledger.js';
import { shortHash } from '../store/packing.js';
import type { SourceRecord, StateRecord } from '../store/records.js';
import { toCommit } from './commits.js';
import type { ConfiguredSource, SyncParts, Term } from './context.js';
import { namesIn } from './forget.js';
import { gone, placed, type Outcome } from './settle.js';

type Parts = Pick<SyncParts, 'published' | 'sources' | 'settings'>;

const NEW_SOURCE = {
  ready: false,
  restored: false,
  empty: true,
  hasShownLock: false,
  lastSuccess: null,
  lastError: null,
  partlyListed: false,
};

const NOT_CONFIGURED = 'it is not in the configuration of the replica that syncs';

/** The source that a stored state belongs to: the one of its name, or else one that finds it in the same place. */
function ownerOf({ published, sources }: Parts, { source, path }: StateRecord): ConfiguredSource | undefined {
  const place = published.sources.get(source)?.record.place;
  const named = sources.find(({ settings }) => settings.name === source);
  return named ?? sources.find((each) => each.place === place && each.accepts(path));
}

/** The states that declare something, and whose source has left the configuration without being forgotten. */
function orphans(parts: Parts): StoredState[] {
  return [...parts.published.states.values()].filter(
    ({ record }) => record.count > 0 && !ownerOf(parts, record) && !parts.settings.forget.includes(record.source),
  );
}

/** A line lost from the configuration must not cost a source's hosts. */
export async function refuseLostSources(parts: Parts): Promise<void> {
  const [first, ...others] = orphans(parts);
  if (!first) return;
  const { source } = first.record;
  const states = [first, ...others.filter(({ record }) => record.source === source)];
  const hosts = new Set((await namesIn(parts.published, states)).flatMap((each) => each.hosts));
  const place = parts.published.sources.get(source)?.record.place;
  throw new UsageError(
    `the source ${source}${place ? ` (${place})` : ''} is not configured, but the store has ` +
      `${counted(hosts.size, 'host')} in ${counted(states.length, 'state')} from it. ` +
      `Configure it again, or start once with --forget ${source} to drop them`,
  );
}

function sourceRecord(parts: Parts, source: ConfiguredSource, rules: string, formerName?: string): SourceRecord {
  const { name, type, interval, 'allow-empty': allowEmpty } = source.settings;
  const known = parts.published.sources.get(name)?.record;
  const former = formerName === undefined ? undefined : parts.published.sources.get(formerName)?.record;
  const progress = known ?? { ...(former ?? NEW_SOURCE), answered: 0 };
  return {
    ...progress,
    name,
    type,
    place: source.place,
    configured: true,
    empty: progress.empty && !allowEmpty,
    // That runs took locks in another place proves nothing of this one.
    hasShownLock: progress.hasShownLock && (known ?? former)?.place === source.place,
    intervalMs: interval ?? parts.settings.intervalMs,
    rules,
  };
}

function stateOutcomes(parts: Parts, { record, discovery }: StoredState, rules: string): Outcome[] {
  const owner = ownerOf(parts, record);
  if (record.status === 'gone' || !owner || owner.excludes(record.path)) return [{ record: gone(record) }];
  const { name, environment } = owner.settings;
  // A passphrase or a larger limit may have been added for one that failed.
  const readAgain = record.status === 'failed' || parts.published.sources.get(record.source)?.record.rules !== rules;
  const kept = placed(readAgain ? { ...record, token: null } : record, record.workspace, environment);
  if (name === record.source) return [{ record: kept }];

  const id = `${name}/${record.path}`;
  if (parts.published.states.get(id)?.record.current) return [{ record: gone(record) }];
  const renamed = { ...kept, id, source: name, token: null };
  return [{ record: renamed, discovery: discovery ?? undefined, renamedFrom: record.id }, { record: gone(record) }];
}

function configured(parts: Parts, rules: string): Commit {
  const { published, settings } = parts;
  // Only after a failover: a process that starts without a source is refused.
  const lost = new Set(orphans(parts).map(({ record }) => record.source));
  const outcomes = [...published.states.values()]
    .filter(({ record }) => !lost.has(record.source))
    .flatMap((state) => stateOutcomes(parts, state, rules));
  const formerNames = new Map(
    outcomes.flatMap(({ record, renamedFrom = '' }) => {
      const former = published.states.get(renamedFrom)?.record.source;
      return former === undefined ? [] : [[record.source, former]];
    }),
  );

  const stored = [...published.sources.values()].map(({ record }) => record);
  const sources = [
    ...parts.sources.map((source) => sourceRecord(parts, source, rules, formerNames.get(source.settings.name))),
    ...stored
      .filter(({ name }) => lost.has(name))
      .map((each) => ({ ...each, configured: false, partlyListed: false, lastError: NOT_CONFIGURED })),
  ];
  const removedSources = stored.map(({ name }) => name).filter((name) => !sources.some((each) => each.name === name));
  const commit = toCommit(published, outcomes, sources);
  const { adoptMachines } = settings;
  const advance = commit.advance || removedSources.length > 0 || adoptMachines !== published.adoptMachines;
  return { ...commit, removedSources, adoptMachines, advance };
}

export async function configureStore(term: Term): Promise<void> {
  const { store, published, settings, log } = term;
  const { redaction, machines, release, adoptMachines } = settings;
  const { fingerprint } = createRedactor(redaction);
  const slow = setTimeout(
    () => log.info('redacting what is stored under the new rules; nothing is served until then'),
    2000,
  );
  const applying = store.applyRules(term.term, fingerprint, { redaction, machines }).finally(() => clearTimeout(slow));
  await published.watching('write', applying);
  await published.refresh();

  const rules = shortHash(JSON.stringify([fingerprint, machines, adoptMachines, release]));
  const before = [...published.sources.keys()];
  await published.commit(term.term, () => configured(term, rules));
  for (const name of before) {
    const record = published.sources.get(name)?.record;
    if (!record) log.warn(`${settings.forget.includes(name) ? 'forgot' : 'no longer reading'} the source ${name}`);
    else if (!record.configured) log.error(`keeping the hosts of the source ${name}: ${NOT_CONFIGURED}`);
  }
}
