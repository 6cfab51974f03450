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
    type: z.literal('gcs'),
    bucket: text,
    prefix: prefix.transform(asFolder),
    endpoint: webAddress.default('https://storage.googleapis.com'),
    'credentials-file': text.optional(),
    'access-token': text.optional(),
    'encryption-key': aesKey.optional(),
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
