// Drops the held declarations that the fleet no longer serves, such as the hosts of a state that has moved.
import { retryForever } from '../../core/net/retry.js';
import type { Catalog } from '../../fleet/catalog.js';
import { heldInUse, stillInUse } from '../../fleet/holding.js';
import { BATCH_SIZE } from './batches.js';
import { toCommit } from './commits.js';
import type { Term } from './context.js';
import { storedState } from './discovery.js';
import { publishable } from './ingest.js';
import type { LiveFleet } from './live-fleet.js';
import type { Published } from './published.js';
import type { Outcome } from './settle.js';

function outcomesOf(published: Published, catalog: Catalog): Outcome[] {
  // What a run under way lacks may be back in a moment, and its end decides.
  const holding = [...published.states.values()].filter(
    ({ record }) => record.held > 0 && (record.settled || record.missingSince !== null),
  );
  if (holding.length === 0 || catalog.revision !== published.revision) return [];
  const inUse = heldInUse(catalog);
  const outcomes: Outcome[] = [];
  for (const state of holding) {
    const used = inUse.get(state.record.id) ?? [];
    const losesAddress = used.some((each) => each.losesAddress);
    if (used.length === state.record.held && !losesAddress) continue;
    const left = stillInUse(storedState(state), used, published.adoptMachines);
    const { discovery, count, held } = publishable(left, published.adoptMachines);
    if (held < state.record.held || losesAddress)
      outcomes.push({ record: { ...state.record, count, held }, discovery });
    // This commit brings another catalog, and the rest with it.
    if (outcomes.length === BATCH_SIZE) break;
  }
  return outcomes;
}

export function dropUnused({ published, term }: Term, catalog: Catalog): Promise<void> {
  return published.commit(term, () => toCommit(published, outcomesOf(published, catalog)));
}

export async function keepDroppingUnused(term: Term, fleet: LiveFleet): Promise<void> {
  const { signal } = term;
  let seen: Catalog | undefined;
  async function next(): Promise<void> {
    const catalog = await fleet.changed(seen, signal);
    await dropUnused(term, catalog);
    seen = catalog;
  }
  while (!signal.aborted) await retryForever()(next, signal).catch(() => undefined);
}
