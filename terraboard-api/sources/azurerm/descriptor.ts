import { z } from 'zod';
import { publicUrl, type Backend } from '../backend.js';
import { prefix, rivals, text, webAddress, webSettings } from '../settings.js';

const schema = webSettings
  .extend({
    type: z.literal('azurerm').describe('Azure Blob Storage.'),
    account: z
      .string()
      .regex(/^[a-z\d]+$/, 'must be the name of a storage account: lower-case letters and digits')
      .describe("The storage account's name."),
    container: text.describe("The container's name."),
    prefix: prefix.describe('Only the blobs whose names start with it.'),
    endpoint: webAddress.optional().describe('Without it, `https://<account>.blob.core.windows.net`.'),
    'access-key': text
      .optional()
      .describe(
        "Without this or `sas-token`, Azure's default chain: `AZURE_*` variables, workload or managed identity, and the CLI.",
      ),
    'sas-token': text.optional().describe('A SAS that may read and list.'),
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
