import { z } from 'zod';
import { booleanSetting } from '../../../core/model/settings.js';
import { publicUrl, type Backend } from '../backend.js';
import { aesKey, needs, prefix, rivals, text, webAddress, webSettings } from '../settings.js';

const schema = webSettings
  .extend({
    type: z.literal('s3'),
    bucket: text,
    prefix,
    'workspace-key-prefix': z.string().default('env:'),
    region: text.optional(),
    endpoint: webAddress.optional(),
    'force-path-style': booleanSetting.default(false),
    profile: text.optional(),
    'access-key': text.optional(),
    'secret-access-key': text.optional(),
    'session-token': text.optional(),
    'role-arn': text.optional(),
    'external-id': text.optional(),
    'sts-endpoint': webAddress.optional(),
    'dynamodb-table': text.optional(),
    'dynamodb-endpoint': webAddress.optional(),
    'sse-customer-key': aesKey.optional(),
  })
  .superRefine(
    needs({
      'access-key': 'secret-access-key',
      'secret-access-key': 'access-key',
      'session-token': 'access-key',
      'external-id': 'role-arn',
      'dynamodb-endpoint': 'dynamodb-table',
    }),
  )
  .superRefine(rivals('profile', 'access-key'));

export type S3Settings = z.output<typeof schema>;

export const s3 = {
  schema,
  locksOptional: true,
  place: ({ bucket, prefix, endpoint }) => `s3://${bucket}/${prefix}${endpoint ? ` at ${publicUrl(endpoint)}` : ''}`,
  paths: () => ({ holdsFiles: true }),
  open: async (settings, context) => (await import('./s3.js')).openS3(settings, context),
} satisfies Backend<S3Settings>;
