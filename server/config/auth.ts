import { z } from 'zod';
import { SCOPES, type Only } from '../../core/model/access.js';
import { listSetting, namesSetting } from '../../core/model/settings.js';
import { isAddressRange } from '../../core/server/addresses.js';
import type { Token } from '../../core/server/settings.js';
import { renewableFileSetting } from '../../core/settings/renewal.js';
import { isUnquoted, QUOTED, unique } from '../../core/settings/schemas.js';

export interface AuthSettings {
  tokens: Token[];
  'trusted-proxies': string[];
  'logout-url'?: string;
}

/** What an Authorization header can carry. */
const tokenText = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .regex(/^[!-~]*$/, 'must be one word of printable ASCII characters')
  .refine(isUnquoted, QUOTED);

/** Declarations are read in NFC, so these must be too. */
const names = namesSetting.pipe(z.array(z.string().trim().min(1).normalize('NFC')).min(1));

const only: z.ZodType<Only> = z
  .strictObject({
    project: names.optional().describe('The projects that it sees.'),
    environment: names.optional().describe('The environments that it sees.'),
  })
  .refine(({ project, environment }) => project ?? environment, 'must list a project or an environment');

function tokenSettings(folder: string): z.ZodType<Token> {
  return z
    .strictObject({
      name: z.string().trim().min(1).describe('What the log calls the token.'),
      token: tokenText.optional().describe('The secret, as from `openssl rand -hex 32`. Give this or `token-file`.'),
      'token-file': renewableFileSetting(folder, tokenText)
        .optional()
        .describe('A file that holds the secret. It is read again when it changes.'),
      scopes: listSetting.pipe(z.array(z.enum(SCOPES)).min(1)).describe('What it may do.'),
      only: only
        .optional()
        .describe(
          'Confines a `discovery` token to a part of the fleet. With both lists, both must match. It cannot go with `read`.',
        ),
    })
    .transform(({ token, 'token-file': fromFile, ...rest }, context) => {
      if ((token === undefined) === (fromFile === undefined)) context.addIssue('needs one of token and token-file');
      if (rest.only && (rest.scopes.includes('read') || !rest.scopes.includes('discovery'))) {
        const message = 'needs the scope discovery, and cannot be combined with read, which shows whole states';
        context.addIssue({ code: 'custom', path: ['only'], message });
      }
      if (!fromFile) return { ...rest, token: token ?? '' };
      return { ...rest, token: fromFile.value, renewal: fromFile };
    });
}

export function authSettings(folder: string): z.ZodType<AuthSettings> {
  const proxy = z.string().refine(isAddressRange, 'must be an IP address, or a range such as 10.0.0.0/24');
  return z.strictObject({
    tokens: z
      .array(tokenSettings(folder))
      .superRefine(unique('name', 'tokens'))
      .superRefine(unique('token', 'tokens'))
      .default([])
      .describe('The tokens that are accepted.'),
    'trusted-proxies': listSetting
      .pipe(z.array(proxy))
      .default([])
      .describe(
        'Addresses or ranges whose `X-Forwarded-User` and `X-Forwarded-Email` are believed. These name a person, and grant nothing.',
      ),
    'logout-url': z
      .string()
      .regex(/^(?:https?:\/\/|\/)\S*$/i, 'must be an http(s) URL, or a path that starts with /')
      .optional()
      .describe('Where the web pages send a person to sign out.'),
  });
}
