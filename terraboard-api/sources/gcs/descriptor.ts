import { posix } from 'node:path';
import { z } from 'zod';
import { publicUrl, type Backend } from '../backend.js';
import { aesKey, prefix, rivals, text, webAddress, webSettings } from '../settings.js';

/** As Terraform reads it: `/tf/prod` is the folder `tf/prod/`. */
function asFolder(given: string): string {
  return posix.normalize(`/${given}/`).slice(1);
}

const schema = webSettings
  .extend({
    type: z.literal('gcs').describe('Google Cloud Storage.'),
    bucket: text.describe('As in the backend block.'),
    prefix: prefix.transform(asFolder).describe('A folder, as in the backend block: `/tf/prod` is `tf/prod/`.'),
    endpoint: webAddress.default('https://storage.googleapis.com').describe("The API's URL."),
    'credentials-file': text
      .optional()
      .describe('Without this or `access-token`, the application default credentials.'),
    'access-token': text.optional().describe('A token, which is not renewed.'),
    'encryption-key': aesKey.optional().describe('A customer-supplied key, in base64.'),
  })
  .superRefine(rivals('access-token', 'credentials-file'));

export type GcsSettings = z.output<typeof schema>;

export const gcs = {
  schema,
  place: ({ bucket, prefix, endpoint }) => `gs://${bucket}/${prefix} at ${publicUrl(endpoint)}`,
  paths: () => ({ include: ['*.tfstate'], holdsFiles: true }),
  terraboard: ({ bucket }) => ({ pathPrefix: `${bucket}/` }),
  open: async (settings, context) => (await import('./gcs.js')).openGcs(settings, context),
} satisfies Backend<GcsSettings>;
