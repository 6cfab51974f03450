// The answers of /api/findings, /api/applications and /api/hosts. These schemas document them; fleet-answers.ts has the types.
import { z } from 'zod';
import { hostAutomation } from './automation-schemas.js';
import { HOST_STATUSES, type FieldsOf, type Json, type Kind } from './declaration.js';
import { DISABLED_REASONS } from './disabled.js';
import { schemaOf, SCRAPE_FIELDS, type Field, type Schema } from './fields.js';
import { FINDING_CODES } from './finding-codes.js';
import type { Finding, FindingCode } from './findings.js';
import type { ApplicationList, FindingList, HostDetail, HostList } from './fleet-answers.js';
import { JOIN_OUTCOMES, JOIN_STEPS } from './joining.js';

function valueOf({ type }: Field): z.ZodType {
  if (type === 'string') return z.string();
  if (type === 'list(string)') return z.array(z.string());
  if (type === 'map(any)') return z.record(z.string(), z.unknown());
  if (type === 'map(object)') return z.record(z.string(), objectOf(SCRAPE_FIELDS));
  return z.record(z.string(), type === 'map(number)' ? z.int() : z.string());
}

function objectOf(schema: Schema): z.ZodType {
  const members = Object.entries(schema).map(([name, field]) => {
    const value = valueOf(field).describe(field.description);
    return [name, field.required ? value : value.optional()] as const;
  });
  return z.object(Object.fromEntries(members));
}

function fieldsOf<K extends Kind>(kind: K): z.ZodType<FieldsOf[K]> {
  return objectOf(schemaOf(kind)) as z.ZodType<FieldsOf[K]>;
}

export const findingCode = z.enum(Object.keys(FINDING_CODES) as FindingCode[]);
export const severity = z.enum(['error', 'warning']);

export const findingSchema: z.ZodType<Finding> = z.object({
  code: findingCode,
  severity,
  message: z.string(),
  fix: z.string(),
  state: z.string().optional(),
  address: z.string().optional(),
});

const total = z.int().describe('How many match, on all pages.');

const place = {
  state: z.string().describe('The id of the state that declares it.'),
  address: z.string(),
  held: z.boolean().describe('Gone from its state, but its removal is not yet certain.'),
};

const applicationId = z.string().describe('`project/service/application`');

export const findingList = z.object({
  findings: z.array(findingSchema),
  total: total.optional().describe('How many match, on all pages. Given only with `limit` or `offset`.'),
}) satisfies z.ZodType<FindingList>;

const applicationSummary = z.object({
  id: applicationId,
  ...place,
  fields: fieldsOf('application'),
  hosts: z.int().describe('How many hosts that pass the filters join this declaration.'),
});

/** One entry for each declaration, so an id appears once for each environment. */
export const applicationList = z.object({
  total,
  applications: z.array(applicationSummary),
}) satisfies z.ZodType<ApplicationList>;

const hostHeading = {
  hostname: z.string(),
  ip: z
    .string()
    .nullable()
    .describe('Null if it has none yet, or if its name or its address may lead to another machine.'),
  contested: z.boolean().describe('Its name stands for several machines.'),
  disabled: z.enum(DISABLED_REASONS).nullable().describe('Why nothing may run on it; null if it is enabled.'),
};

const membership = {
  id: applicationId,
  ...place,
  adopted: z.boolean().describe('Made from an `ansible_host`, or from a virtual machine that no host declares.'),
  ip: z.string().nullable(),
  status: z.enum(HOST_STATUSES),
  environment: z.string().nullable(),
  zone: z.string().nullable(),
  join: z.enum(JOIN_OUTCOMES),
};

const hostSummary = z.object({ ...hostHeading, applications: z.array(z.object(membership)) });

export const hostList = z.object({ total, hosts: z.array(hostSummary) }) satisfies z.ZodType<HostList>;

const consideredApplication = z.object({
  ...place,
  environment: z.string().nullable(),
  zone: z.string().nullable(),
  chosen: z.boolean(),
  reason: z.string().describe('Why it was chosen, or not.'),
});

const tracedMembership = z.object({
  ...membership,
  declared: fieldsOf('host').describe("The host's own fields, with the environment that it takes from its state."),
  fields: fieldsOf('application').describe('What it has after the join.'),
  steps: z.array(z.enum(JOIN_STEPS)).describe('What it has in common with the applications that it joined.'),
  reason: z.string().describe('The outcome of the join, in a sentence.'),
  considered: z
    .array(consideredApplication)
    .describe('Declarations of the application, chosen ones first; at most 20.'),
});

const hostTarget = z.object({
  route: z.string().describe('The route that lists it, with default parameters.'),
  target: z.string(),
  labels: z.record(z.string(), z.string()),
});

export const hostDetail = z.object({
  ...hostHeading,
  applications: z.array(tracedMembership).describe('Every declaration of the hostname, identical ones included.'),
  targets: z.array(hostTarget),
  groups: z.array(z.string()).describe('Its Ansible groups, with default parameters.'),
  variables: z
    .array(z.object({ name: z.string(), value: z.unknown() as z.ZodType<Json>, from: z.string() }))
    .describe('Its declared variables, once for each place: `host`, `application ID` or `group NAME`.'),
  findings: z.array(findingSchema).describe('Those of the host, of its applications and of their states.'),
  automations: z
    .array(hostAutomation)
    .optional()
    .describe('Absent for a past time, if none is configured, and while the store is away.'),
}) satisfies z.ZodType<HostDetail>;
