// Building blocks for the settings that name files, and for lists of named things.
import { resolve } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../model/errors.js';
import { readTextFile } from './yaml-file.js';

export function pathSetting(folder: string): z.ZodType<string> {
  return z
    .string()
    .min(1)
    .refine((path) => !path.startsWith('~/'), 'must not start with "~", which only a shell expands; write "${HOME}"')
    .transform((path) => resolve(folder, path));
}

/** Gives the text of the file. The path is not repeated in an error: people paste the secret itself there. */
export function fileSetting(folder: string): z.ZodType<string> {
  return pathSetting(folder).transform((path, context) => {
    try {
      return readTextFile(path).trim();
    } catch (error) {
      context.addIssue(`cannot be read: ${messageOf(error)}`);
      return z.NEVER;
    }
  });
}

/** A shell strips the quotes around a token. A file, and Docker's --env-file, keep them as a part of it. */
export function isUnquoted(token: string): boolean {
  return !/^["'].*["']$/s.test(token);
}

export const QUOTED = 'must not have quotes around the token, which would count as a part of it';

/** A refinement that refuses a list in which two items have the same `key`. */
export function unique<Key extends string>(key: Key, list: string) {
  return (items: readonly Record<Key, unknown>[], context: z.RefinementCtx): void => {
    const first = new Map<unknown, number>();
    for (const [index, item] of items.entries()) {
      const earlier = first.get(item[key]);
      if (earlier === undefined) first.set(item[key], index);
      else context.addIssue({ code: 'custom', path: [index, key], message: `is that of ${list}[${earlier}] too` });
    }
  };
}
