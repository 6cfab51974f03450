// Terraboard's answers, for the OpenAPI document and as types. Names and oddities are Terraboard's.
import { z } from 'zod';

const text = z.string();
const texts = z.array(text);
const jsonText = text.describe('JSON text, to be parsed a second time');
const textMap = z.record(text, text);

const record = z.object({ ID: z.int(), CreatedAt: text, UpdatedAt: text, DeletedAt: z.null() });
const lineage = record.extend({ lineage: text, states: z.null(), plans: z.null() });
const counts = z.array(z.object({ count: text, name: text }));

const version = z.object({
  path: text,
  version_id: text,
  resource_count: z.int(),
  terraform_version: text,
  serial: z.number(),
});
const stats = z.array(version.extend({ lineage_value: text, last_modified: text }));

const module = z.object({
  path: text.describe('Empty for the root module'),
  resources: z.array(
    z.object({ type: text, name: text, index: text, attributes: z.array(z.object({ key: text, value: jsonText })) }),
  ),
  outputs: z.array(z.object({ sensitive: z.boolean(), name: text, value: jsonText })),
});

const resourceDiff = z.object({
  only_in_old: textMap.describe('Attributes that only `to` has'),
  only_in_new: textMap.describe('Attributes that only `from` has'),
  unified_diff: text.describe('Backwards: `-` lines are those of `to`'),
});

const lock = z.object({
  ID: text,
  Operation: text,
  Info: text,
  Who: text,
  Version: text,
  Created: text.nullable(),
  Path: text,
});

const searchResult = z.object({
  path: text,
  version_id: text,
  tf_version: text,
  serial: z.number(),
  lineage_value: text,
  module_path: text,
  resource_type: text,
  resource_name: text,
  resource_index: text,
  attribute_key: text,
  attribute_value: jsonText,
});

/** What the submitter said about a plan. */
const planDetails = z.object({
  terraform_version: text,
  git_remote: text,
  git_commit: text,
  ci_url: text,
  source: text,
  exit_code: z.int(),
});

const plan = record.extend({
  lineage_data: lineage,
  ...planDetails.shape,
  parsed_plan: record.loose().describe('The plan with its maps as lists. In a summary, an empty skeleton'),
  plan_json: z.unknown().describe('What was submitted, redacted. In a summary, null'),
});

const planPage = z.object({ page: z.int(), plans: z.array(plan), total: z.int() });

export const ANSWERS = {
  version: z.object({ copyright: text, version: text }),
  user: z.object({ name: text, avatar_url: text, logout_url: text }),
  locks: z.record(text, lock),
  lineages: z.array(lineage),
  stats: z.object({ page: z.int().describe('-1 if none was asked for'), states: stats, total: z.int() }),
  terraformCounts: counts,
  snapshot: z.object({
    path: text,
    version: z.object({ version_id: text, last_modified: text }),
    terraform_version: text,
    serial: z.number(),
    modules: z.array(module),
  }),
  activity: stats,
  compare: z.object({
    stats: z.object({ from: version, to: version }),
    differences: z.object({
      only_in_old: textMap.describe('Resources that only `from` has'),
      only_in_new: textMap.describe('Resources that only `to` has'),
      in_both: texts,
      resource_diff: z.record(text, resourceDiff),
    }),
  }),
  search: z.object({ page: z.int(), results: z.array(searchResult), total: z.int() }),
  types: texts,
  typeCounts: counts,
  names: texts,
  keys: texts,
  terraformVersions: texts,
  plans: z.union([planPage, plan]),
  planSummaries: planPage,
};

export type Answer<Name extends keyof typeof ANSWERS> = z.output<(typeof ANSWERS)[Name]>;
export type RecordFields = z.output<typeof record>;
export type Lineage = z.output<typeof lineage>;
export type NamedCount = z.output<typeof counts>[number];
export type SearchResult = z.output<typeof searchResult>;
export type PlanDetails = z.output<typeof planDetails>;
export type Plan = z.output<typeof plan>;
