import { z } from 'zod';
import { publicUrl, type Backend } from '../backend.js';
import { text, webAddress, webSettings } from '../settings.js';

const schema = webSettings.extend({
  type: z.literal('tfe'),
  address: webAddress.default('https://app.terraform.io'),
  token: text,
  organization: text,
});

export type TfeSettings = z.output<typeof schema>;

export const tfe = {
  schema,
  place: ({ address, organization }) => `the organization ${organization} at ${publicUrl(address)}`,
  terraboard: () => ({ unknownLockField: 'N/A' }),
  open: async (settings, context) => (await import('./tfe.js')).openTfe(settings, context),
} satisfies Backend<TfeSettings>;
