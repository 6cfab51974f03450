// What each entry of `sources` may say. Plain data, and no SDK: the configuration is read by every command.
import picomatch from 'picomatch';
import { z } from 'zod';
import { booleanSetting, countSetting, durationSetting, listSetting } from '../../core/model/settings.js';
import { encryptionSettings } from '../state/decrypt.js';

const text = z.string().min(1, 'must not be empty');
const prefix = z.string().default('');
const webAddress = z.url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://' });
export const databaseAddress = z
  .string()
  .regex(/^postgres(?:ql)?:\/\//, { error: 'must be a URL that starts with postgres://', abort: true })
  // Otherwise a part of the password would be taken for the host or the database, and quoted in errors.
  .refine(
    (url) => !/^\w+:\/\/[^@]*:[^@]*[/?#][^=]*@/.test(url),
    'must have any of / ? # in its password percent-encoded',
  );
const aesKey = z.base64('must be 32 bytes in base64').length(44, 'must be 32 bytes in base64');
const period = durationSetting.refine((milliseconds) => milliseconds > 0, 'must be longer than 0');
const names = listSetting.refine((list) => list.length > 0, 'must name at least one');
const globs = listSetting
  .refine(
    (list) => !list.some((glob) => glob.startsWith('!')),
    'a glob cannot start with "!": put what is to be left out under exclude',
  )
  .refine(
    (list) => list.every(isGlob),
    'a glob has a bracket without its partner: close it, or put a backslash before it',
  );

/** A malformed glob would match nothing, and the source would look empty. */
function isGlob(glob: string): boolean {
  try {
    picomatch.makeRe(glob, { strictBrackets: true, fastpaths: false, debug: true });
    return true;
  } catch {
    return false;
  }
}

const common = z.strictObject({
  name: text.regex(/^[^/]*$/, 'must not contain "/"'),
  include: globs.optional(),
  exclude: globs.optional(),
  environment: text.optional(),
  interval: period.optional(),
  quiet: durationSetting.optional(),
  timeout: period.refine((milliseconds) => milliseconds <= 86_400_000, 'must be at most 1d').default(60_000),
  concurrency: countSetting.pipe(z.int().min(1, 'must be at least 1')).default(8),
  locks: booleanSetting.default(true),
  versions: booleanSetting.default(true),
  encryption: encryptionSettings.optional(),
});

const tls = common.extend({ 'ca-file': text.optional(), 'cert-file': text.optional(), 'key-file': text.optional() });
const web = tls.extend({ proxy: webAddress.optional() });

const local = common.extend({ type: z.literal('local'), path: text });

const s3 = web.extend({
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
});

const pg = tls.extend({
  type: z.literal('pg'),
  url: databaseAddress,
  schemas: names.optional(),
  table: text.default('states'),
});

const consul = web.extend({
  type: z.literal('consul'),
  address: webAddress.default('http://127.0.0.1:8500'),
  prefix,
  token: text.optional(),
  datacenter: text.optional(),
});

const http = web.extend({
  type: z.literal('http'),
  url: z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(webAddress).min(1)),
  username: text.optional(),
  password: text.optional(),
  headers: z
    .record(z.string(), text)
    .refine(
      (headers) => Object.keys(headers).every((name) => /^[\w-]+$/.test(name)),
      'the name of a header has only letters, digits, "-" and "_"',
    )
    .optional(),
});

const azurerm = web.extend({
  type: z.literal('azurerm'),
  account: z.string().regex(/^[a-z\d]+$/, 'must be the name of a storage account: lower-case letters and digits'),
  container: text,
  prefix,
  endpoint: webAddress.optional(),
  'access-key': text.optional(),
  'sas-token': text.optional(),
});

const gcs = web.extend({
  type: z.literal('gcs'),
  bucket: text,
  prefix,
  endpoint: webAddress.default('https://storage.googleapis.com'),
  'credentials-file': text.optional(),
  'access-token': text.optional(),
  'encryption-key': aesKey.optional(),
});

const gitlab = web.extend({
  type: z.literal('gitlab'),
  address: webAddress.default('https://gitlab.com'),
  token: text,
  projects: names.optional(),
});

const tfe = web.extend({
  type: z.literal('tfe'),
  address: webAddress.default('https://app.terraform.io'),
  token: text,
  organization: text,
});

/** Half a credential would silently fall back to another identity. */
const NEEDS = {
  'cert-file': 'key-file',
  'key-file': 'cert-file',
  'secret-access-key': 'access-key',
  'session-token': 'access-key',
  'external-id': 'role-arn',
  'dynamodb-endpoint': 'dynamodb-table',
  password: 'username',
};
const RIVALS = { profile: 'access-key', 'sas-token': 'access-key', 'access-token': 'credentials-file' };

function checkPairs(settings: Record<string, unknown>, context: z.RefinementCtx): void {
  const has = (key: string): boolean => settings[key] !== undefined;
  const needs = settings.type === 's3' ? { ...NEEDS, 'access-key': 'secret-access-key' } : NEEDS;
  for (const [key, other] of Object.entries(needs)) {
    if (has(key) && !has(other)) context.addIssue({ code: 'custom', path: [key], message: `needs ${other} as well` });
  }
  for (const [key, other] of Object.entries(RIVALS)) {
    if (has(key) && has(other)) context.addIssue({ code: 'custom', path: [key], message: `cannot go with ${other}` });
  }
}

export const sourceSettings = z
  .discriminatedUnion('type', [local, s3, pg, consul, http, azurerm, gcs, gitlab, tfe])
  .superRefine(checkPairs);

export type SourceSettings = z.output<typeof sourceSettings>;
export type SettingsOf<Type extends SourceSettings['type']> = Extract<SourceSettings, { type: Type }>;
export type TlsSettings = z.output<typeof tls>;
export type WebSettings = z.output<typeof web>;
