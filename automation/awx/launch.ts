// AWX makes a job of every launch that it gets, so a run's launch is sent once. If its answer is lost, the job is sought.
import { z } from 'zod';
import { parseJson } from '../../core/client/parse-json.js';
import { isObject } from '../../core/model/values.js';
import { pageShape, Refusal, type Awx } from './api.js';
import { jobShape, type Job } from './jobs.js';
import { RUN_VARIABLE, type AwxSettings } from './settings.js';
import type { Template } from './template.js';

/** Stored before the launch: enough to tell its job from every other. */
export interface Intent {
  readonly template: number;
  readonly user: number;
  /** The template's newest job before the launch. Ids only grow, and need no clock. */
  readonly after: number;
  readonly limit: string;
  /** The run's key, if the template takes it as a variable. */
  readonly mark: string | undefined;
}

/** AWX hands a limit to Ansible unread, and to Ansible an empty one means every host. */
export function refusePatterns(names: readonly string[]): void {
  const pattern = names.find((name) => /^(?:all|ungrouped|)$|^[-~&!@]|[*?[\]:,\s]/.test(name));
  if (names.length === 0) throw new Refusal('The limit would be empty, which means every host', 'Name a host');
  if (pattern !== undefined)
    throw new Refusal(`Ansible reads "${pattern}" as a pattern, not a name`, 'Rename the host');
}

export async function intend(awx: Awx, template: Template, run: string, names: readonly string[]): Promise<Intent> {
  const query = { unified_job_template: template.id, order_by: '-id', page_size: 1 };
  const { results } = await awx.get('unified_jobs/', pageShape(z.object({ id: z.int() })), query);
  const mark = template.ask_variables_on_launch ? run : undefined;
  return { template: template.id, user: awx.user, after: results[0]?.id ?? 0, limit: names.join(','), mark };
}

export function launch(awx: Awx, template: Template, { limit, mark }: Intent, settings: AwxSettings): Promise<Job> {
  const variables = { ...settings['extra-vars'], ...(mark && { [RUN_VARIABLE]: mark }) };
  const body = { limit, ...(Object.keys(variables).length > 0 && { extra_vars: variables }) };
  return awx.postOnce(`${template.url}launch/`, jobShape, body);
}

function isOf({ limit, mark }: Intent, job: Job): boolean {
  const variables = parseJson(job.extra_vars ?? '');
  return mark === undefined ? job.limit === limit : isObject(variables) && variables[RUN_VARIABLE] === mark;
}

/** A launch that AWX is still working on is not listed yet, so only a search after `launch-wait` proves there is none. */
export async function seek(awx: Awx, intent: Intent, waitMs: number): Promise<Job | undefined> {
  const { template, user, after } = intent;
  const query = { unified_job_template: template, created_by: user, launch_type: 'manual', id__gt: after };
  const certainAt = performance.now() + waitMs;
  for (;;) {
    const isLast = performance.now() >= certainAt;
    const job = (await awx.list('unified_jobs/', jobShape, { ...query, order_by: 'id' })).find((one) =>
      isOf(intent, one),
    );
    if (job || isLast) return job;
    await awx.pause();
  }
}
