// Turns a submitted plan into what may be stored.
import { z } from 'zod';
import { ApiError } from '../../core/model/errors.js';
import { REDACTED } from '../../core/model/formats.js';
import { isJsonObject, stringifyExact } from '../state/json.js';
import { parseBytes } from '../state/read.js';
import { createRedactor, type RedactionSettings } from '../state/redact.js';
import { Unreadable } from '../state/unreadable.js';
import { compress } from '../store/packing.js';
import type { NewPlan } from '../store/plans.js';

/** As in Go, null is the same as nothing. */
function text(most: number): z.ZodType<string> {
  const given = z.string('must be a string').max(most, `must be at most ${most} characters long`);
  return given.nullish().transform((value) => value ?? '');
}

const detail = text(4096);

export const submissionSchema = z.object(
  {
    lineage: text(512).describe('Of the state that the plan is for'),
    terraform_version: detail,
    git_remote: detail,
    git_commit: detail,
    ci_url: detail,
    source: detail,
    exit_code: z
      .int('must be a whole number')
      .nullish()
      .transform((code) => code ?? 0)
      .describe('0 for no changes, 1 for a failure, 2 for changes'),
    plan_json: z
      .unknown()
      .refine(isJsonObject, 'must be the object that "terraform show -json" prints for a plan')
      .meta({ type: 'object', description: 'What `terraform show -json` prints for the plan' }),
  },
  'must be a JSON object with lineage and plan_json',
);

/** CI systems clone with a token as the user name, and no password. */
const LONE_USER = /^(https?:\/\/)[^\s:/@]+(?=(?::x-oauth-basic|:)?@)/i;

function refusal(details: string): ApiError {
  return new ApiError(400, 'Failed to insert plan to db', details);
}

function readBody(bytes: Uint8Array): z.output<typeof submissionSchema> {
  try {
    const result = submissionSchema.safeParse(parseBytes(bytes));
    if (result.success) return result.data;
    const problems = result.error.issues.map(({ path, message }) => `${path.join('.') || 'The body'} ${message}`);
    throw refusal(`${problems.join('; ')}.`);
  } catch (error) {
    throw error instanceof Unreadable ? refusal(`The body cannot be read: ${error.message}.`) : error;
  }
}

export function preparePlan(bytes: Uint8Array, settings: RedactionSettings): NewPlan {
  const { lineage, plan_json: plan, ...details } = readBody(bytes);
  const redactor = createRedactor(settings);
  redactor.plan(plan);
  for (const name of ['git_remote', 'ci_url'] as const)
    details[name] = details[name].replace(LONE_USER, `$1${REDACTED}`);
  redactor.resource({ mode: 'managed', type: 'plan', attributes: details });
  const data = compress(stringifyExact(plan));
  return { lineage, details: JSON.stringify(details), data, redaction: redactor.fingerprint };
}
