// The discovery view of what is published, and the feed that follows it within the process.
import { compareFindings, type Finding } from '../../core/model/findings.js';
import type { Policy } from '../../core/model/policy.js';
import type {
  DiscoveryState,
  DiscoveryUpdate,
  Feed,
  Holdable,
  PackedState,
  StateIdentity,
} from '../../core/model/resources.js';
import { asHeld } from '../../fleet/holding.js';
import { unpackMachines, unpackResources } from '../store/declarations.js';
import type { StoredState } from '../store/ledger.js';
import type { SourceRecord, StateRecord } from '../store/records.js';
import { sourceFindings, stateFindings } from './findings.js';
import type { Delta, Published } from './published.js';

export function identityOf({ id, source, path, workspace, current }: StateRecord): StateIdentity {
  return { id, source, path, workspace, lineage: current?.lineage ?? null, serial: current?.serial ?? null };
}

/** What is published, or was at some past time. */
interface Records {
  states: ReadonlyMap<string, { record: StateRecord }>;
  sources: ReadonlyMap<string, { record: SourceRecord }>;
  adoptMachines: boolean;
  policy?: Policy;
}

export function stateOf(
  record: StateRecord,
  resources: () => PackedState['resources'],
  machines: PackedState['machines'],
): PackedState {
  function* marked<Item extends Holdable>(items: Iterable<Item>): Generator<Item> {
    for (const item of items) yield record.missingSince === null ? item : asHeld(item);
  }
  return {
    ...identityOf(record),
    environment: record.environment,
    resources: { [Symbol.iterator]: () => marked(resources()) },
    machines: () => marked(machines()),
  };
}

function forCatalog({ record, discovery }: StoredState): PackedState {
  return stateOf(
    record,
    () => unpackResources(discovery),
    () => unpackMachines(discovery),
  );
}

export function storedState(stored: StoredState): DiscoveryState {
  const state = forCatalog(stored);
  return { ...state, resources: [...state.resources], machines: [...state.machines()] };
}

/** A source that has shown no state yet may have any, and stands here as `SOURCE/*`. */
export function incompleteStates({ states, sources }: Records): string[] {
  return [
    ...[...sources.values()].flatMap(({ record }) => (record.empty ? [`${record.name}/*`] : [])),
    ...[...states.values()].flatMap(({ record }) => (record.incomplete ? [record.id] : [])),
  ].sort();
}

function unreadStates({ states, sources }: Records): string[] {
  const isUnread = ({ current, status, source }: StateRecord): boolean =>
    current !== null && (status === 'failed' || !!sources.get(source)?.record.lastError);
  return [...states.values()].flatMap(({ record }) => (isUnread(record) ? [record.id] : [])).sort();
}

export function syncFindings({ sources, states }: Records): Finding[] {
  return [
    ...[...sources.values()].flatMap(({ record }) => sourceFindings(record)),
    ...[...states.values()].flatMap(({ record }) => stateFindings(record)),
  ].sort(compareFindings);
}

function updateOf<State>(
  published: Records,
  { revision, full, states, removed }: Delta,
  decode: (state: StoredState) => State,
): DiscoveryUpdate<State> {
  return {
    revision,
    full,
    removed: removed.map(({ record }) => record.id),
    findings: syncFindings(published),
    incomplete: incompleteStates(published),
    unread: unreadStates(published),
    adopt_machines: published.adoptMachines,
    policy: published.policy,
    states: {
      *[Symbol.iterator]() {
        for (const state of states) yield decode(state);
      },
    },
  };
}

/** Call it in the same turn as `published.since`, so that both are of one revision. */
export function discoveryOf(published: Records, delta: Delta): DiscoveryUpdate {
  return updateOf(published, delta, storedState);
}

/** The same, with machines that are decoded as they are asked for. */
export function packedDiscoveryOf(published: Records, delta: Delta): DiscoveryUpdate<PackedState> {
  return updateOf(published, delta, forCatalog);
}

export function inProcessFeed(published: Published): Feed<PackedState> {
  return {
    async next(since, signal) {
      await published.until(() => published.revision !== since, signal);
      signal.throwIfAborted();
      published.requireReady();
      return packedDiscoveryOf(published, published.since(since));
    },
  };
}
