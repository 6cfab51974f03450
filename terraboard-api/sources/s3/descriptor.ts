import { z } from 'zod';
import { booleanSetting } from '../../../core/model/settings.js';
import { publicUrl, type Backend } from '../backend.js';
import { aesKey, needs, prefix, rivals, text, webAddress, webSettings } from '../settings.js';

const schema = webSettings
  .extend({
    type: z.literal('s3').describe('Amazon S3, or a store that speaks its API.'),
    bucket: text.describe('As in the backend block.'),
    prefix: prefix.describe('Only the keys that start with it, and their workspaces.'),
    'workspace-key-prefix': z.string().default('env:').describe('As in the backend block.'),
    region: text.optional().describe('Without it, `AWS_REGION`, or else `us-east-1`.'),
    endpoint: webAddress.optional().describe('The URL of MinIO, Ceph or the like.'),
    'force-path-style': booleanSetting
      .default(false)
      .describe('Puts the bucket in the path of a URL, as those often need.'),
    profile: text.optional().describe("A profile of AWS's shared files."),
    'access-key': text
      .optional()
      .describe(
        'Without it, the default chain: variables, shared files, web identity, and container and instance roles.',
      ),
    'secret-access-key': text.optional().describe('Goes with `access-key`.'),
    'session-token': text.optional().describe('For a temporary `access-key`.'),
    'role-arn': text.optional().describe('A role to assume with those credentials.'),
    'external-id': text.optional().describe('The external id that the role asks for.'),
    'sts-endpoint': webAddress.optional().describe('Where the role is assumed. Without it, `endpoint`.'),
    'dynamodb-table': text.optional().describe('The table of locks, if the backend block names one.'),
    'dynamodb-endpoint': webAddress.optional().describe('Where that table is. Without it, `endpoint`.'),
    'sse-customer-key': aesKey.optional().describe('The key for SSE-C, in base64.'),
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
