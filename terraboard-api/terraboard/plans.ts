import { ApiError } from '../../core/model/errors.js';
import type { Plan, PlanDetails } from '../../core/model/terraboard.js';
import { findPlans, planText, type PlanRow } from '../history/plans.js';
import { chunksOf, opening, spool, unspool, type LongText } from '../long-text.js';
import { parseExact } from '../state/json.js';
import type { Db } from '../store/tables.js';
import { recordFields } from './go-text.js';
import { lineageOf } from './lineages.js';
import { parsedPlan } from './parsed-plan.js';
import { PAGE_SIZE, type Queries } from './queries.js';

/** Of a page of whole plans, in characters. Terraboard's default is every plan there is. */
const LONGEST_PAGE = 128 * 2 ** 20;

function planJson(row: PlanRow, parsed: LongText, text: string): LongText {
  const plan: Omit<Plan, 'parsed_plan' | 'plan_json'> = {
    ...recordFields(row.id, row.created_at),
    lineage_data: lineageOf(row.lineage_id, row.lineage, row.lineage_created_at),
    ...(JSON.parse(row.details) as PlanDetails),
  };
  return [opening(plan, 'parsed_plan'), parsed, ',"plan_json":', text, '}'];
}

async function wholePlan(db: Db, row: PlanRow): Promise<LongText> {
  const text = await planText(db, row.id);
  const fields = recordFields(0, row.created_at);
  let objects = 0;
  return planJson(
    row,
    parsedPlan(parseExact(text), () => ({ ...fields, ID: ++objects })),
    text,
  );
}

async function* planPage(
  db: Db,
  { lineage, limit, page }: Queries['planSummaries'],
  write: (row: PlanRow) => LongText | Promise<LongText>,
): AsyncGenerator<string> {
  const size = limit ?? PAGE_SIZE;
  const offset = Math.min(((page ?? 1) - 1) * size, Number.MAX_SAFE_INTEGER);
  const { total, rows } = await findPlans(db, { lineage, limit: page === undefined ? limit : size, offset });
  let length = 0;
  yield `{"page":${page ?? 0},"plans":[`;
  for (const [position, row] of rows.entries()) {
    if (length > LONGEST_PAGE) {
      const details = `These plans come to over ${LONGEST_PAGE / 2 ** 20} MiB. Ask for them with limit=${position} and page, or use /api/plans/summary.`;
      throw new ApiError(400, 'Too many plans', details);
    }
    for await (const chunk of chunksOf([position > 0 ? ',' : '', await write(row)])) {
      length += chunk.length;
      yield chunk;
    }
  }
  yield `],"total":${total}}`;
}

export function planSummaries(db: Db, query: Queries['planSummaries']): LongText {
  const skeleton = spool(parsedPlan({}, () => recordFields(0)));
  return planPage(db, query, async (row) => planJson(row, unspool(await skeleton), 'null'));
}

export async function plans(db: Db, query: Queries['plans']): Promise<LongText> {
  if (query.planid === undefined) return planPage(db, query, (row) => wholePlan(db, row));
  const [row] = (await findPlans(db, { id: query.planid })).rows;
  if (!row) throw new ApiError(404, 'No such plan', `No plan has the ID ${query.planid}.`);
  return wholePlan(db, row);
}
