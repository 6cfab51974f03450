// Finds the template, and refuses one that could run on more hosts than a launch names.
import { z } from 'zod';
import { hasStatus, Refusal, type Awx } from './api.js';
import { RUNS_PLAYS } from './jobs.js';
import type { AwxSettings } from './settings.js';

const templateShape = z.object({
  id: z.int(),
  name: z.string(),
  type: z.enum(['job_template', 'workflow_job_template']),
  url: z.string(),
  inventory: z.int().nullable(),
  job_type: z.string().optional(),
  ask_limit_on_launch: z.boolean(),
  ask_variables_on_launch: z.boolean(),
  ask_inventory_on_launch: z.boolean(),
  summary_fields: z.object({ user_capabilities: z.object({ start: z.boolean() }) }),
});

const nodeShape = z.object({
  inventory: z.int().nullable(),
  related: z.object({ unified_job_template: z.string().optional() }),
  summary_fields: z.object({ unified_job_template: z.object({ unified_job_type: z.string() }).optional() }),
});

const needsShape = z.object({
  variables_needed_to_start: z.array(z.string()),
  passwords_needed_to_start: z.array(z.string()).default([]),
});

export type Template = z.output<typeof templateShape>;

export function titleOf({ type, name }: Pick<Template, 'type' | 'name'>): string {
  return `${type === 'job_template' ? 'job template' : 'workflow template'} "${name}"`;
}

/** AWX's named URLs part names with `++`, and write a plus within a name as `[+]`. */
export function namedPath(name: string): string {
  return name
    .split('++')
    .map((part) => encodeURIComponent(part).replaceAll('%2B', '[+]'))
    .join('++');
}

async function find(awx: Awx, settings: AwxSettings): Promise<Template> {
  const { type, template: name } = settings;
  const wanted = { type, name };
  const missing = new Refusal(
    `AWX has no ${titleOf(wanted)} that the token's user may see`,
    'Check its name, and give the user the Execute role',
  );
  let key = namedPath(name);
  if (!name.includes('++') && !/^\d+$/.test(name)) {
    // Given a bare name, AWX would silently take the oldest organization's.
    const [first, second] = await awx.list(`${type}s/`, z.object({ id: z.int() }), { name });
    if (second) throw new Refusal(`Several organizations have a ${titleOf(wanted)}`, `Write ${name}++ORGANIZATION`);
    if (!first) throw missing;
    key = String(first.id);
  }
  return awx.get(`${type}s/${key}/`, templateShape).catch((error: unknown) => {
    throw hasStatus(error, 404) ? missing : error;
  });
}

/** The inventories of all its plays. AWX drops what a template does not prompt for, and runs it all the same. */
async function inventoriesOf(
  awx: Awx,
  template: Template,
  offered: number | null,
  within: Template[],
): Promise<number[]> {
  const title = [template, ...within].map(titleOf).join(' in the ');
  if (!template.ask_limit_on_launch) {
    const fix = 'Turn on "Prompt on launch" beside its Limit';
    throw new Refusal(`The ${title} does not prompt for a limit, so it would run on its whole inventory`, fix);
  }
  const inventory = (template.ask_inventory_on_launch ? offered : null) ?? template.inventory;
  if (template.type === 'job_template') {
    if (inventory === null) throw new Refusal(`The ${title} has no inventory`, 'Give it one');
    return [inventory];
  }
  if (within.some(({ id }) => id === template.id)) throw new Refusal(`The ${title} contains itself`, 'Take it out');
  const inventories: number[] = [];
  for (const node of await awx.list(`${template.url}workflow_nodes/`, nodeShape)) {
    const { related, summary_fields: summary } = node;
    const type = summary.unified_job_template?.unified_job_type;
    if (!related.unified_job_template || (type && !RUNS_PLAYS.includes(type))) continue;
    const inner = await awx.get(related.unified_job_template, templateShape);
    inventories.push(...(await inventoriesOf(awx, inner, inventory ?? node.inventory, [template, ...within])));
  }
  return inventories;
}

async function refuseUnlaunchable(awx: Awx, template: Template, settings: AwxSettings): Promise<void> {
  const [title, variables] = [titleOf(template), Object.keys(settings['extra-vars'])];
  if (!template.summary_fields.user_capabilities.start) {
    throw new Refusal(`The token's user may not launch the ${title}`, 'Give it the Execute role');
  }
  if (template.job_type === 'check') throw new Refusal(`The ${title} only checks`, 'Set its job type to Run');
  const needs = await awx.get(`${template.url}launch/`, needsShape);
  const unanswered = needs.variables_needed_to_start.filter((name) => !variables.includes(name));
  if (unanswered.length > 0) throw new Refusal(`The ${title} needs ${unanswered.join(', ')}`, 'Add it to extra-vars');
  if (needs.passwords_needed_to_start.length > 0) {
    throw new Refusal(`The ${title} asks for a password at each launch`, 'Store it in the credential');
  }
  const ignored = variables.filter((name) => !needs.variables_needed_to_start.includes(name));
  if (ignored.length > 0 && !template.ask_variables_on_launch) {
    const fix = 'Turn on "Prompt on launch" beside its Variables';
    throw new Refusal(`The ${title} would ignore ${ignored.join(', ')} of extra-vars`, fix);
  }
}

export async function vetTemplate(
  awx: Awx,
  settings: AwxSettings,
): Promise<{ template: Template; inventories: number[] }> {
  const template = await find(awx, settings);
  const inventories = [...new Set(await inventoriesOf(awx, template, null, []))];
  if (inventories.length === 0) throw new Refusal(`The ${titleOf(template)} runs no job template`, 'Add one');
  await refuseUnlaunchable(awx, template, settings);
  return { template, inventories };
}
