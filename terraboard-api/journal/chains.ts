// Reads what states published at some point of the journal.
import { sql, type Expression, type SqlBool } from 'kysely';
import { groupBy } from '../../fleet/collections.js';
import type { StateRecord } from '../store/records.js';
import { keyBatches, type Db, type Tables } from '../store/tables.js';
import type { Chain } from './patches.js';

export interface PastState {
  record: StateRecord;
  chain: Chain;
}

/** The end of a revision, or one entry. */
export type Point = { revision: number } | { entry: number };

function upTo(point: Point): Expression<SqlBool> {
  return 'entry' in point ? sql`journal.id <= ${point.entry}` : sql`journal.revision <= ${point.revision}`;
}

/** Those of the states that the journal knew by then. */
export async function statesAt(db: Db, ids: readonly string[], point: Point): Promise<PastState[]> {
  const states: PastState[] = [];
  for (const batch of keyBatches(ids)) {
    const rows = await db
      .with('ends', (query) =>
        query
          .selectFrom('journal')
          .select(['state', sql<number>`max(id)`.as('last'), sql<number>`max(id * whole)`.as('first')])
          .where('state', 'in', batch)
          .where(upTo(point))
          .groupBy('state'),
      )
      .selectFrom('ends')
      .innerJoin('journal', (join) =>
        join.onRef('journal.state', '=', 'ends.state').onRef('id', '>=', 'first').onRef('id', '<=', 'last'),
      )
      .select(['journal.state', 'declarations', sql<string>`case when id = last then record end`.as('record')])
      .orderBy('id')
      .execute();
    for (const entries of groupBy(rows, ({ state }) => state).values()) {
      const record = JSON.parse(entries.at(-1)?.record as string) as StateRecord;
      states.push({ record, chain: entries.flatMap(({ declarations }) => declarations ?? []) });
    }
  }
  return states;
}

/** How an entry stores the end of a chain. */
export function chainColumns(chain: Chain): Pick<Tables['journal'], 'whole' | 'declarations'> {
  return { whole: Number(chain.length <= 1), declarations: chain.at(-1) ?? null };
}
