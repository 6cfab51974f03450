// The configuration's `policy`.
import { z } from 'zod';
import { FIELDS } from '../../core/model/fields.js';
import type { Policy } from '../../core/model/policy.js';
import { namesSetting } from '../../core/model/settings.js';
import { unique } from '../../core/settings/schemas.js';
import { labelKeyOf } from '../../fleet/filter.js';
import { withFilters } from '../../fleet/query.js';

/** The fields that a rule may require: all but those that every host has anyway. */
const REQUIRABLE = Object.keys({ ...FIELDS.application, ...FIELDS.host }).filter(
  (name) => !['project', 'service', 'application', 'hostname', 'status'].includes(name),
);

/** Spelled as declarations are once they have been read. */
const names = namesSetting
  .transform((all) => [...new Set(all.map((name) => name.trim().normalize('NFC')))])
  .pipe(z.array(z.string()).min(1, 'must name at least one'));

const hosts = z.record(z.string(), names).superRefine((filters, context) => {
  for (const { path, message } of withFilters({}).safeParse(filters).error?.issues ?? []) {
    context.addIssue({ code: 'custom', path: path.slice(0, 1), message });
  }
});

const requirement = z
  .string()
  .refine(
    (name) => REQUIRABLE.includes(name) || labelKeyOf(name),
    `must be labels.<key>, or one of ${REQUIRABLE.join(', ')}`,
  );

const rule = z.strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z0-9][\w.-]{0,62}$/, 'must be at most 63 letters, digits, ".", "-" and "_"')
    .describe('Named in its findings. Up to 63 letters, digits, `.`, `-` and `_`.'),
  hosts: hosts.default({}).describe('Filters, such as `{ environment: prod }`. Without them, every host.'),
  require: names
    .pipe(z.array(requirement))
    .describe(
      'The fields, and `labels.<key>`, that each host or its application must give. An empty value does not count.',
    ),
  severity: z
    .enum(['error', 'warning'])
    .default('error')
    .describe('Whether a breach is the error `policy-breach` or the warning `policy-warning`.'),
});

export const policySettings: z.ZodType<Policy> = z.strictObject({
  production: names
    .optional()
    .describe(
      'The environments that are production. Without it, those with the word `prod`, `production` or `prd` in their name, but not `pre-prod` or `nonprod`.',
    ),
  rules: z
    .array(rule)
    .superRefine(unique('name', 'rules'))
    .default([])
    .describe('What hosts must have. A breach never changes what Prometheus or Ansible is given.'),
});
