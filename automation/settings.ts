// The configuration's `automations`.
import { z } from 'zod';
import { optionsOf, INVENTORY_PARAMETERS } from '../awx-inventory/query.js';
import type { InventoryOptions } from '../awx-inventory/options.js';
import { countSetting, durationSetting, namesSetting } from '../core/model/settings.js';
import { unique } from '../core/settings/schemas.js';
import { withFilters } from '../fleet/query.js';
import type { ConfiguredRunner } from './runner.js';
import { RUNNERS } from './runners.js';
import { WATCHABLE_FIELDS } from './values.js';

/** A filter's name, and the values of which it takes any. */
export type Filters = Readonly<Record<string, string[]>>;

export interface Automation {
  readonly name: string;
  readonly hosts: Filters;
  /** With `hosts` as its filter. */
  readonly inventory: InventoryOptions;
  readonly fields: readonly string[];
  /** With all that those come after in turn. */
  readonly after: readonly string[];
  readonly batch: number;
  readonly maxDue: number;
  readonly timeoutMs: number;
  readonly reachTimeoutMs: number;
  readonly runner: ConfiguredRunner & { readonly type: string };
}

const DEFAULT_FIELDS = WATCHABLE_FIELDS.filter((field) => field !== 'description' && field !== 'status');
/** That many of the longest names still fit in the one argument that is Ansible's limit. */
const MAX_BATCH = 500;

const period = durationSetting.refine((ms) => ms > 0 && ms <= 86_400_000, 'must be more than 0 and at most 1d');
const positive = countSetting.pipe(z.int().min(1, 'must be at least 1'));
/** As a query's filters are read. */
const composed = z.string().trim().normalize('NFC');
const filters = z.record(composed, namesSetting.pipe(z.array(composed).min(1, 'must name at least one')));

function automationSchema(folder: string): z.ZodType<Automation> {
  const runners = Object.entries(RUNNERS).map(([type, schema]) => [type, schema(folder).optional()] as const);
  const keys = z.strictObject({
    name: z
      .string()
      .regex(/^[A-Za-z0-9][\w.-]{0,62}$/, 'must be at most 63 letters, digits, ".", "-" and "_"')
      .describe('Up to 63 letters, digits, `.`, `-` and `_`.'),
    hosts: filters
      .default({})
      .describe(
        "The inventory's filters, such as `{ project: [pay, shop], labels.tier: web }`. Without them, every host.",
      ),
    address: INVENTORY_PARAMETERS.address.describe(
      'What `ansible_host` holds: `ip`, `hostname` or `labels.<key>`. For hosts without an `ip`, use `hostname`.',
    ),
    'group-by': INVENTORY_PARAMETERS.group_by.describe(
      "The fields whose values become groups, as in the inventory's `group_by`.",
    ),
    'group-names': INVENTORY_PARAMETERS.group_names.meta({
      description: '`prefixed` gives the group `account_nginx`, and `both` also gives `nginx`.',
      default: 'prefixed',
    }),
    layout: INVENTORY_PARAMETERS.layout.describe(
      '`flat` has everything on each host, and `compact` is quicker for Ansible to read.',
    ),
    fields: namesSetting
      .pipe(z.array(z.enum(WATCHABLE_FIELDS)))
      .default(DEFAULT_FIELDS)
      .meta({
        description:
          "The fields whose change runs it again; by default all but `description` and `status`. `applications` is the list of a host's applications.",
        default: '',
      }),
    after: namesSetting
      .default([])
      .describe('Automations, listed before this one, that must be done with a host first.'),
    batch: positive
      .pipe(z.int().max(MAX_BATCH, `must be at most ${MAX_BATCH}`))
      .default(20)
      .describe('The most hosts in one run, up to 500.'),
    'max-due': positive
      .default(100)
      .describe('If more hosts than this are due at once, it pauses until a person resumes it.'),
    timeout: period.prefault('1h').describe('After this long a run is ended, and its hosts have failed. At most `1d`.'),
    'reach-timeout': period.prefault('30m').describe('How long an unreachable host is tried. At most `1d`.'),
    ...(Object.fromEntries(runners) as Record<keyof typeof RUNNERS, z.ZodOptional<z.ZodType<ConfiguredRunner>>>),
  });
  return keys.transform((given, context) => {
    const [runner, other] = (Object.keys(RUNNERS) as (keyof typeof RUNNERS)[]).flatMap((type) =>
      given[type] ? { ...given[type], type } : [],
    );
    if (!runner || other) context.addIssue(`needs exactly one of ${Object.keys(RUNNERS).join(' and ')}`);
    const selection = withFilters({}).safeParse(given.hosts);
    for (const { path, message } of selection.error?.issues ?? []) {
      context.addIssue({ code: 'custom', path: ['hosts', ...path.slice(0, 1)], message });
    }
    if (!runner || !selection.success) return z.NEVER;
    const { name, hosts, address, fields, after, batch } = given;
    const grouping = { group_by: given['group-by'], group_names: given['group-names'], layout: given.layout };
    const inventory = optionsOf({
      ...selection.data,
      ...grouping,
      address,
      allow_empty: false,
      allow_incomplete: false,
    });
    const limits = {
      batch,
      maxDue: given['max-due'],
      timeoutMs: given.timeout,
      reachTimeoutMs: given['reach-timeout'],
    };
    return { name, hosts, inventory, fields, after, ...limits, runner };
  });
}

/** An automation may come only after earlier ones, so there can be no cycle. */
function withAllBefore(automations: Automation[], context: z.RefinementCtx): Automation[] {
  const earlier = new Map<string, Automation>();
  for (const [index, automation] of automations.entries()) {
    const unknown = automation.after.find((name) => !earlier.has(name));
    const message = `must name an automation that is listed before this one, not ${JSON.stringify(unknown)}`;
    if (unknown !== undefined) context.addIssue({ code: 'custom', path: [index, 'after'], message });
    const after = automation.after.flatMap((name) => [...(earlier.get(name)?.after ?? []), name]);
    earlier.set(automation.name, { ...automation, after: [...new Set(after)] });
  }
  return [...earlier.values()];
}

export function automationSettings(folder: string): z.ZodType<Automation[]> {
  return z.array(automationSchema(folder)).superRefine(unique('name', 'automations')).transform(withAllBefore);
}
