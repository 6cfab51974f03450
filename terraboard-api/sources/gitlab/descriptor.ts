import { z } from 'zod';
import { listed, publicUrl, type Backend } from '../backend.js';
import { names, text, webAddress, webSettings } from '../settings.js';

const schema = webSettings.extend({
  type: z.literal('gitlab').describe('The states that GitLab manages.'),
  address: webAddress.default('https://gitlab.com').describe("The server's URL."),
  token: text.describe('A token with the scope `read_api`, and the role Developer in each project.'),
  projects: names
    .optional()
    .describe(
      'Full paths, such as `platform/network`. Without it, all of which the token is a member. For a group, write `include: platform/**`.',
    ),
});

export type GitLabSettings = z.output<typeof schema>;

export const gitlab = {
  schema,
  place: ({ address, projects }) => `${projects ? listed(projects) : "the token's projects"} at ${publicUrl(address)}`,
  terraboard: () => ({ partInBrackets: true, unknownLockField: 'N/A' }),
  open: async (settings, context) => (await import('./gitlab.js')).openGitLab(settings, context),
} satisfies Backend<GitLabSettings>;
