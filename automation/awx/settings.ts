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
      url: urlSetting.describe(
        "AWX's front page, without `/api`. The gateway of AAP 2.5 and later is recognised. `HTTPS_PROXY` and `NO_PROXY` apply.",
      ),
      'token-file': tokenSetting(folder).describe('A file that holds an AWX token. It is read for each request.'),
      'ca-file': authoritySetting(folder)
        .optional()
        .describe('PEM certificates to trust in place of the built-in authorities.'),
      'job-template': idOrName
        .optional()
        .describe(
          '`NAME++ORGANIZATION`, an id, or a name that only one organization has. Give this or `workflow-template`.',
        ),
      'workflow-template': idOrName.optional().describe('A workflow, named in the same way.'),
      'inventory-sources': z
        .array(idOrName)
        .min(1)
        .optional()
        .describe(
          "Those to sync first, in order: ids, or `SOURCE++INVENTORY++ORGANIZATION`. By default, all of the template's inventories, after those of their inputs. Name them for a smart inventory, or to leave out a slow one.",
        ),
      'extra-vars': z
        .record(z.string(), z.json())
        .refine((variables) => !(RUN_VARIABLE in variables), `must not set ${RUN_VARIABLE}`)
        .default({})
        .describe(
          "Answers to required survey questions. Any other needs Prompt on launch for Variables. Keep secrets in AWX's credentials.",
        ),
      poll: periodSetting.prefault('2s').describe('How often a sync or a job is read.'),
      // AWX's web server ends any request after 115 seconds.
      'launch-wait': periodSetting
        .prefault('150s')
        .describe(
          'How long to look for a job whose launch got no answer. Keep it above the longest that AWX can work on a request, which is 115 s as shipped.',
        ),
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
