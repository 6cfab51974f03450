// The settings that AWX and a webhook's receiver share.
import { z } from 'zod';
import { messageOf } from '../core/model/errors.js';
import { durationSetting } from '../core/model/settings.js';
import { fileSetting, isUnquoted, pathSetting } from '../core/settings/schemas.js';
import { readTextFile } from '../core/settings/yaml-file.js';

export interface RemoteSettings {
  readonly url: string;
  readonly 'token-file'?: () => string;
  /** Its text. */
  readonly 'ca-file'?: string;
}

export const urlSetting = z
  .url({ protocol: /^https?$/, error: 'must be a URL that starts with https:// or http://', abort: true })
  .refine((text) => !new URL(text).username && !new URL(text).password, 'must hold no password; use token-file');

export const periodSetting = durationSetting.refine((ms) => ms > 0, 'must be more than 0');

/**
 * Gives a function that reads the file anew, so that a secret can be replaced while the server runs. No error repeats
 * the text or the path: people paste the secret itself there.
 */
export function secretFileSetting(
  folder: string,
  { key, isValid, rule }: { key: string; isValid: (text: string) => boolean; rule: string },
): z.ZodType<() => string> {
  function read(path: string, subject: string): string {
    let text: string;
    try {
      text = readTextFile(path).trim();
    } catch (error) {
      throw new Error(`${subject}cannot be read: ${messageOf(error)}`);
    }
    if (isValid(text)) return text;
    throw new Error(subject + rule);
  }
  return pathSetting(folder).transform((path, context) => {
    try {
      read(path, '');
    } catch (error) {
      context.addIssue(messageOf(error));
    }
    return () => read(path, `The ${key} `);
  });
}

export function tokenSetting(folder: string): z.ZodType<() => string> {
  const rule = 'must hold one token, in ASCII and without spaces or quotes around it';
  return secretFileSetting(folder, {
    key: 'token-file',
    isValid: (text) => /^[!-~]+$/.test(text) && isUnquoted(text),
    rule,
  });
}

export function authoritySetting(folder: string): z.ZodType<string> {
  return fileSetting(folder).refine(
    (text) => /-----BEGIN [A-Z ]*CERTIFICATE-----/.test(text),
    'must hold a certificate in PEM form',
  );
}
