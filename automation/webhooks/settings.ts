// The configuration's `webhooks`.
import { z } from 'zod';
import { EVENT_TYPES, type EventType } from '../../core/model/journal.js';
import { namesSetting } from '../../core/model/settings.js';
import { unique } from '../../core/settings/schemas.js';
import {
  authoritySetting,
  periodSetting,
  secretFileSetting,
  tokenSetting,
  urlSetting,
  type RemoteSettings,
} from '../remote-settings.js';

/** The least that Standard Webhooks allows. */
const SECRET_BYTES = 24;

export interface WebhookSettings extends RemoteSettings {
  readonly name: string;
  /** One secret, or several on lines of their own. */
  readonly 'secret-file': () => string;
  readonly events?: readonly EventType[];
  readonly timeout: number;
}

/** The library's own complaint about a secret would quote part of it, so it gets none that it could refuse. */
function isSecret(text: string): boolean {
  const key = text.replace(/^whsec_/, '');
  const bytes = Buffer.from(key, 'base64');
  return bytes.length >= SECRET_BYTES && bytes.toString('base64') === key;
}

export function webhookSettings(folder: string): z.ZodType<WebhookSettings[]> {
  const webhook = z.strictObject({
    name: z
      .string()
      .regex(/^[A-Za-z0-9][\w.-]{0,62}$/, 'must be at most 63 letters, digits, ".", "-" and "_"')
      .describe(
        "The store keeps the webhook's place under it, so any other key can change without losing events. Up to 63 letters, digits, `.`, `-` and `_`.",
      ),
    url: urlSetting.describe(
      'Where to post. Only its scheme, host and port appear in logs and findings. `HTTPS_PROXY` and `NO_PROXY` apply.',
    ),
    'secret-file': secretFileSetting(folder, {
      key: 'secret-file',
      isValid: (text) => text.split(/\s+/).every(isSecret),
      rule: `must hold ${SECRET_BYTES} or more bytes in base64, as from: echo "whsec_$(openssl rand -base64 32)"`,
    }).describe(
      'A file that holds the signing secret: `whsec_` and at least 24 bytes in base64. During a rotation it holds several, one on each line.',
    ),
    'token-file': tokenSetting(folder)
      .optional()
      .describe('A file that holds a token, to send as `Authorization: Bearer`.'),
    'ca-file': authoritySetting(folder)
      .optional()
      .describe('PEM certificates to trust in place of the built-in authorities.'),
    events: namesSetting
      .pipe(z.array(z.enum(EVENT_TYPES)).min(1, 'must name at least one'))
      .optional()
      .describe('The events to send. Without it, all.'),
    timeout: periodSetting.prefault('15s').describe('How long one attempt may take.'),
  });
  return z.array(webhook).superRefine(unique('name', 'webhooks'));
}
