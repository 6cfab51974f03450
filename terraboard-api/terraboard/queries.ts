// Terraboard's parameters. An empty one is absent, an unknown one is ignored, and of a repeated one the first counts.
import { z } from 'zod';

export const PAGE_SIZE = 20;

/** Longer than a public key, the longest thing that people search for. It bounds the cost of a match. */
const MAX_PATTERN_LENGTH = 2048;

function parameter<Value>(
  description: string,
  schema: z.ZodType<Value, string>,
): z.ZodOptional<z.ZodType<Value | undefined>> {
  const first = (given: unknown): unknown => [given].flat()[0] || undefined;
  return z.preprocess(first, schema.optional()).optional().describe(description);
}

function text(description: string): z.ZodOptional<z.ZodType<string | undefined>> {
  return parameter(description, z.string());
}

function pattern(subject: string): z.ZodOptional<z.ZodType<string | undefined>> {
  const bounded = z.string().max(MAX_PATTERN_LENGTH, `must be at most ${MAX_PATTERN_LENGTH} characters long`);
  return parameter(
    `Part of ${subject}, in its case. % is any run, _ is any character, and a backslash escapes`,
    bounded,
  );
}

/** Whatever is no such number counts as absent. */
function lenientNumber(description: string, least: number): z.ZodOptional<z.ZodType<number | undefined>> {
  const read = (given: string): number | undefined =>
    /^\+?\d{1,14}$/.test(given) && Number(given) >= least ? Number(given) : undefined;
  return parameter(description, z.string().transform(read));
}

const ordinal = z
  .string()
  .regex(/^\+?0*[1-9]\d{0,13}$/, 'must be a whole number, from 1')
  .transform(Number);

const nothing = z.object({});
const limit = lenientNumber('How many to give. By default, all', 0);
const plans = z.object({
  lineage: text('Exact'),
  limit,
  page: lenientNumber(`From 1. A page has \`limit\` plans, or else ${PAGE_SIZE}`, 1),
});
const search = z.object({
  type: pattern('the resource type'),
  name: pattern("the resource's name"),
  key: pattern("a top-level attribute's key"),
  value: pattern("the attribute's JSON text"),
  tf_version: pattern('the Terraform version'),
  lineage_value: pattern('the lineage'),
  versionid: text('A version id, or * for all history. By default, the current versions'),
  page: parameter(`From 1, in pages of ${PAGE_SIZE}`, ordinal),
});

export const QUERIES = {
  lineages: z.object({ limit }),
  stats: z.object({ page: parameter(`From 1, in pages of ${PAGE_SIZE}. By default, all rows`, ordinal) }),
  terraformCounts: z.object({ orderBy: text('`version` for the highest first. By default, the commonest first') }),
  snapshot: z.object({ versionid: text('By default, the current version') }),
  activity: nothing,
  compare: z.object({ from: text('A version id'), to: text('A version id') }),
  search,
  types: nothing,
  typeCounts: nothing,
  names: nothing,
  keys: z.object({ resource_type: text('Exact') }),
  terraformVersions: nothing,
  plans: plans.extend({ planid: parameter('Gives this one plan, in place of a page', ordinal) }),
  planSummaries: plans,
};

export type Queries = { [Name in keyof typeof QUERIES]: z.output<(typeof QUERIES)[Name]> };
