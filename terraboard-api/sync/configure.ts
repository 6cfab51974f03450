// Brings the store in line with the configuration, when a process begins to sync.
import { createRedactor } from '../state/redact.js';
import { shortHash } from '../store/packing.js';
import type { SourceRecord, StateRecord } from '../store/records.js';
import { toCommit } from './commits.js';
import type { ConfiguredSource, Term } from './context.js';
import { gone, placed, toBeReadAgain } from './settle.js';

function sourceRecord(
  { published, settings }: Term,
  { settings: source }: ConfiguredSource,
  rules: string,
): SourceRecord {
  const known = published.sources.get(source.name)?.record;
  const progress = known ?? { ready: false, restored: false, lastSuccess: null, lastError: null, answered: 0 };
  return {
    ...progress,
    name: source.name,
    type: source.type,
    intervalMs: source.interval ?? settings.intervalMs,
    rules,
  };
}

function stateRecord({ published, sources }: Term, record: StateRecord, rules: string): StateRecord {
  const source = sources.find(({ settings }) => settings.name === record.source);
  if (record.status === 'gone' || !source?.accepts(record.path)) return gone(record);
  // A passphrase or a larger limit may have been added for one that failed.
  const readAgain = record.status === 'failed' || published.sources.get(record.source)?.record.rules !== rules;
  return placed(readAgain ? toBeReadAgain(record) : record, record.workspace, source.settings.environment);
}

export async function configureStore(term: Term): Promise<void> {
  const { store, published, settings } = term;
  const { redaction, machines, release, adoptMachines } = settings;
  const { fingerprint } = createRedactor(redaction);
  await published.watching('write', store.applyRules(term.term, fingerprint, { redaction, machines }));
  await published.refresh();

  const rules = shortHash(JSON.stringify([fingerprint, machines, release]));
  const sources = term.sources.map((source) => sourceRecord(term, source, rules));
  const outcomes = [...published.states.values()].map(({ record }) => ({ record: stateRecord(term, record, rules) }));
  const commit = toCommit(published, outcomes, sources);
  const removedSources = [...published.sources.keys()].filter((name) => !sources.some((each) => each.name === name));
  const advance = commit.advance || removedSources.length > 0 || adoptMachines !== published.adoptMachines;
  await published.commit(term.term, () => ({ ...commit, removedSources, adoptMachines, advance }));
  for (const name of removedSources)
    term.log.info(`the source ${name} is no longer configured, so its declarations go`);
}
