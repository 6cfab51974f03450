import { z } from 'zod';
import { publicUrl, type Backend } from '../backend.js';
import { prefix, rivals, text, webAddress, webSettings } from '../settings.js';

const schema = webSettings
  .extend({
    type: z.literal('azurerm'),
    account: z.string().regex(/^[a-z\d]+$/, 'must be the name of a storage account: lower-case letters and digits'),
    container: text,
    prefix,
    endpoint: webAddress.optional(),
    'access-key': text.optional(),
    'sas-token': text.optional(),
  })
  .superRefine(rivals('sas-token', 'access-key'));

export type AzureSettings = z.output<typeof schema>;

function endpointOf({ endpoint, account }: AzureSettings): string {
  return endpoint ?? `https://${account}.blob.core.windows.net`;
}

export const azurerm = {
  schema,
  place: (settings) => `${publicUrl(endpointOf(settings))}/${settings.container}/${settings.prefix}`,
  paths: () => ({ holdsFiles: true }),
  open: async (settings, context) =>
    (await import('./azurerm.js')).openAzure({ ...settings, endpoint: endpointOf(settings) }, context),
} satisfies Backend<AzureSettings>;
