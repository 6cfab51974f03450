// Turns a submitted plan into what may be stored.
import { z } from 'zod';
import { ApiError } from '../../core/model/errors.js';
import { REDACTED } from '../../core/model/formats.js';
import { noteSecretChanges } from '../plans/secrets.js';
import { summarisePlan } from '../plans/summary.js';
import { isJsonObject, stringifyExact } from '../state/json.js';
import { isRawState, parseBytes } from '../state/read.js';
import { createRedactor, type RedactionSettings } from '../state/redact.js';
import { Unreadable } from '../state/unreadable.js';
import { compress } from '../store/packing.js';
import type { NewPlan } from '../store/plans.js';

/** As in Go, null is the same as nothing. */
function text(most: number): z.ZodType<string> {
  const given = z.string('must be a string').max(most, `must be at most ${most} characters long`);
  return given.nullish().transform((value) => value ?? '');
}

const detail = text(4096).describe('Text to show with the plan, of at most 4,096 characters');

/** Undefined for a plan. A state marks its secrets in other places than a plan does, so it must not pass for one. */
function whatElse(plan: unknown): string | undefined {
  if (!isJsonObject(plan)) return 'must be an object';
  if (isRawState(plan) || 'values' in plan) return 'is a state, not a plan';
  return 'planned_values' in plan || 'resource_changes' in plan ? undefined : 'is not a plan';
}

export const submissionSchema = z.object(
  {
    lineage: text(512).describe('Of the state that the plan is for; at most 512 characters'),
    state: text(512).describe(
      "That state's id, <source>/<path>. It need not exist yet, so this also places a first plan",
    ),
    terraform_version: detail,
    git_remote: detail,
    git_commit: detail,
    ci_url: detail,
    source: detail,
    exit_code: z
      .int('must be a whole number')
      .nullish()
      .transform((code) => code ?? 0)
      .describe('0 for no changes (the default), 1 for a failure, 2 for changes'),
    plan_json: z
      .unknown()
      .superRefine((plan, context) => {
        const what = whatElse(plan);
        if (what) context.addIssue(`${what}; send what "terraform show -json tfplan" prints for a saved plan`);
      })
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
  const result = submissionSchema.safeParse(parseBytes(bytes));
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${path.join('.') || 'The body'} ${message}`);
  throw refusal(`${problems.join('; ')}.`);
}

function prepare(bytes: Uint8Array, settings: RedactionSettings): NewPlan {
  const { lineage, state, plan_json: plan, ...details } = readBody(bytes);
  const redactor = createRedactor(settings);
  const secrets = noteSecretChanges(plan, () => redactor.plan(plan));
  for (const name of ['git_remote', 'ci_url'] as const)
    details[name] = details[name].replace(LONE_USER, `$1${REDACTED}`);
  redactor.resource({ mode: 'managed', type: 'plan', attributes: details });
  return {
    lineage,
    state: state || null,
    details: JSON.stringify(details),
    summary: JSON.stringify(summarisePlan(plan, details.exit_code)),
    secrets: JSON.stringify(secrets),
    data: compress(stringifyExact(plan)),
    redaction: redactor.fingerprint,
  };
}

export function preparePlan(bytes: Uint8Array, settings: RedactionSettings): NewPlan {
  try {
    return prepare(bytes, settings);
  } catch (error) {
    throw error instanceof Unreadable ? refusal(`The body cannot be read: ${error.message}.`) : error;
  }
}
