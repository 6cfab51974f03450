import { z } from 'zod';
import { publicUrl, type Backend } from '../backend.js';
import { text, webAddress, webSettings } from '../settings.js';

const schema = webSettings.extend({
  type: z.literal('tfe').describe('HCP Terraform or Terraform Enterprise.'),
  address: webAddress.default('https://app.terraform.io').describe("The server's URL."),
  token: text.describe('The token of a team that may read the workspaces and their state versions.'),
  organization: text.describe("The organization's name."),
});

export type TfeSettings = z.output<typeof schema>;

export const tfe = {
  schema,
  place: ({ address, organization }) => `the organization ${organization} at ${publicUrl(address)}`,
  terraboard: () => ({ unknownLockField: 'N/A' }),
  open: async (settings, context) => (await import('./tfe.js')).openTfe(settings, context),
} satisfies Backend<TfeSettings>;
