import { ApiError } from '../../core/model/errors.js';
import type { Plan, PlanDetails } from '../../core/model/terraboard.js';
import { findPlans, planText, type PlanRow } from '../history/plans.js';
import { parseExact } from '../state/json.js';
import type { Db } from '../store/tables.js';
import { recordFields } from './go-text.js';
import { lineageOf } from './lineages.js';
import { parsedPlan } from './parsed-plan.js';
import { PAGE_SIZE, type Queries } from './queries.js';

/** Of a page of whole plans, in characters. Terraboard's default is every plan there is. */
const LONGEST_PAGE = 128 * 2 ** 20;

function planJson(row: PlanRow, parsed: Plan['parsed_plan'], text: string): string {
  const plan: Omit<Plan, 'plan_json'> = {
    ...recordFields(row.id, row.created_at),
    lineage_data: lineageOf(row.lineage_id, row.lineage, row.lineage_created_at),
    ...(JSON.parse(row.details) as PlanDetails),
    parsed_plan: parsed,
  };
  return `${JSON.stringify(plan).slice(0, -1)},"plan_json":${text}}`;
}

const SKELETON = parsedPlan({}, () => recordFields(0));

async function wholePlan(db: Db, row: PlanRow): Promise<string> {
  const text = await planText(db, row.id);
  const fields = recordFields(0, row.created_at);
  let objects = 0;
  return planJson(
    row,
    parsedPlan(parseExact(text), () => ({ ...fields, ID: ++objects })),
    text,
  );
}

async function planPage(
  db: Db,
  { lineage, limit, page }: Queries['planSummaries'],
  write: (row: PlanRow) => string | Promise<string>,
): Promise<string> {
  const size = limit ?? PAGE_SIZE;
  const offset = Math.min(((page ?? 1) - 1) * size, Number.MAX_SAFE_INTEGER);
  const { total, rows } = await findPlans(db, { lineage, limit: page === undefined ? limit : size, offset });
  let plans = '';
  for (const [position, row] of rows.entries()) {
    if (plans.length > LONGEST_PAGE) {
      const details = `These plans come to over ${LONGEST_PAGE / 2 ** 20} MiB. Ask for them with limit=${position} and page, or use /api/plans/summary.`;
      throw new ApiError(400, 'Too many plans', details);
    }
    plans += `${position > 0 ? ',' : ''}${await write(row)}`;
  }
  return `{"page":${page ?? 0},"plans":[${plans}],"total":${total}}`;
}

export function planSummaries(db: Db, query: Queries['planSummaries']): Promise<string> {
  return planPage(db, query, (row) => planJson(row, SKELETON, 'null'));
}

export async function plans(db: Db, query: Queries['plans']): Promise<string> {
  if (query.planid === undefined) return planPage(db, query, (row) => wholePlan(db, row));
  const [row] = (await findPlans(db, { id: query.planid })).rows;
  if (!row) throw new ApiError(404, 'No such plan', `No plan has the ID ${query.planid}.`);
  return wholePlan(db, row);
}
