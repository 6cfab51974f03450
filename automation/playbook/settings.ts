import { resolve } from 'node:path';
import { z } from 'zod';
import { pathSetting } from '../../core/settings/schemas.js';
import type { ConfiguredRunner } from '../runner.js';

export interface PlaybookSettings {
  /** The configuration's folder, where the command runs. */
  readonly folder: string;
  readonly path: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

/**
 * A play ends at once with its server, or after 15 seconds without a beat. Another replica takes over from one that
 * hangs after 10 seconds, so this much later the play has ended, on whichever machine it was.
 */
export const ORPHAN_MS = 10_000;

/** These choose other hosts, or let a play succeed that did nothing. Ansible also takes any start of a long option. */
const REFUSED = ['limit', 'inventory-file', 'check', 'syntax-check', 'list-hosts', 'list-tasks', 'list-tags', 'step'];

function isRefused(argument: string): boolean {
  const [, long] = /^--([^=]+)/.exec(argument) ?? [];
  return long ? REFUSED.some((option) => option.startsWith(long)) : /^-[vbDkKJ]*[liC]/.test(argument);
}

const text = z.union([z.string(), z.number(), z.boolean()], 'must be a text').transform(String);

const argument = text.refine((each) => !isRefused(each), 'is not allowed: Kabang chooses the hosts, and runs for real');

export function playbookSettings(folder: string): z.ZodType<ConfiguredRunner> {
  return z
    .strictObject({
      path: pathSetting(folder).describe('The playbook. The `group_vars` and `host_vars` beside it apply.'),
      command: z
        .string()
        .min(1)
        .transform((command) => (command.includes('/') ? resolve(folder, command) : command))
        .default('ansible-playbook')
        .describe('The program to run. A wrapper must pass file descriptor 3 on.'),
      args: z
        .array(argument)
        .default([])
        .describe(
          'More arguments for it. Those that choose hosts or only pretend, such as `-l`, `-i` and `--check`, are refused.',
        ),
      env: z
        .record(z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable'), text)
        .default({})
        .describe("Environment variables for it, such as `{ SSH_AUTH_SOCK: '${SSH_AUTH_SOCK}' }`."),
    })
    .transform((settings) => ({
      target: settings.path,
      open: async () => (await import('./playbook.js')).openPlaybook({ ...settings, folder }),
    }));
}
