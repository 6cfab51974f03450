// The one way in to the runners.
import type { z } from 'zod';
import { awxSettings } from './awx/settings.js';
import { playbookSettings } from './playbook/settings.js';
import type { ConfiguredRunner } from './runner.js';

/** By the key that selects each: the schema of what is under that key, given the folder of relative paths. */
export const RUNNERS = {
  playbook: (folder) => playbookSettings(folder).describe('Runs a playbook on the server. Give this or `awx`.'),
  awx: (folder) => awxSettings(folder).describe('Launches a template in AWX or Ansible Automation Platform.'),
} satisfies Record<string, (folder: string) => z.ZodType<ConfiguredRunner>>;
