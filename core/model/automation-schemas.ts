// These schemas document the types of automation.ts.
import { z } from 'zod';
import { AUTOMATION_STATUSES, RUN_STATUSES } from './automation.js';
import type {
  AutomationHosts,
  AutomationList,
  HostAutomation,
  RunDetail,
  RunList,
  SteeringAnswer,
} from './automation.js';

const status = z.enum(AUTOMATION_STATUSES);
const time = z.string().meta({ format: 'date-time' });
const names = z.array(z.string());
const unlessConfined = z.string().nullable().describe('Null for a confined token.');

export const hostAutomation = z.object({
  automation: z.string(),
  hostname: z.string(),
  status,
  reason: z.string(),
  since: time,
  waiting: z.string().nullable().describe('Why it is not run yet, if something other than its turn is in the way.'),
  final: z.boolean().describe('Nothing more is run until the host changes or someone asks.'),
  run: z.int().nullable().describe('The run that it is in, or else its last.'),
  error: unlessConfined,
}) satisfies z.ZodType<HostAutomation>;

export const automationHosts = z.object({
  total: z.int(),
  hosts: z.array(hostAutomation),
}) satisfies z.ZodType<AutomationHosts>;

const automation = z.object({
  name: z.string(),
  runner: z.string(),
  target: unlessConfined,
  hosts: z.record(z.string(), names).describe('Its filters.'),
  hidden: z.literal(true).optional().describe('For a confined token, to which the values in `hosts` are digests.'),
  address: z.string(),
  fields: names,
  after: names,
  max_due: z.int(),
  paused: z.object({ reason: z.string(), since: time }).nullable(),
  counts: z.record(status, z.int()),
});

export const automationList = z.object({ automations: z.array(automation) }) satisfies z.ZodType<AutomationList>;

const run = z.object({
  id: z.int(),
  automation: z.string(),
  status: z.enum(RUN_STATUSES),
  started_at: time,
  ended_at: time.nullable(),
  error: unlessConfined,
  url: unlessConfined,
  hosts: z.array(
    z.object({ hostname: z.string(), status, reason: z.string().describe('Why it was due.'), error: unlessConfined }),
  ),
});

export const runList = z.object({
  runs: z.array(run),
  next: z.int().nullable().describe('The `before` of the next page.'),
}) satisfies z.ZodType<RunList>;

export const runDetail = run.extend({
  output: z.string().nullable().describe('Null without the scope `read`.'),
}) satisfies z.ZodType<RunDetail>;

export const steeringAnswer = z.object({
  dry_run: z.boolean(),
  done: z.boolean().describe('False if the request is stored, and the replica that syncs has yet to take it up.'),
  hosts: names.describe('The hosts that it makes due.'),
}) satisfies z.ZodType<SteeringAnswer>;
