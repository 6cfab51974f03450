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
  name: text.regex(/^[^/]*$/, 'must not contain "/"'),
  include: globs.optional(),
  exclude: globs.optional(),
  'allow-empty': booleanSetting.default(false),
  environment: text.optional(),
  interval: period.optional(),
  quiet: durationSetting.optional(),
  timeout: period.refine((milliseconds) => milliseconds <= 86_400_000, 'must be at most 1d').prefault('60s'),
  concurrency: countSetting.pipe(z.int().min(1, 'must be at least 1')).default(8),
  locks: booleanSetting.default(true),
  versions: booleanSetting.default(true),
  encryption: encryptionSettings.optional(),
});

export const tlsSettings = commonSettings
  .extend({ 'ca-file': text.optional(), 'cert-file': text.optional(), 'key-file': text.optional() })
  .superRefine(needs({ 'cert-file': 'key-file', 'key-file': 'cert-file' }));
export const webSettings = tlsSettings.extend({ proxy: webAddress.optional() });

export type CommonSettings = z.output<typeof commonSettings>;
export type TlsSettings = z.output<typeof tlsSettings>;
export type WebSettings = z.output<typeof webSettings>;
