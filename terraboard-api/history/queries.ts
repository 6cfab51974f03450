// The parameters of the native routes. An unknown one, or a malformed value, is a 400 that names it.
import { z } from 'zod';
import { anyOf, DEFAULT_LIMIT, MAX_LIMIT } from '../../core/server/parameters.js';
import { STATE_STATUSES } from '../../core/model/history.js';
import { countSetting, listSetting } from '../../core/model/settings.js';

const ANY_OF = 'Exact; repeat for any of';
const DEFAULT_VERSION = 'By default the current version, or the last of a state that is gone';

function limit(fallback: number, most: number): z.ZodDefault<z.ZodType<number>> {
  const bounded = countSetting.pipe(z.number().max(most, `must be at most ${most}`));
  return bounded.default(fallback).describe(`How many to give: ${fallback} by default, at most ${most}`);
}

const offset = countSetting.default(0).describe('How many to skip');
const page = { limit: limit(DEFAULT_LIMIT, MAX_LIMIT), offset };
const exact = listSetting.optional().describe(ANY_OF);
const id = z.string().min(1).describe("The state's id: <source>/<path>");
const version = countSetting.optional().describe(`A version's id. ${DEFAULT_VERSION}`);

/** The limit leaves room for a public key. The text is trimmed, since what is pasted often ends in a space. */
const typed = z
  .string()
  .trim()
  .max(2048, 'must be at most 2048 characters long')
  .transform((text) => text || undefined)
  .optional();
const flag = z.stringbool({ truthy: ['true'], falsy: ['false'] });

export const QUERIES = {
  states: z.strictObject({
    q: z.string().trim().optional().describe('Text in the id or the lineage, in any case'),
    source: exact,
    lineage: exact,
    terraform_version: exact,
    status: anyOf(z.enum(STATE_STATUSES)).describe(`${ANY_OF}. By default, all but gone`),
    locked: flag.optional().describe('With `true`, only locked states; with `false`, only the others'),
    order: z.enum(['id', 'modified']).default('id').describe('By id, or with the last modified first'),
    ...page,
  }),
  state: z.strictObject({ id }),
  versions: z.strictObject({ id, ...page }),
  timeline: z.strictObject({ id, ...page }),
  contents: z.strictObject({ id, version }),
  resources: z.strictObject({
    id,
    version,
    q: z.string().trim().optional().describe('Text in the address, in any case'),
    address: exact,
    module: anyOf(z.string()).describe(`${ANY_OF}. Empty for the root module`),
    type: exact,
    mode: z.enum(['managed', 'data', 'all']).default('all'),
    ...page,
  }),
  diff: z.strictObject({
    id,
    from: countSetting.optional().describe("A version's id. By default, the one before `to`"),
    to: version,
    span: z
      .enum(['version', 'apply'])
      .default('version')
      .describe('With `apply`, `from` is by default the version that the apply of `to` started from'),
    ...page,
  }),
  // Each change costs a comparison.
  changes: z.strictObject({ limit: limit(20, 100) }),
  attributes: z.strictObject({
    type: typed,
    name: typed,
    key: typed,
    value: typed,
    tf_version: typed,
    history: flag.default(false),
    limit: limit(20, 100),
    offset,
  }),
  planList: z.strictObject({ state: id.optional(), ...page }),
  plan: z.strictObject({ id: countSetting, ...page }),
  planJson: z.strictObject({ id: countSetting }),
};

export type Queries = { [Name in keyof typeof QUERIES]: z.output<(typeof QUERIES)[Name]> };
