// The discovery view of what is published, and the feed that follows it within the process.
import { compareFindings, type Finding } from '../../core/model/findings.js';
import type { DiscoveryState, DiscoveryUpdate, Feed, StateIdentity } from '../../core/model/resources.js';
import { unpackDeclarations, unpackPart } from '../store/declarations.js';
import type { StoredState } from '../store/ledger.js';
import type { StateRecord } from '../store/records.js';
import { sourceFindings, stateFindings } from './findings.js';
import type { Delta, Published } from './published.js';

export function identityOf({ id, source, path, workspace, current }: StateRecord): StateIdentity {
  return { id, source, path, workspace, lineage: current?.lineage ?? null, serial: current?.serial ?? null };
}

function decoded({ record, discovery }: StoredState): DiscoveryState {
  return { ...identityOf(record), environment: record.environment, ...unpackDeclarations(discovery) };
}

/** For the catalog, which asks for each part once, and for machines only later. */
function decodedOnDemand({ record, discovery }: StoredState): DiscoveryState {
  return {
    ...identityOf(record),
    environment: record.environment,
    get resources() {
      return unpackPart(discovery, 'resources');
    },
    get machines() {
      return unpackPart(discovery, 'machines');
    },
  };
}

export function incompleteStates({ states }: Published): string[] {
  return [...states.values()].flatMap(({ record }) => (record.incomplete ? [record.id] : [])).sort();
}

export function syncFindings({ sources, states }: Published): Finding[] {
  return [
    ...[...sources.values()].flatMap(({ record }) => sourceFindings(record)),
    ...[...states.values()].flatMap(({ record }) => stateFindings(record)),
  ].sort(compareFindings);
}

/** Call it in the same turn as `published.since`, so that both are of one revision. */
export function discoveryOf(
  published: Published,
  { revision, full, states, removed }: Delta,
  decode = decoded,
): DiscoveryUpdate {
  return {
    revision,
    full,
    removed: removed.map(({ record }) => record.id),
    findings: syncFindings(published),
    incomplete: incompleteStates(published),
    adopt_machines: published.adoptMachines,
    states: {
      *[Symbol.iterator]() {
        for (const state of states) yield decode(state);
      },
    },
  };
}

export function inProcessFeed(published: Published): Feed {
  return {
    async next(since, signal) {
      await published.until(() => published.revision !== since, signal);
      signal.throwIfAborted();
      published.requireReady();
      return discoveryOf(published, published.since(since), decodedOnDemand);
    },
  };
}
