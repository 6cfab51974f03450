import { z } from 'zod';
import { listed, publicUrl, type Backend } from '../backend.js';
import { names, text, webAddress, webSettings } from '../settings.js';

const schema = webSettings.extend({
  type: z.literal('gitlab'),
  address: webAddress.default('https://gitlab.com'),
  token: text,
  projects: names.optional(),
});

export type GitLabSettings = z.output<typeof schema>;

export const gitlab = {
  schema,
  place: ({ address, projects }) => `${projects ? listed(projects) : "the token's projects"} at ${publicUrl(address)}`,
  terraboard: () => ({ partInBrackets: true, unknownLockField: 'N/A' }),
  open: async (settings, context) => (await import('./gitlab.js')).openGitLab(settings, context),
} satisfies Backend<GitLabSettings>;
