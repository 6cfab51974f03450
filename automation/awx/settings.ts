import { z } from 'zod';
import type { ConfiguredRunner } from '../runner.js';
import { authoritySetting, periodSetting, tokenSetting, urlSetting, type RemoteSettings } from '../remote-settings.js';

/** Marks a job as that of one run, where the template prompts for variables. */
export const RUN_VARIABLE = 'kabang_run';

export interface AwxSettings extends RemoteSettings {
  readonly 'token-file': () => string;
  readonly type: 'job_template' | 'workflow_job_template';
  /** An id, a name, or `name++organization`. */
  readonly template: string;
  readonly 'inventory-sources'?: readonly string[];
  readonly 'extra-vars': Readonly<Record<string, unknown>>;
  readonly poll: number;
  readonly 'launch-wait': number;
}

const idOrName = z.union([z.string().min(1), z.int().positive().transform(String)], 'must be a name or an id');

export function awxSettings(folder: string): z.ZodType<ConfiguredRunner> {
  return z
    .strictObject({
      url: urlSetting,
      'token-file': tokenSetting(folder),
      'ca-file': authoritySetting(folder).optional(),
      'job-template': idOrName.optional(),
      'workflow-template': idOrName.optional(),
      'inventory-sources': z.array(idOrName).min(1).optional(),
      'extra-vars': z
        .record(z.string(), z.json())
        .refine((variables) => !(RUN_VARIABLE in variables), `must not set ${RUN_VARIABLE}`)
        .default({}),
      poll: periodSetting.prefault('2s'),
      // AWX's web server ends any request after 115 seconds.
      'launch-wait': periodSetting.prefault('150s'),
    })
    .transform(({ 'job-template': job, 'workflow-template': workflow, ...rest }, context) => {
      const template = job ?? workflow;
      if (template === undefined || (job && workflow)) {
        context.addIssue('needs exactly one of job-template and workflow-template');
        return z.NEVER;
      }
      const settings: AwxSettings = { ...rest, template, type: job ? 'job_template' : 'workflow_job_template' };
      return {
        target: `${template} at ${new URL(rest.url).origin}`,
        open: async () => (await import('./awx.js')).openAwx(settings),
      };
    });
}
