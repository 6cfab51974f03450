// The settings that all sources share, and the pieces from which a backend builds its own. They are plain data.
import picomatch from 'picomatch';
import { z } from 'zod';
import { booleanSetting, countSetting, durationSetting, listSetting } from '../../core/model/settings.js';
import { encryptionSettings } from '../state/decrypt.js';

export const text = z.string().min(1, 'must not be empty');
export const prefix = z.string().default('');
export const webAddress = z.url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://' });
export const databaseAddress = z
  .string()
  .regex(/^postgres(?:ql)?:\/\//, { error: 'must be a URL that starts with postgres://', abort: true })
  // Otherwise a part of the password would be taken for the host or the database, and quoted in errors.
  .refine(
    (url) => !/^\w+:\/\/[^@]*:[^@]*[/?#][^=]*@/.test(url),
    'must have any of / ? # in its password percent-encoded',
  );
export const aesKey = z.base64('must be 32 bytes in base64').length(44, 'must be 32 bytes in base64');
const period = durationSetting.refine((milliseconds) => milliseconds > 0, 'must be longer than 0');
export const names = listSetting.refine((list) => list.length > 0, 'must name at least one');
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

type Check = (settings: Record<string, unknown>, context: z.RefinementCtx) => void;

/** Each key needs the other: half a credential would silently fall back to another identity. */
export function needs(pairs: Record<string, string>): Check {
  return (settings, context) => {
    for (const [key, other] of Object.entries(pairs)) {
      if (settings[key] === undefined || settings[other] !== undefined) continue;
      context.addIssue({ code: 'custom', path: [key], message: `needs ${other} as well` });
    }
  };
}

export function rivals(key: string, other: string): Check {
  return (settings, context) => {
    if (settings[key] === undefined || settings[other] === undefined) return;
    context.addIssue({ code: 'custom', path: [key], message: `cannot go with ${other}` });
  };
}

export const commonSettings = z.strictObject({
  name: text
    .regex(/^[^/]*$/, 'must not contain "/"')
    .describe("The first part of its states' ids, which are `NAME/PATH`. Unique, and without `/`."),
  include: globs
    .optional()
    .describe(
      'Globs for the paths to read. Without it, `local` and `gcs` read `*.tfstate`, and the others everything.',
    ),
  exclude: globs
    .optional()
    .describe('Globs for the paths to leave out, with all that is under them. It beats `include`.'),
  'allow-empty': booleanSetting.default(false).describe('Whether the source may hold no state.'),
  environment: text
    .optional()
    .describe(
      'The environment of declarations that name none. Without it, a workspace other than `default` is the environment.',
    ),
  interval: period.optional().describe("How often it is listed, in place of the server's `interval`."),
  quiet: durationSetting
    .optional()
    .describe(
      'How long a state must stay unchanged before a removal counts. Make it longer than the slowest step of an apply. Where no lock shows, it replaces `settle-timeout`.',
    ),
  timeout: period
    .refine((milliseconds) => milliseconds <= 86_400_000, 'must be at most 1d')
    .prefault('60s')
    .describe('How long one whole listing, or one download, may take. At most `1d`.'),
  concurrency: countSetting
    .pipe(z.int().min(1, 'must be at least 1'))
    .default(8)
    .describe('How many requests it makes at once.'),
  locks: booleanSetting.default(true).describe('`false` does not look at locks, for credentials that may not.'),
  versions: booleanSetting.default(true).describe('`false` fetches no older versions, for credentials that may not.'),
  encryption: encryptionSettings
    .optional()
    .describe('Opens states that OpenTofu has encrypted with its `pbkdf2` key provider.'),
});

export const tlsSettings = commonSettings
  .extend({
    'ca-file': text
      .optional()
      .describe('PEM certificates to trust besides the built-in authorities. Read again when it changes.'),
    'cert-file': text.optional().describe('A client certificate. Read again when it changes.'),
    'key-file': text.optional().describe('The key of that certificate.'),
  })
  .superRefine(needs({ 'cert-file': 'key-file', 'key-file': 'cert-file' }));
export const webSettings = tlsSettings.extend({
  proxy: webAddress
    .optional()
    .describe(
      '`http://user:password@host:port`, for all of its requests. Without it, `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` apply.',
    ),
});

export type CommonSettings = z.output<typeof commonSettings>;
export type TlsSettings = z.output<typeof tlsSettings>;
export type WebSettings = z.output<typeof webSettings>;
