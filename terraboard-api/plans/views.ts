// Plans as the pages show them.
import type { Selectable } from 'kysely';
import { ApiError } from '../../core/model/errors.js';
import type { Page } from '../../core/model/history.js';
import type { ListedPlan, PlanDetail, PlanList, PlannedChange, PlanSummary } from '../../core/model/plans.js';
import type { PlanDetails } from '../../core/model/terraboard.js';
import { groupBy } from '../../fleet/collections.js';
import { pageOf } from '../history/filters.js';
import { parseExact } from '../state/json.js';
import { decompress } from '../store/packing.js';
import { asKey, keyBatches, type Db, type Tables } from '../store/tables.js';
import { causesOf, describeEntry, entriesOf, type Entry } from './changes.js';
import { hiddenAmong, type SecretChanges } from './secrets.js';

const LISTED = ['id', 'created_at', 'lineage', 'state', 'details', 'summary'] as const;

type Row = Selectable<Tables['plans']>;

async function listed(db: Db, rows: Pick<Row, (typeof LISTED)[number]>[]): Promise<ListedPlan[]> {
  const plans: ListedPlan[] = [];
  for (const batch of keyBatches(rows)) {
    const [ids, lineages] = [batch.map(({ state }) => state ?? ''), batch.map(({ lineage }) => lineage)];
    const named = await db.selectFrom('states').select('id').where('id', 'in', ids).execute();
    const versions = db.selectFrom('versions').select(['lineage', 'state']).distinct().orderBy('state');
    const holders = groupBy(await versions.where('lineage', 'in', lineages).execute(), ({ lineage }) => lineage);
    for (const { id, created_at: time, lineage, state, details, summary } of batch) {
      const own = named.find((each) => each.id === state);
      const states = own ? [own.id] : (holders.get(lineage) ?? []).map((each) => each.state);
      const said = { ...(JSON.parse(details) as PlanDetails), ...(JSON.parse(summary) as PlanSummary) };
      plans.push({ id, time: new Date(time).toISOString(), lineage, state, states, ...said });
    }
  }
  return plans;
}

export async function listPlans(db: Db, query: Required<Page> & { state?: string }): Promise<PlanList> {
  let plans = db.selectFrom('plans');
  if (query.state !== undefined) {
    const id = asKey(query.state);
    const lineages = db.selectFrom('versions').select('lineage').where('state', '=', id);
    const states = db.selectFrom('states').select('id');
    plans = plans.where((where) => {
      const namesNoState = where('state', 'is', null).or('state', 'not in', states);
      return where('state', '=', id).or(where.and([namesNoState, where('lineage', 'in', lineages)]));
    });
  }
  const { total } = await plans.select(db.fn.countAll<number>().as('total')).executeTakeFirstOrThrow();
  const rows = await plans.select(LISTED).orderBy('id', 'desc').limit(query.limit).offset(query.offset).execute();
  return { total, plans: await listed(db, rows) };
}

async function findPlan(db: Db, id: number): Promise<Row> {
  const row = await db.selectFrom('plans').selectAll().where('id', '=', id).executeTakeFirst();
  if (!row) throw new ApiError(404, 'No such plan', `No plan has the ID ${id}.`);
  return row;
}

/** What `terraform show -json` printed, redacted. */
export async function planJson(db: Db, id: number): Promise<string> {
  return decompress((await findPlan(db, id)).data);
}

export async function planDetail(db: Db, query: Required<Page> & { id: number }): Promise<PlanDetail> {
  const row = await findPlan(db, query.id);
  const text = decompress(row.data);
  const secrets = row.secrets === null ? undefined : (JSON.parse(row.secrets) as SecretChanges);
  const entries = [...entriesOf(parseExact(text)).entries()];
  const resources = entries.filter(([, { isOutput }]) => !isOutput);
  // Where nothing was noted, a secret that forces a replacement is still known to change.
  const describe = ([at, entry]: [number, Entry]): PlannedChange =>
    describeEntry(entry, secrets ? secrets[at] : hiddenAmong(entry, causesOf(entry)));
  const [plan] = (await listed(db, [row])) as [ListedPlan];
  return {
    ...plan,
    total: resources.length,
    resources: pageOf(resources, query).map(describe),
    output_changes: entries.slice(resources.length).map(describe),
    secrets_compared: secrets !== undefined,
    json_characters: text.length,
  };
}
